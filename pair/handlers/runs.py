"""Keeping the session's runs, and from them what is red and what passes again."""

from dataclasses import asdict
from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, reply
from pair.engine.turn import Turn
from pair.handlers.editors import editor_for, fill_quickfix
from pair.memory.times import clock
from pair.models.run import OWN_ROUTES, Check, Run, checks_of, recent_runs, red_checks
from pair.models.session import Session, chain, last_worked, live_session
from pair.place import Place
from pair.runs.programs import is_trivial, kind_of, name_of, working_steps
from pair.runs.retries import is_retry
from pair.runs.scope import Invocation, covers, in_other_packages, same_command

_SAME_SIGHTING = timedelta(seconds=2)
_FAILURES = 200
_LISTED = 30
# How mypy, ruff and pytest refuse their arguments, and how pytest says that they chose no test.
_USAGE_EXITS = (2, 4, 5)

routes = Routes()


@routes.on(events.SessionStarted)
def inherit(turn: Turn, event: events.SessionStarted) -> None:
    """A session starts with the red tests of the last one with work. One that takes over has its done facts too."""
    earlier = chain(turn.db, turn.db.get_one(Session, event.session))[:-1]
    if earlier:
        inherited = checks_of(turn.db, earlier[-1].id)
    elif before := last_worked(turn.db, event.project):
        inherited = [check for check in red_checks(turn.db, before.id) if check.kind == "test"]
    else:
        return
    for check in inherited:
        turn.db.add(Check(**check.model_dump(exclude={"id", "session_id"}), session_id=event.session))


@routes.on(events.Ran)
def record(turn: Turn, ran: events.Ran) -> None:
    session = live_session(turn.db, ran.project)
    if session is None or not _is_new_sighting(turn, session, ran):
        return
    reading = ran.reading
    run = Run(
        project_id=ran.project,
        session_id=session.id,
        at=turn.now,
        command=ran.command,
        folder=ran.folder,
        exit=ran.exit,
        route=ran.route,
        kind=reading.kind,
        result="stopped" if reading.interrupted else "red" if reading.red else "green",
        complete=reading.complete,
        passed=reading.passed,
        failed=reading.failed,
        signature=reading.signature,
        # Anything else may be a private file, printed by `cat`.
        excerpt=reading.excerpt if reading.red or reading.kind != "other" else "",
        failing=list(reading.failing[:_FAILURES]),
        problems=[(*problem.place, problem.message) for problem in reading.problems[:_FAILURES] if problem.place],
        measures=[asdict(measure) for measure in reading.measures[:_FAILURES]],
    )
    turn.db.add(run)
    turn.db.flush()
    started_at = turn.now - timedelta(seconds=ran.seconds or 0)
    # A command from before the session, such as the `git commit` that opened this Neovim, is not its work.
    if ran.route not in OWN_ROUTES and started_at >= session.started_at:
        turn.emit(events.Work(ran.project))
    turn.emit(events.RunStored(ran.project, session.id, run.id, ran, started_at))
    if run.result != "stopped" and not (reading.idle or is_trivial(run.command)):
        _update_checks(turn, run, ran)


def _is_new_sighting(turn: Turn, session: Session, ran: events.Ran) -> bool:
    """One command seen by two routes counts once, as the route that saw its output has it."""
    just_now = (run for run in recent_runs(turn.db, session.id) if run.at >= turn.now - _SAME_SIGHTING)
    for twin in [run for run in just_now if run.route != ran.route][:3]:
        is_twin = twin.exit == ran.exit and twin.route not in OWN_ROUTES and ran.route not in OWN_ROUTES
        if is_twin and same_command(Invocation(twin.command, twin.folder), Invocation(ran.command, ran.folder)):
            if twin.excerpt or not ran.has_output:
                return False
            turn.db.delete(twin)
    return True


