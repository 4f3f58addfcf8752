ALTER TABLE project ADD COLUMN origin VARCHAR NOT NULL DEFAULT '';

CREATE TABLE wording (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project (id) ON DELETE CASCADE,
    slot INTEGER NOT NULL REFERENCES entry (slot) ON DELETE CASCADE,
    text VARCHAR NOT NULL,
    quote VARCHAR
);
CREATE INDEX ix_wording_project_id ON wording (project_id);
CREATE INDEX ix_wording_slot ON wording (slot);

-- Knowledge is rewritten by a command, by distilling and by an import.
CREATE TRIGGER entry_keeps_wording AFTER UPDATE OF text ON entry
WHEN old.text != new.text AND old.kind IN ('decision', 'rejection', 'constraint', 'convention', 'question')
BEGIN
    INSERT INTO wording (project_id, slot, text, quote) VALUES (old.project_id, old.slot, old.text, old.quote);
END;

-- Earlier rewritings are known from Pair's replies to them.
INSERT INTO wording (project_id, slot, text)
SELECT entry.project_id, entry.slot, substr(message.text, instr(message.text, char(10) || 'It was: ') + 9)
FROM message
CROSS JOIN project ON project.id = message.project_id
CROSS JOIN entry ON entry.slot = (coalesce(project.main_id, project.id) << 44)
    + CAST(substr(message.text, instr(message.text, ' ') + 1) AS INTEGER)
WHERE message.speaker = 'pair' AND message.text LIKE '% is rewritten: %' || char(10) || 'It was: %';
