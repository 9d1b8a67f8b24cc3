-- A class that an experiment or a routing run asks models to test, as it was when the run began.
CREATE TABLE subjects (
    run    INTEGER NOT NULL REFERENCES runs,
    number INTEGER NOT NULL,
    facts  TEXT NOT NULL,               -- JSON
    source TEXT NOT NULL,
    PRIMARY KEY (run, number)
) STRICT;

-- One reply of a model, and what came of it. It is stored before it is judged.
CREATE TABLE passes (
    run        INTEGER NOT NULL REFERENCES runs,
    model      INTEGER NOT NULL,        -- its place in the request
    multi      INTEGER NOT NULL,        -- 1 in a multi-pass attempt
    subject    INTEGER NOT NULL,
    repetition INTEGER NOT NULL,
    pass       INTEGER NOT NULL,
    facts      TEXT NOT NULL,           -- JSON
    prompt     TEXT NOT NULL REFERENCES prompts,
    transcript TEXT NOT NULL,           -- JSON
    PRIMARY KEY (run, model, multi, subject, repetition, pass)
) STRICT;

-- What was said to a model in a pass. Repetitions share one.
CREATE TABLE prompts (
    hash    TEXT PRIMARY KEY,
    system  TEXT NOT NULL,
    message TEXT NOT NULL
) STRICT;

-- Which models a routing run tries on a subject, and how that went.
CREATE TABLE routes (
    run     INTEGER NOT NULL REFERENCES runs,
    subject INTEGER NOT NULL,
    facts   TEXT NOT NULL,              -- JSON
    PRIMARY KEY (run, subject)
) STRICT;
