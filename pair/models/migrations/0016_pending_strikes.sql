-- The words whose copies a forgetting has yet to strike.
CREATE TABLE pendingstrike (
    id INTEGER NOT NULL PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    forgetting_id INTEGER NOT NULL REFERENCES forgetting (id) ON DELETE CASCADE,
    strike JSON NOT NULL
);
CREATE INDEX ix_pendingstrike_project_id ON pendingstrike (project_id);
