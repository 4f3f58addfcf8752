-- A suggestion keeps what the tests showed of it, and the lines that /drive wrote have an owner without a task.

ALTER TABLE suggestion ADD tried VARCHAR NOT NULL DEFAULT 'not tried';

CREATE TABLE new_ownership (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    file VARCHAR NOT NULL,
    task_id INTEGER,
    edit_id INTEGER,
    taken INTEGER NOT NULL,
    marks JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(edit_id) REFERENCES suggestion (id) ON DELETE CASCADE
);
INSERT INTO new_ownership (id, project_id, file, task_id, taken, marks)
    SELECT id, project_id, file, task_id, taken, marks FROM ownership;
DROP TABLE ownership;
ALTER TABLE new_ownership RENAME TO ownership;
CREATE INDEX ix_ownership_file ON ownership (file);
CREATE INDEX ix_ownership_project_id ON ownership (project_id);
CREATE INDEX ix_ownership_edit_id ON ownership (edit_id);
