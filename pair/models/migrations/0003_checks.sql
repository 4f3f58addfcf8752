ALTER TABLE run ADD tool VARCHAR NOT NULL DEFAULT '';
ALTER TABLE run ADD skipped INTEGER NOT NULL DEFAULT 0;

ALTER TABLE "check" ADD branch VARCHAR;
ALTER TABLE "check" ADD passed_on VARCHAR;
ALTER TABLE "check" ADD defined_in VARCHAR;
ALTER TABLE "check" ADD skip_marks INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "check" ADD code VARCHAR NOT NULL DEFAULT '';

ALTER TABLE session ADD first_step VARCHAR NOT NULL DEFAULT '';

ALTER TABLE step ADD goal VARCHAR;
UPDATE step SET goal = (SELECT goal FROM "plan" WHERE "plan".session_id = step.session_id);
