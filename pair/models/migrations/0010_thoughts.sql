-- The lines that the user thought aloud, or kept with /note.

CREATE TABLE thought (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    at DATETIME NOT NULL,
    text VARCHAR NOT NULL,
    branch VARCHAR,
    is_note BOOLEAN NOT NULL,
    file VARCHAR,
    line INTEGER NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_thought_project_id ON thought (project_id);
CREATE INDEX ix_thought_session_id ON thought (session_id);
