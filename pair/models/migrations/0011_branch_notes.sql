-- A note and the last edits belong to a branch, and a session keeps the files that were read in it.

ALTER TABLE note ADD branch VARCHAR;
UPDATE note SET branch = (SELECT branch FROM session WHERE session.id = note.session_id);

ALTER TABLE trail ADD branch VARCHAR;
ALTER TABLE trail ADD head VARCHAR NOT NULL DEFAULT '';
ALTER TABLE trail ADD commits_since JSON NOT NULL DEFAULT '[]';
ALTER TABLE trail DROP red;
UPDATE trail SET branch = (SELECT branch FROM session WHERE session.id = trail.session_id);

ALTER TABLE session ADD files_read JSON NOT NULL DEFAULT '[]';

-- A note that the model failed to write is no longer waited for. The next daemon writes it from the session's facts.
DELETE FROM deadline WHERE machine = 'session' AND row_id IN (SELECT id FROM session WHERE state = 'unnoted');
DELETE FROM deadline WHERE machine = 'task' AND row_id IN (SELECT id FROM task WHERE kind = 'debrief');
UPDATE move SET task_id = NULL WHERE task_id IN (SELECT id FROM task WHERE kind = 'debrief');
DELETE FROM task WHERE kind = 'debrief';
