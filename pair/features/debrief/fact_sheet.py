"""Establishing the facts of a session from its rows and from what git says."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from sqlmodel import col

from pair.git.history import StatusLine
from pair.models.database import Db
from pair.models.facts import Fact, FactSheet, Kind
from pair.models.message import answers_of
from pair.models.plan import steps_of
from pair.models.project import Project
from pair.models.race import RaceRound, last_kept
from pair.models.race_rubric import Checked, meets
from pair.models.race_terms import number
from pair.models.run import Check, Run, checks_of, latest_runs, measured_runs, unnamed_red_tests
from pair.models.session import Session, chain, goal_of, latest_session
from pair.models.suggestion import standing_changes
from pair.models.work import commits_of, touches_of
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.privacy.plain import plain
from pair.readers.numbers import moved
from pair.readers.programs import is_trivial, name_of
from pair.readers.reading import Measure
from pair.readers.retries import is_turned_away

_STATUS_LINES = 20
_CHANGED_FILES = 50
_RUNS = 5
_QUESTIONS = 3
_KINDS: dict[tuple[str, str], Kind] = {
    ("test", "green"): "test_fixed",
    ("test", "red"): "test_red",
    ("test", "unrun"): "test_unrun",
    ("test", "skipped"): "test_skipped",
    ("test", "removed"): "test_removed",
    ("test", "missing"): "test_missing",
    ("test", "elsewhere"): "test_elsewhere",
    ("command", "unrun"): "command_unrun",
    ("command", "green"): "command_fixed",
    ("command", "red"): "command_red",
}


class _Found(NamedTuple):
    kind: Kind
    subject: str
    detail: str = ""
    place: Place | None = None
    unnamed: int = 0


def fact_sheet(db: Db, session: Session, status: Sequence[StatusLine] = (), codes: Mapping[str, str] = {}) -> FactSheet:
    sessions = [earlier.id for earlier in chain(db, session)]
    goal = goal_of(db, session).text
    found = [
        *([_Found("goal", goal)] if goal else []),
        *(_Found("step_done", step.text) for step in steps_of(db, sessions, "done")),
        *(_Found("step_open", step.text) for step in steps_of(db, [session.id], "next", "open")),
        *_checks(db, session),
        *_numbers(db, sessions),
        *dict.fromkeys(_races(db, session, sessions[0])),
        *(_Found("commit", commit.subject, commit.hash[:7]) for commit in commits_of(db, sessions)),
        *_kept(db, sessions),
        *_changed(db, sessions, status),
        *(_Found("status", cleaned(f"{change.code} {change.file}")) for change in status[:_STATUS_LINES]),
        *_happenings(db, session),
        *([_Found("cursor", codes.get(str(session.cursor), ""), place=session.cursor)] if session.cursor else []),
    ]
    facts = tuple(Fact(id=f"f{at}", **fact._asdict()) for at, fact in enumerate(found, 1))
    return FactSheet(project=db.get_one(Project, session.project_id).name, facts=facts)


def unfinished_tests(db: Db, session: int) -> list[Fact]:
    """Those that have failed and are not known to pass."""
    checks = (check for check in checks_of(db, session) if check.kind == "test" and check.result != "green")
    return [Fact(id="", kind="test_red", subject=check.name, detail=check.key, place=check.place) for check in checks]


def _checks(db: Db, session: Session) -> Iterator[_Found]:
    checks, unnamed = checks_of(db, session.id), unnamed_red_tests(db, session.id)
    tests = [check for check in checks if check.kind == "test"]
    red = [check for check in tests if check.result == "red"]
    for check in checks:
        if (kind := _KINDS.get((check.kind, check.result))) and _is_worth_a_line(db, session, check):
            more = unnamed if red and check is red[-1] else 0
            yield _Found(kind, check.name, check.key if check.kind == "test" else "", check.place, more)
    # Tests that dropped off a red run's list have not been shown to pass. That there are fewer is known.
    left_out = {check.run_id for check in tests if check.result in ("skipped", "removed", "missing")}
    runs = (
        db.get(Run, run) for run in {check.run_id for check in tests if check.result == "unlisted"} - left_out if run
    )
    at_once = max((run.failed or 0 for run in runs if run), default=0)
    if red and len(red) + unnamed < at_once:
        yield _Found("number", f"Failing tests went from {at_once} to {len(red) + unnamed}", red[0].command)


def _is_worth_a_line(db: Db, session: Session, check: Check) -> bool:
    if check.result == "elsewhere":
        return check.result_at >= chain(db, session)[0].started_at
    run = db.get(Run, check.run_id) if check.kind == "command" and check.result != "green" and check.run_id else None
    return not (run and not run.problems and is_turned_away(run.command, run.excerpt))


def _numbers(db: Db, sessions: list[int]) -> Iterator[_Found]:
    """Each command's last run against its first, so a gain that was lost again is not reported."""
    by_command = sorted(measured_runs(db, sessions), key=lambda run: (run.command, run.folder))
    for (command, _), runs in groupby(by_command, key=lambda run: (run.command, run.folder)):
        first, *later = ([Measure(**measure) for measure in run.measures] for run in runs)
        yield from (
            _Found("number", move.text, command) for last in later[-1:] for move in moved(first, last) if move.better
        )


