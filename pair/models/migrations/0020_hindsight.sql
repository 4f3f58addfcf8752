CREATE TABLE trial (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES session ON DELETE CASCADE,
    at DATETIME NOT NULL,
    branch VARCHAR,
    outcome VARCHAR NOT NULL,
    was_red BOOLEAN NOT NULL,
    patches JSON NOT NULL
);
CREATE INDEX ix_trial_project_id ON trial (project_id);
CREATE INDEX ix_trial_session_id ON trial (session_id);

CREATE TABLE remedy (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES session ON DELETE CASCADE,
    signature VARCHAR NOT NULL,
    at DATETIME NOT NULL,
    branch VARCHAR,
    name VARCHAR NOT NULL,
    changed JSON NOT NULL,
    patches JSON NOT NULL,
    commands JSON NOT NULL
);
CREATE INDEX ix_remedy_project_id ON remedy (project_id);
CREATE INDEX ix_remedy_session_id ON remedy (session_id);
CREATE INDEX ix_remedy_signature ON remedy (signature);
