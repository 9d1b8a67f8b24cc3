-- One search for the tests of one subject, with one seed. It is rewritten as the search goes on.
CREATE TABLE searches (
    id     INTEGER PRIMARY KEY,
    run    INTEGER NOT NULL REFERENCES runs,
    facts  TEXT NOT NULL,               -- JSON
    source TEXT NOT NULL,               -- the subject's file
    suite  TEXT NOT NULL                -- the file that was written, or empty
) STRICT;
CREATE INDEX searches_by_run ON searches (run);

-- One reply of a model during a search, and what came of it.
CREATE TABLE hints (
    search   INTEGER NOT NULL REFERENCES searches,
    number   INTEGER NOT NULL,
    exchange TEXT NOT NULL,             -- JSON
    PRIMARY KEY (search, number)
) STRICT;
