-- The session in which the user gave a promise new words, so that forgetting it takes them.

ALTER TABLE promise ADD COLUMN reworded_in INTEGER;
