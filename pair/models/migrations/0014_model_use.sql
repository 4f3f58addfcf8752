-- What each call to a model used, the model that /model chose, and more about a question.

CREATE TABLE modelcall (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    at DATETIME NOT NULL,
    job VARCHAR NOT NULL,
    unasked BOOLEAN NOT NULL,
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    is_estimate BOOLEAN NOT NULL,
    cost FLOAT,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_modelcall_project_id ON modelcall (project_id);
CREATE INDEX ix_modelcall_at ON modelcall (at);

CREATE TABLE modelchoice (
    name VARCHAR NOT NULL,
    PRIMARY KEY (name)
);

ALTER TABLE answer ADD selection JSON;
ALTER TABLE answer ADD in_chat BOOLEAN NOT NULL DEFAULT 1;
