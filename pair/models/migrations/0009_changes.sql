-- What a session changed, and the loose ends that it left.

CREATE TABLE snapshot (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    purpose VARCHAR NOT NULL,
    code JSON NOT NULL,
    run_id INTEGER,
    stale JSON NOT NULL,
    FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_snapshot_project_id ON snapshot (project_id);
CREATE INDEX ix_snapshot_session_id ON snapshot (session_id);
CREATE INDEX ix_snapshot_run_id ON snapshot (run_id);

CREATE TABLE change_reading (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    facts JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_change_reading_project_id ON change_reading (project_id);
CREATE INDEX ix_change_reading_session_id ON change_reading (session_id);

CREATE TABLE fix (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    "key" VARCHAR NOT NULL,
    changes JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_fix_project_id ON fix (project_id);
CREATE INDEX ix_fix_session_id ON fix (session_id);

CREATE TABLE looseend (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    branch VARCHAR,
    kind VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    line INTEGER,
    definition VARCHAR NOT NULL,
    words VARCHAR NOT NULL,
    closed_in INTEGER,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_looseend_project_id ON looseend (project_id);
CREATE INDEX ix_looseend_session_id ON looseend (session_id);
