-- An answer says whether it is only what recall found. Earlier ones are known by their heading.
ALTER TABLE answer ADD only_matches BOOLEAN NOT NULL DEFAULT 0;
UPDATE answer SET only_matches = 1 WHERE text LIKE 'From the earlier sessions of this project, best matches first:%';