def _kept(db: Db, sessions: list[int]) -> Iterator[_Found]:
    """One for each file."""
    kept = standing_changes(db, sessions)
    for file in dict.fromkeys(one.file for one in kept):
        there = [one for one in kept if one.file == file]
        yield _Found("change_kept", plain(file), "; ".join(one.title for one in there), there[0].change.place)


def _races(db: Db, session: Session, first: int) -> Iterator[_Found]:
    """What races have merged and proved since the note before this one. A race needs no session, and outlasts them."""
    earlier = latest_session(db, session.project_id, Session.id < first, Session.state == "noted")
    since = [col(RaceRound.kept_at) > earlier.ended_at] if earlier else []
    until = [col(RaceRound.kept_at) <= session.ended_at] if session.ended_at else []
    for race, kept in last_kept(db, session.project_id, *since, *until):
        before, after = Checked.model_validate(race.baseline), Checked.model_validate(kept.proof)
        if meets(race.terms, after):
            yield _Found("race", race.terms.goal)
        elif before.passes:
            yield _Found(
                "number",
                f"the race's metric went from {number(before.metric)} to {number(after.metric)}",
                race.terms.check,
            )
        else:
            yield _Found(
                "number", f"a race made the check pass, with its metric at {number(after.metric)}", race.terms.check
            )


def is_uncommitted(file: str, status: Sequence[StatusLine]) -> bool:
    # Git names an untracked folder rather than the files in it.
    return any(file == name or (name[-1:] in ("/", "") and file.startswith(name)) for _, name in status)


def has_nothing_new(db: Db, session: Session, sheet: FactSheet) -> bool:
    """Whether the user only read, searched, asked or looked around, and so left the work as the last note has it."""
    ran = any(not is_trivial(run.command) for run in latest_runs(db, session.id, 100))
    return not (ran or sheet.standing("done") or sheet.of("changed", "step_open"))


def _changed(db: Db, sessions: list[int], status: Sequence[StatusLine]) -> Iterator[_Found]:
    seen = set()
    touches = touches_of(db, sessions)
    saved = {touch.file for touch in touches if touch.saved_at}
    for touch in touches[:_CHANGED_FILES]:
        uncommitted = is_uncommitted(touch.file, status)
        if touch.file not in seen and (touch.edited_at or uncommitted):
            seen.add(touch.file)
            lines = touch.changed_lines()
            gone = "" if touch.file in saved else "discarded"
            detail = "uncommitted" if uncommitted else "unsaved" if touch.unsaved else gone
            yield _Found("changed", plain(touch.file), detail, Place(touch.file, lines[0].line) if lines else None)


def _happenings(db: Db, session: Session) -> Iterator[_Found]:
    latest = {run.command: run for run in reversed(latest_runs(db, session.id, 100))}
    for run in sorted(latest.values(), key=lambda run: (is_trivial(run.command), -run.id))[:_RUNS]:
        # A `cd` or an `ls` checks nothing, so it does not pass. Nor does a run whose result a pipe hid.
        passed = run.result == "green" and run.complete and run.exit == 0 and not is_trivial(run.command)
        yield _Found("ran", name_of(run.command), "failed" if run.result == "red" else "passed" * passed)
    for answer in reversed(answers_of(db, session.id, _QUESTIONS)):
        yield _Found("asked", answer.question[:300])
    if session.searched_at:
        yield _Found("searched", "")
