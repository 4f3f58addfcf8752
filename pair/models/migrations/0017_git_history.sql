-- Git's history as recall searches it. `slot` is the project's family, shifted by 32 bits, plus a number.
CREATE TABLE recall_commit (
    slot INTEGER NOT NULL PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    hash VARCHAR NOT NULL,
    -- A digest of its author's date and its subject, which a rebase or a cherry-pick keeps.
    identity VARCHAR NOT NULL,
    at DATETIME NOT NULL,
    author VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    body VARCHAR NOT NULL,
    files VARCHAR NOT NULL,
    reverts VARCHAR,
    subject_terms VARCHAR NOT NULL,
    body_terms VARCHAR NOT NULL,
    other_terms VARCHAR NOT NULL,
    UNIQUE (project_id, hash)
);
CREATE INDEX ix_recall_commit_subject ON recall_commit (project_id, subject);
CREATE INDEX ix_recall_commit_at ON recall_commit (project_id, at);
CREATE INDEX ix_recall_commit_reverts ON recall_commit (reverts) WHERE reverts IS NOT NULL;

CREATE VIRTUAL TABLE recall_commit_index USING fts5 (
    subject_terms, body_terms, other_terms,
    content = recall_commit, content_rowid = slot, tokenize = "ascii tokenchars '+#'"
);

CREATE TRIGGER recall_commit_added AFTER INSERT ON recall_commit BEGIN
    INSERT INTO recall_commit_index (rowid, subject_terms, body_terms, other_terms)
    VALUES (new.slot, new.subject_terms, new.body_terms, new.other_terms);
END;

CREATE TRIGGER recall_commit_removed AFTER DELETE ON recall_commit BEGIN
    INSERT INTO recall_commit_index (recall_commit_index, rowid, subject_terms, body_terms, other_terms)
    VALUES ('delete', old.slot, old.subject_terms, old.body_terms, old.other_terms);
END;

-- The commits that the user has forgotten, which git still has.
CREATE TABLE recall_forgotten_commit (
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    identity VARCHAR NOT NULL,
    PRIMARY KEY (project_id, identity)
);

-- A digest of the branches' tips when the history was last read to its end.
ALTER TABLE recall_project ADD COLUMN history_tips VARCHAR NOT NULL DEFAULT '';
-- When the project was last forgotten whole. Older commits are left out.
ALTER TABLE recall_project ADD COLUMN history_from DATETIME NOT NULL DEFAULT '';
