-- A row of CK's class.csv or method.csv, measured or imported.
CREATE TABLE metrics (
    run    INTEGER NOT NULL REFERENCES runs,
    level  TEXT NOT NULL,               -- class or method
    number INTEGER NOT NULL,
    cells  TEXT NOT NULL,               -- a JSON array, in the order of CK's columns
    PRIMARY KEY (run, level, number)
) STRICT, WITHOUT ROWID;