def _update_checks(turn: Turn, run: Run, ran: events.Ran) -> None:
    reading, this = ran.reading, Invocation(run.command, run.folder)
    known = {(check.kind, check.key): check for check in checks_of(turn.db, run.session_id)}
    failing, passing = set(reading.failing), set(reading.passing)
    lists_all = reading.complete and bool(failing) and len(failing) == reading.failed
    explained = bool(failing)
    for check in [check for check in known.values() if check.result != "green" and check.key not in failing]:
        there = Invocation(check.command, check.folder)
        covered = same_command(this, there) or covers(this, there, check.key if check.kind == "test" else None)
        passes = covered and reading.complete and not reading.red
        if check.kind == "command" and _was_a_slip(turn, check, run, passes):
            turn.db.delete(check)
        elif passes or (check.kind == "test" and check.key in passing and not in_other_packages(this, there)):
            check.result, check.result_at = "green", turn.now
            turn.emit_last(events.Landed(run.project_id, run.session_id))
        elif check.kind == "test" and covered and lists_all:
            check.result = "unlisted"
        elif check.kind == "command" and covered and failing:
            # Its tests now say why the command fails.
            turn.db.delete(check)
        elif check.kind == "test" and covered and not ran.has_output:
            explained = True
    for failure in reading.failures[:_FAILURES]:
        _fail(
            turn, known.get(("test", failure.id)), run, "test", failure.id, failure.name, failure.place, failure.message
        )
    if reading.red and not explained:
        same = (
            check
            for check in known.values()
            if check.kind == "command" and same_command(this, Invocation(check.command, check.folder))
        )
        place, message = run.place, run.problems[0][2] if run.problems else reading.complaint
        _fail(turn, next(same, None), run, "command", run.command, name_of(run.command), place, message)
    turn.emit_last(events.Changed(run.project_id))


def _was_a_slip(turn: Turn, check: Check, run: Run, passes: bool) -> bool:
    """Whether the user has since typed what they meant. `passes` says that `run` is green and covers the check."""
    failed = turn.db.get(Run, check.run_id) if check.run_id else None
    if failed is None:
        return False
    this, there = Invocation(run.command, run.folder), Invocation(failed.command, failed.folder)
    # A line that named a file which does not exist would still fail, however green a wider one is.
    reached_the_code = failed.problems or not (failed.excerpt or failed.exit in _USAGE_EXITS)
    if passes and not reached_the_code and not same_command(this, there):
        return True
    before, after = ([step[:2] for step in working_steps(one.command)] for one in (failed, run))
    if failed.folder != run.folder or (passes and before == after):
        return False
    chose_no_tests = (failed.passed, failed.failed) == (0, 0) and not failed.problems
    if chose_no_tests and (run.passed or run.failed) and kind_of(failed.command) == kind_of(run.command):
        return True
    return is_retry(run.command, run.result == "green", failed.command, failed.excerpt)


@routes.on(events.Committed)
def settle_commit(turn: Turn, event: events.Committed) -> None:
    """A commit that failed in a shell may be made next through a plugin."""
    for check in red_checks(turn.db, event.session):
        if check.kind == "command" and is_retry("git commit", True, check.command, ""):
            turn.db.delete(check)
            turn.emit_last(events.Changed(event.project))


def _fail(
    turn: Turn, check: Check | None, run: Run, kind: str, key: str, name: str, place: Place | None, message: str
) -> None:
    check = check or Check(
        project_id=run.project_id, session_id=run.session_id, kind=kind, key=key, name=name, result_at=turn.now
    )
    check.result, check.result_at, check.message = "red", turn.now, message
    check.command, check.folder, check.run_id = run.command, run.folder, run.id
    turn.db.add(check.point_at(place))


@routes.command("runs")
def runs(turn: Turn, project: int, argument: str) -> None:
    """List the session's runs, and what is red now."""
    session = live_session(turn.db, project)
    listed = recent_runs(turn.db, session.id)[::-1] if session else []
    red = red_checks(turn.db, session.id)[:_LISTED] if session else []
    rows: list[tuple[str, Place | None]] = [
        (f"{clock(run.at, turn.now)} {_mark(run)} {run}", run.place) for run in listed
    ] or [("No runs in this session yet. `pair run -- CMD` shows me one from any terminal.", None)]
    rows += [(f"○ red: {check.name}{f', in {check.place}' if check.place else ''}", check.place) for check in red]
    targets = [place and {"place": on_wire(turn, project, place)} for _, place in rows]
    reply(turn, project, "\n".join(text for text, _ in rows), "card", rows=targets)


def _mark(run: Run) -> str:
    return "✗" if run.result == "red" else "✓" if run.result == "green" and run.complete else "·"


@routes.command("quickfix")
def quickfix(turn: Turn, project: int, argument: str) -> None:
    """Fill Neovim's quickfix list from the latest run that is still red."""
    session = live_session(turn.db, project)
    checks = red_checks(turn.db, session.id) if session else []
    known = [(*check.place, check.name) for check in checks if check.place]
    red = (turn.db.get(Run, check.run_id) for check in checks if check.run_id)
    if run := next((run for run in red if run and (run.problems or known)), None):
        fill_quickfix(turn, editor_for(turn, project), run, known, show=True)
    else:
        reply(turn, project, "No red run names a place.")
