-- A remark's fix has a column of its own.
ALTER TABLE moment ADD fix JSON;
UPDATE moment
SET fix = json_object('change', json(json_extract(cause, '$.fix')), 'title', json_extract(cause, '$.fix_title')),
    cause = json_remove(cause, '$.fix', '$.fix_title')
WHERE json_type(cause, '$.fix') = 'object';

-- A card names its trigger, which knows how to read its cause. Any trigger about a failure can read an error's.
ALTER TABLE move ADD "trigger" VARCHAR NOT NULL DEFAULT '';
UPDATE move SET "trigger" = CASE kind WHEN 'error' THEN 'regression' ELSE kind END;
