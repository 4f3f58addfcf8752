-- A remark's fix has a column of its own.
ALTER TABLE moment ADD fix JSON;
UPDATE moment
SET fix = json_object('change', json(json_extract(cause, '$.fix')), 'title', json_extract(cause, '$.fix_title')),
    cause = json_remove(cause, '$.fix', '$.fix_title')
WHERE json_type(cause, '$.fix') = 'object';

-- A card names its trigger, which knows how to read its cause. Any trigger about a failure can read an error's.
ALTER TABLE move ADD "trigger" VARCHAR NOT NULL DEFAULT '';
UPDATE move SET "trigger" = CASE kind WHEN 'error' THEN 'regression' ELSE kind END;

-- The reading of a promise's time has a machine of its own.
CREATE TABLE time_request (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    promise_id INTEGER NOT NULL,
    answer VARCHAR,
    phrase VARCHAR NOT NULL,
    at DATETIME NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(promise_id) REFERENCES promise (id) ON DELETE CASCADE
);
CREATE INDEX ix_time_request_project_id ON time_request (project_id);
CREATE INDEX ix_time_request_promise_id ON time_request (promise_id);
INSERT INTO time_request (project_id, state, promise_id, answer, phrase, at)
SELECT project_id, CASE WHEN asked_at IS NULL THEN 'reading' ELSE 'asked' END, id,
    json_extract(request, '$.trigger'), json_extract(request, '$.phrase'),
    coalesce(asked_at, strftime('%Y-%m-%d %H:%M:%f000', json_extract(request, '$.at')))
FROM promise WHERE json_type(request) = 'object';
ALTER TABLE promise DROP request;
ALTER TABLE promise DROP asked_at;

-- So has the teardown of a race's round.
CREATE TABLE teardown (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    race_id INTEGER NOT NULL,
    next_trigger VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(race_id) REFERENCES race (id) ON DELETE CASCADE
);
CREATE INDEX ix_teardown_project_id ON teardown (project_id);
CREATE INDEX ix_teardown_race_id ON teardown (race_id);
INSERT INTO teardown (project_id, state, race_id, next_trigger)
SELECT project_id, 'running', id, leaving FROM race WHERE leaving != '';
ALTER TABLE race DROP leaving;
