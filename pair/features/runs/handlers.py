"""Keeping the session's runs, and listing them."""

from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, reply, root_of
from pair.engine.turn import Turn
from pair.features.editor.actions import editor_for, fill_quickfix
from pair.features.runs.checks import update_checks
from pair.jobs.tested_code import LookAtTestedCode, unsettled_in
from pair.models.run import (
    KEPT_FAILURES,
    OWN_ROUTES,
    UNTYPED_ROUTES,
    Run,
    latest_runs,
    recent_runs,
    red_checks,
    unnamed_red_tests,
)
from pair.models.session import Session, live_session
from pair.place import Place
from pair.readers.programs import is_trivial, working_steps
from pair.readers.scope import Invocation, same_command
from pair.times import clock
from pair.wire import CardRow
from pair.workspace.files import Files

_SAME_SIGHTING = timedelta(seconds=2)
_LISTED = 30
_LOOKED_AT = 300

routes = Routes()


@routes.on(events.Ran)
def record(turn: Turn, ran: events.Ran) -> None:
    session = live_session(turn.db, ran.project)
    is_a_check = ran.reading.kind != "other" and ran.route not in UNTYPED_ROUTES
    if session is None and is_a_check and turn.live.attached(ran.project):
        # Back from a break, with Neovim still open, the first thing may well be to run the tests.
        turn.emit(events.Activity(ran.project))
        turn.emit(ran)
        return
    if session and ran.code is None and ((unsettled := unsettled_in(turn.db, ran.project)) or ran.reading.red):
        job = LookAtTestedCode(ran, Files(root_of(turn, ran.project), turn.config.private, {}), unsettled)
        turn.start(f"tested:{ran.project}:{turn.now.timestamp()}:{ran.command}", ran.project, job)
        return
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
        shell=ran.shell,
        author=ran.author,
        kind=reading.kind,
        result="stopped" if reading.interrupted else "red" if reading.red else "green",
        complete=reading.complete,
        passed=reading.passed,
        failed=reading.failed,
        skipped=reading.skipped,
        tool=reading.tool,
        signature=reading.signature,
        # Anything else may be a private file, printed by `cat`.
        excerpt=reading.excerpt if reading.red or reading.kind != "other" else "",
        failing=list(reading.failing[:KEPT_FAILURES]),
        problems=[(*problem.place, problem.message) for problem in reading.problems[:KEPT_FAILURES] if problem.place],
        measures=list(reading.measures[:KEPT_FAILURES]),
    )
    turn.db.add(run)
    turn.db.flush()
    started_at = turn.now - timedelta(seconds=ran.seconds or 0)
    # A command from before the session, such as the `git commit` that opened this Neovim, is not its work.
    if ran.route not in UNTYPED_ROUTES and started_at >= session.started_at:
        turn.emit(events.Work(ran.project))
    turn.emit(events.RunStored(ran.project, session.id, run.id, ran, started_at))
    if run.result != "stopped" and not (reading.idle or is_trivial(run.command)):
        update_checks(turn, run, ran)


def _is_new_sighting(turn: Turn, session: Session, ran: events.Ran) -> bool:
    """One command seen by two routes counts once, as the agent's, or else as the route that saw its output has it."""
    just_now = (run for run in recent_runs(turn.db, session.id) if run.at >= turn.now - _SAME_SIGHTING)
    for twin in [run for run in just_now if run.route != ran.route][:3]:
        is_twin = twin.exit == ran.exit and twin.route not in OWN_ROUTES and ran.route not in OWN_ROUTES
        if is_twin and same_command(Invocation(twin.command, twin.folder), Invocation(ran.command, ran.folder)):
            if twin.author or (not ran.author and (twin.excerpt or not ran.has_output)):
                return False
            turn.db.delete(twin)
    return True


@routes.command("runs")
def runs(turn: Turn, project: int, argument: str) -> None:
    """List the session's tests, builds and scripts, and what is red now."""
    session = live_session(turn.db, project)
    latest = latest_runs(turn.db, session.id, _LOOKED_AT) if session else []
    listed = [run for run in latest if _checks_something(run)][:_LISTED][::-1]
    red = red_checks(turn.db, session.id)[:_LISTED] if session else []
    rows: list[tuple[str, Place | None]] = [
        (f"{clock(run.at, turn.now)} {run.mark} {run}", run.place) for run in listed
    ] or [("No test or build has run in this session yet. `pair run -- CMD` shows me one from any terminal.", None)]
    rows += [(f"○ red: {check.name}{f', in {check.place}' if check.place else ''}", check.place) for check in red]
    if session and (more := len(red_checks(turn.db, session.id)) + unnamed_red_tests(turn.db, session.id) - len(red)):
        rows.append((f"○ red: {more} more", None))
    targets: list[CardRow | None] = [{"place": on_wire(turn, project, place)} if place else None for _, place in rows]
    reply(turn, project, "\n".join(text for text, _ in rows), "card", rows=targets)


def _checks_something(run: Run) -> bool:
    """Not what only looks or moves around, nor git unless it failed."""
    return run.kind != "other" or any(
        step.program != "git" or run.result == "red" for step in working_steps(run.command)
    )


@routes.command("quickfix")
def quickfix(turn: Turn, project: int, argument: str) -> None:
    """Fill Neovim's quickfix list from the latest run that is still red."""
    session = live_session(turn.db, project)
    checks = red_checks(turn.db, session.id) if session else []
    for run in filter(None, (turn.db.get(Run, check.run_id) for check in checks if check.run_id)):
        known = [(*check.place, check.name) for check in checks if check.place and check.run_id == run.id]
        if run.problems or known:
            fill_quickfix(turn, editor_for(turn, project), run, known, show=True)
            return
    reply(turn, project, "No red run names a place.")
