-- The turns of coding agents, and the runs and lines that are theirs.

CREATE TABLE agent_turn (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    agent VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    heard_at DATETIME NOT NULL,
    changes JSON NOT NULL,
    since_run JSON NOT NULL,
    runs JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_agent_turn_project_id ON agent_turn (project_id);
CREATE INDEX ix_agent_turn_session_id ON agent_turn (session_id);

ALTER TABLE session ADD agent_at DATETIME;
ALTER TABLE run ADD author VARCHAR NOT NULL DEFAULT '';
ALTER TABLE ownership ADD author VARCHAR NOT NULL DEFAULT '';
ALTER TABLE ownership ADD turn_id INTEGER REFERENCES agent_turn (id) ON DELETE CASCADE;
CREATE INDEX ix_ownership_turn_id ON ownership (turn_id);
