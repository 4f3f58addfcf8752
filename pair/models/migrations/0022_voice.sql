-- When the microphone was on, and the words of a meeting's audio until its notes are taken.

CREATE TABLE listening (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    meeting_id INTEGER,
    began_at DATETIME NOT NULL,
    stopped_at DATETIME,
    surface VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_listening_project_id ON listening (project_id);
CREATE INDEX ix_listening_state ON listening (state);

CREATE TABLE heard_line (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    meeting_id INTEGER NOT NULL,
    origin VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    time VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(meeting_id) REFERENCES meeting (id) ON DELETE CASCADE
);
CREATE INDEX ix_heard_line_project_id ON heard_line (project_id);
CREATE INDEX ix_heard_line_meeting_id ON heard_line (meeting_id);
