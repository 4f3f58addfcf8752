-- What comes of a race's round is a machine's state, and a column says which promises the user stated.

ALTER TABLE raceround RENAME COLUMN outcome TO state;
UPDATE raceround SET state = CASE state WHEN '' THEN 'running' ELSE replace(state, ' ', '_') END;

ALTER TABLE promise ADD COLUMN is_stated BOOLEAN NOT NULL DEFAULT 0;
UPDATE promise SET is_stated = 1 WHERE source = 'you, with /promise';
