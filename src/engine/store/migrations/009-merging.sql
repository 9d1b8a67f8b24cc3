-- The id of the last label when the run began; NULL where that is not known.
ALTER TABLE runs ADD COLUMN labels INTEGER;

-- What a merged run was known as elsewhere, so that it is never merged twice. A joined run has those of its shards.
CREATE TABLE origins (
    origin TEXT PRIMARY KEY,            -- a hash of the run's kind, request and times
    run    INTEGER NOT NULL REFERENCES runs
) STRICT, WITHOUT ROWID;
