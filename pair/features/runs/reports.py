"""What was run, what fails and what was fixed, for the debrief, the status and the Now view."""

from collections.abc import Iterator
from itertools import groupby

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.status import Status
from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.facts import Fact, Kind
from pair.models.run import Check, Run, author_of, checks_of, latest_runs, measured_runs, red_checks, unnamed_red_tests
from pair.models.session import Session, chain, live_session
from pair.privacy.plain import plain
from pair.readers.numbers import moved
from pair.readers.programs import is_trivial, name_of
from pair.readers.retries import is_turned_away

_RUNS = 5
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
_RED = 5


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    yield from _checks(db, covered.session)
    yield from _numbers(db, covered.sessions)
    yield from _commands(db, covered.session)


def unfinished_tests(db: Db, session: int) -> list[Fact]:
    """The tests that have failed and are not known to pass."""
    checks = (check for check in checks_of(db, session) if check.kind == "test" and check.result != "green")
    return [Fact(kind="test_red", subject=check.name, detail=check.key, place=check.place) for check in checks]


def _checks(db: Db, session: Session) -> Iterator[Fact]:
    checks, unnamed = checks_of(db, session.id), unnamed_red_tests(db, session.id)
    tests = [check for check in checks if check.kind == "test"]
    red = [check for check in tests if check.result == "red"]
    for check in checks:
        if (kind := _KINDS.get((check.kind, check.result))) and _is_worth_a_line(db, session, check):
            more = unnamed if red and check is red[-1] else 0
            yield Fact(
                kind=kind,
                subject=check.name,
                detail=check.key if check.kind == "test" else "",
                place=check.place,
                unnamed=more,
                author=author_of(db, check) if check.result == "red" else "",
            )
    # Tests that dropped off a red run's list have not been shown to pass. That there are fewer is known.
    left_out = {check.run_id for check in tests if check.result in ("skipped", "removed", "missing")}
    runs = (
        db.get(Run, run) for run in {check.run_id for check in tests if check.result == "unlisted"} - left_out if run
    )
    at_once = max((run.failed or 0 for run in runs if run), default=0)
    if red and len(red) + unnamed < at_once:
        yield Fact(
            kind="number", subject=f"Failing tests went from {at_once} to {len(red) + unnamed}", detail=red[0].command
        )


def _is_worth_a_line(db: Db, session: Session, check: Check) -> bool:
    if check.result == "elsewhere":
        return check.result_at >= chain(db, session)[0].started_at
    run = db.get(Run, check.run_id) if check.kind == "command" and check.result != "green" and check.run_id else None
    return not (run and not run.problems and is_turned_away(run.command, run.excerpt))


def _numbers(db: Db, sessions: list[int]) -> Iterator[Fact]:
    """Each command's last run against its first, so a gain that was lost again is not reported."""
    by_command = sorted(measured_runs(db, sessions), key=lambda run: (run.command, run.folder))
    for (command, _), runs in groupby(by_command, key=lambda run: (run.command, run.folder)):
        first, *later = (run.measures for run in runs)
        yield from (
            Fact(kind="number", subject=move.text, detail=command)
            for last in later[-1:]
            for move in moved(first, last)
            if move.better
        )


def _commands(db: Db, session: Session) -> Iterator[Fact]:
    latest = {run.command: run for run in reversed(latest_runs(db, session.id, 100))}
    for run in sorted(latest.values(), key=lambda run: (is_trivial(run.command), -run.id))[:_RUNS]:
        # A `cd` or an `ls` checks nothing, so it does not pass. Nor does a run whose result a pipe hid.
        passed = run.result == "green" and run.complete and run.exit == 0 and not is_trivial(run.command)
        yield Fact(
            kind="ran",
            subject=name_of(run.command),
            author=run.author,
            detail="failed" if run.result == "red" else "passed" if passed else "",
        )


def fill_status(turn: Turn, project: int, status: Status) -> None:
    if session := live_session(turn.db, project):
        status.failing = len(red_checks(turn.db, session.id)) + unnamed_red_tests(turn.db, session.id)
        if status.failing:
            status.tests = "red"
            status.red_by = sorted({author_of(turn.db, check) for check in red_checks(turn.db, session.id)} - {""})
        elif latest_runs(turn.db, session.id, 1, Run.kind != "other", Run.result == "green", Run.complete):
            status.tests = "green"


def in_now(view: Viewing) -> Iterator[Section]:
    session = view.session()
    red, items = red_checks(view.db, session.id), []
    for check in red[:_RED]:
        text = f"{check.name} fails, in {check.place}" if check.place else f"{check.name} fails"
        text += (author := author_of(view.db, check)) and f", when {author} ran it"
        items.append(Item(plain(text), check.message, (f"investigate #{check.id}",), check.place, "✗"))
    if more := len(red[_RED:]) + unnamed_red_tests(view.db, session.id):
        items.append(Item(f"{more} more fail", actions=("quickfix",), mark="✗"))
    yield Section("Unfinished", 500, items, topic="red")
