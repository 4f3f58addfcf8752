CREATE TABLE entry (
    slot INTEGER NOT NULL PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    session VARCHAR NOT NULL,
    at DATETIME NOT NULL,
    length INTEGER NOT NULL,
    terms VARCHAR NOT NULL,
    speaker VARCHAR,
    text VARCHAR NOT NULL,
    goal VARCHAR,
    author VARCHAR,
    cites JSON NOT NULL,
    quote VARCHAR,
    "commit" VARCHAR,
    section VARCHAR,
    reason VARCHAR,
    superseded_by VARCHAR,
    answer VARCHAR,
    closed_at DATETIME,
    UNIQUE (project_id, id)
);

-- The triggers below keep the tallies, so that ranking never counts rows.
CREATE TABLE recall_project (
    project_id INTEGER NOT NULL PRIMARY KEY REFERENCES project (id) ON DELETE CASCADE,
    origin VARCHAR NOT NULL DEFAULT (lower(hex(randomblob(5)))),
    last_number INTEGER NOT NULL DEFAULT 0,
    sessions INTEGER NOT NULL DEFAULT 0,
    entries INTEGER NOT NULL DEFAULT 0,
    length INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE recall_session (
    shelf INTEGER NOT NULL PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    session VARCHAR NOT NULL,
    first_at DATETIME NOT NULL,
    last_at DATETIME NOT NULL,
    entries INTEGER NOT NULL DEFAULT 0,
    length INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project_id, session)
);
CREATE INDEX ix_recall_session_last_at ON recall_session (project_id, last_at, first_at);

-- `terms` has been through the porter tokenizer already, so the index only splits it at spaces.
CREATE VIRTUAL TABLE entry_index USING fts5 (
    terms, content = entry, content_rowid = slot, tokenize = "ascii tokenchars '+#'", detail = none, columnsize = 0
);

CREATE TABLE entry_vector (
    slot INTEGER NOT NULL PRIMARY KEY REFERENCES entry (slot) ON DELETE CASCADE,
    vector BLOB NOT NULL
);

CREATE TRIGGER entry_added AFTER INSERT ON entry BEGIN
    INSERT INTO entry_index (rowid, terms) VALUES (new.slot, new.terms);
    UPDATE recall_project SET entries = entries + 1, length = length + new.length WHERE project_id = new.project_id;
    UPDATE recall_session
    SET entries = entries + 1, length = length + new.length, first_at = min(first_at, new.at), last_at = max(last_at, new.at)
    WHERE shelf = new.slot >> 22;
END;

CREATE TRIGGER entry_removed AFTER DELETE ON entry BEGIN
    INSERT INTO entry_index (entry_index, rowid, terms) VALUES ('delete', old.slot, old.terms);
    UPDATE recall_project SET entries = entries - 1, length = length - old.length WHERE project_id = old.project_id;
    UPDATE recall_session SET entries = entries - 1, length = length - old.length WHERE shelf = old.slot >> 22;
    DELETE FROM recall_session WHERE shelf = old.slot >> 22 AND entries = 0;
END;

-- Only knowledge is reworded, and it is on no session's shelf.
CREATE TRIGGER entry_reworded AFTER UPDATE OF terms ON entry BEGIN
    INSERT INTO entry_index (entry_index, rowid, terms) VALUES ('delete', old.slot, old.terms);
    INSERT INTO entry_index (rowid, terms) VALUES (new.slot, new.terms);
    UPDATE recall_project SET length = length + new.length - old.length WHERE project_id = new.project_id;
    DELETE FROM entry_vector WHERE slot = old.slot;
END;

CREATE TRIGGER recall_session_added AFTER INSERT ON recall_session BEGIN
    UPDATE recall_project SET sessions = sessions + 1 WHERE project_id = new.project_id;
END;

CREATE TRIGGER recall_session_removed AFTER DELETE ON recall_session BEGIN
    UPDATE recall_project SET sessions = sessions - 1 WHERE project_id = old.project_id;
END;
