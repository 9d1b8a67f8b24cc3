-- A test class or a source file, as it was run.
CREATE TABLE executions (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL REFERENCES runs,
    build   TEXT NOT NULL,              -- a hash of the project and the limits
    module  TEXT NOT NULL,
    name    TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail  TEXT NOT NULL,
    seconds REAL NOT NULL,
    tests   TEXT NOT NULL,              -- JSON
    probes  TEXT NOT NULL               -- JSON; what ran, kept until the run is done
) STRICT;
CREATE INDEX executions_by_run ON executions (run);

CREATE TABLE covered_files (
    run      INTEGER NOT NULL REFERENCES runs,
    path     TEXT NOT NULL,
    counters TEXT NOT NULL,             -- JSON
    lines    TEXT NOT NULL,             -- JSON
    text     TEXT NOT NULL              -- empty when the source was not found
) STRICT;
CREATE INDEX covered_files_by_run ON covered_files (run, path);

-- The place of a test example's assertion in its project, and what the controls found there.
CREATE TABLE sites (
    dataset INTEGER NOT NULL REFERENCES datasets,
    number  INTEGER NOT NULL,
    run     INTEGER NOT NULL REFERENCES runs,
    build   TEXT NOT NULL,              -- a hash of the project and the limits
    facts   TEXT NOT NULL,              -- JSON
    PRIMARY KEY (dataset, number)
) STRICT;

-- A candidate at such a place. Generators that write the same tokens share one.
CREATE TABLE trials (
    dataset INTEGER NOT NULL REFERENCES datasets,
    number  INTEGER NOT NULL,
    key     TEXT NOT NULL,              -- as a prediction
    facts   TEXT NOT NULL,              -- JSON
    PRIMARY KEY (dataset, number, key)
) STRICT;

-- Assertions for a test that has none.
CREATE TABLE proposals (
    run   INTEGER NOT NULL REFERENCES runs,
    facts TEXT NOT NULL                 -- JSON
) STRICT;
