-- A dataset holds its own texts, and never changes.
CREATE TABLE datasets (
    id    INTEGER PRIMARY KEY,
    run   INTEGER NOT NULL REFERENCES runs,
    name  TEXT NOT NULL UNIQUE COLLATE NOCASE,
    hash  TEXT NOT NULL,
    facts TEXT NOT NULL                 -- JSON; its origin, its splits and what was left out
) STRICT;

CREATE TABLE examples (
    dataset    INTEGER NOT NULL REFERENCES datasets,
    split      TEXT NOT NULL,           -- train, validation or test
    number     INTEGER NOT NULL,        -- within the split, from 1
    key        TEXT NOT NULL,           -- a mined example has its triple's
    repository TEXT NOT NULL,
    class      TEXT NOT NULL,           -- of the focal method
    prefix     TEXT NOT NULL,
    focal      TEXT NOT NULL,
    summary    TEXT NOT NULL,
    assertion  TEXT NOT NULL,
    scope      TEXT NOT NULL,           -- the fields and imported names of the test's file
    nearest    TEXT,                    -- JSON; the most similar example of an earlier split
    PRIMARY KEY (dataset, split, number)
) STRICT;
CREATE TRIGGER examples_are_never_changed BEFORE UPDATE ON examples
BEGIN SELECT RAISE(ABORT, 'datasets are frozen'); END;
CREATE TRIGGER examples_are_never_deleted BEFORE DELETE ON examples
BEGIN SELECT RAISE(ABORT, 'datasets are frozen'); END;

-- One fine-tuning. An ablation's run has two.
CREATE TABLE trainings (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL REFERENCES runs,
    dataset INTEGER NOT NULL REFERENCES datasets,
    name    TEXT NOT NULL,
    folder  TEXT NOT NULL,
    steps   INTEGER NOT NULL,           -- as planned
    done    INTEGER NOT NULL,
    base    TEXT NOT NULL               -- JSON; the model that it starts from, and the device
) STRICT;

CREATE TABLE losses (
    training        INTEGER NOT NULL REFERENCES trainings,
    step            INTEGER NOT NULL,   -- from 1
    epoch           REAL NOT NULL,
    loss            REAL NOT NULL,
    validation_loss REAL,
    learning_rate   REAL NOT NULL,
    seconds         REAL NOT NULL,
    batch           TEXT NOT NULL,      -- JSON; the numbers of its training examples
    PRIMARY KEY (training, step)
) STRICT;

-- One way of writing assertions, applied to a dataset's test split.
CREATE TABLE generators (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL REFERENCES runs,
    dataset INTEGER NOT NULL REFERENCES datasets,
    name    TEXT NOT NULL COLLATE NOCASE,
    facts   TEXT NOT NULL,              -- JSON; its method and model, and what it cost
    done    INTEGER NOT NULL,
    UNIQUE (dataset, name)
) STRICT;

CREATE TABLE answers (
    generator  INTEGER NOT NULL REFERENCES generators,
    number     INTEGER NOT NULL,        -- of the test example
    key        TEXT NOT NULL,           -- of the first candidate, as a prediction to label
    candidates TEXT NOT NULL,           -- JSON; best first
    note       TEXT NOT NULL,
    PRIMARY KEY (generator, number)
) STRICT;
CREATE INDEX answers_by_key ON answers (key);
