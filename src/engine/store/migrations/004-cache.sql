-- Queries in the order in which a cache gets them. A set never changes.
CREATE TABLE query_sets (
    id    INTEGER PRIMARY KEY,
    run   INTEGER NOT NULL REFERENCES runs,
    name  TEXT NOT NULL UNIQUE COLLATE NOCASE,
    hash  TEXT NOT NULL,
    facts TEXT NOT NULL                 -- JSON
) STRICT;

CREATE TABLE queries (
    query_set INTEGER NOT NULL REFERENCES query_sets,
    number    INTEGER NOT NULL,         -- from 1
    key       TEXT NOT NULL,            -- of its text
    text      TEXT NOT NULL,
    "group"   TEXT NOT NULL,            -- empty when not known
    answer    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    original  TEXT NOT NULL,            -- the question that it was made from
    source    TEXT NOT NULL,
    PRIMARY KEY (query_set, number)
) STRICT;
CREATE INDEX queries_by_key ON queries (key);

-- What models have said of texts, so that none is asked twice.
CREATE TABLE embeddings (
    model  TEXT NOT NULL,               -- a hash of its name, revision, precision and window
    key    TEXT NOT NULL,
    vector BLOB NOT NULL,               -- little-endian f32, of length 1
    cut    INTEGER NOT NULL,            -- the text was longer than the model reads
    UNIQUE (model, key)
) STRICT;

CREATE TABLE pair_scores (
    model TEXT NOT NULL,
    query TEXT NOT NULL,
    entry TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (model, query, entry)
) STRICT, WITHOUT ROWID;

CREATE TABLE replays (
    id        INTEGER PRIMARY KEY,
    run       INTEGER NOT NULL REFERENCES runs,
    query_set INTEGER NOT NULL REFERENCES query_sets,
    name      TEXT NOT NULL COLLATE NOCASE,
    facts     TEXT NOT NULL,            -- JSON; the strategy, its threshold and its models
    decisions TEXT NOT NULL,            -- JSON; what the cache did with each query
    UNIQUE (query_set, name)
) STRICT;

-- What a real cache has answered so far, so that its replay can be resumed.
CREATE TABLE server_answers (
    run   INTEGER NOT NULL REFERENCES runs,
    place INTEGER NOT NULL,             -- of the query in its set, from 0
    entry INTEGER,                      -- the place of the query that it hit; NULL for a miss
    PRIMARY KEY (run, place)
) STRICT, WITHOUT ROWID;

-- What a model replied while queries were generated. A resumed run asks only for what is missing here.
CREATE TABLE replies (
    run   INTEGER NOT NULL REFERENCES runs,
    key   TEXT NOT NULL,                -- a hash of the model's revision, the prompt and the attempt
    reply TEXT NOT NULL,                -- JSON
    PRIMARY KEY (run, key)
) STRICT;

-- Everything that such a run read or made, kept or not.
CREATE TABLE funnel_items (
    run      INTEGER NOT NULL REFERENCES runs,
    number   INTEGER NOT NULL,
    stage    TEXT NOT NULL,
    fate     TEXT NOT NULL,
    note     TEXT NOT NULL,
    text     TEXT NOT NULL,
    "group"  TEXT NOT NULL,
    answer   TEXT NOT NULL,
    kind     TEXT NOT NULL,
    original TEXT NOT NULL,
    source   TEXT NOT NULL,
    PRIMARY KEY (run, number)
) STRICT;
