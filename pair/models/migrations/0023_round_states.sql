-- What comes of a race's round is a machine's state, and a promise of the user's own has no source in words.

ALTER TABLE raceround RENAME COLUMN outcome TO state;
UPDATE raceround SET state = CASE state WHEN '' THEN 'running' ELSE replace(state, ' ', '_') END;

UPDATE promise SET source = '' WHERE source = 'you, with /promise';
