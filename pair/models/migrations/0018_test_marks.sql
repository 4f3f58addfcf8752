-- What the latest test runs said of the tests that passed, and each test's last result in the files that were opened.
CREATE TABLE passes (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES session (id) ON DELETE CASCADE,
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    started_at DATETIME NOT NULL,
    passing JSON NOT NULL,
    whole_files JSON
);
CREATE INDEX ix_passes_project_id ON passes (project_id);
CREATE INDEX ix_passes_session_id ON passes (session_id);
CREATE INDEX ix_passes_run_id ON passes (run_id);

CREATE TABLE markedfile (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES session (id) ON DELETE CASCADE,
    file VARCHAR NOT NULL,
    up_to_run INTEGER NOT NULL,
    results JSON NOT NULL
);
CREATE INDEX ix_markedfile_project_id ON markedfile (project_id);
CREATE INDEX ix_markedfile_session_id ON markedfile (session_id);

ALTER TABLE settings ADD COLUMN on_save_run_id INTEGER REFERENCES run (id) ON DELETE SET NULL;
ALTER TABLE settings ADD COLUMN on_save_offered BOOLEAN NOT NULL DEFAULT 0;
