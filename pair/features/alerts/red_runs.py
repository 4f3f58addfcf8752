"""Deciding what a red run is worth saying: a regression, a repeat, a failure that went unseen, or a stall."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import col, select

from pair import events, phrasing
from pair.engine.contract.triggers import Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.failure_triggers import (
    ALL,
    CRASH,
    EDIT_WHILE_RED,
    FAILED_COMMAND,
    REGRESSION,
    REPEATED_ERROR,
    STALL,
    RedChecks,
)
from pair.features.alerts.watchers import brief, has_spoken_lately, has_spoken_while_red, is_on_each_save, quoted
from pair.features.remarks.events import Offered, Withdrawn
from pair.features.remarks.presence import presence_in
from pair.machines.failure import FAILURE
from pair.models.remark import Failure, Moment, latest_moment, pending_moments, was_offered
from pair.models.run import OWN_ROUTES, Check, Run, recent_runs, red_checks, red_checks_like
from pair.models.session import LIVE, live_session, sessions_in
from pair.models.work import touches_of
from pair.place import Place
from pair.readers.definitions import begins_a_test
from pair.readers.programs import hides_exit_code, is_trivial
from pair.readers.reading import Crash
from pair.readers.scope import Invocation, covers, same_command
from pair.workspace.file_names import is_named, is_source

_RED_FOR = timedelta(minutes=10)
_QUICK_RESTART = timedelta(seconds=20)
_TIMES_RUNNING = 3
_BURIED_FRAMES = 2
_CRASH_CHARS = 100

routes = Routes()


def offer_about(
    turn: Turn,
    run: Run,
    trigger: Trigger,
    sentence: str,
    checks: Sequence[Check] = (),
    key: str = "",
    place: Place | None = None,
    **texts: str,
) -> None:
    """Offer a moment about `run`. `sentence` may use `{what}` failed, `{where}`, its `{command}`, and `texts`."""
    checks = checks or red_checks_like(turn.db, run.session_id, run.signature)
    if not checks or _would_nag(turn, run, trigger):
        return
    first, command = checks[0], quoted(run)
    what = brief(first.name) if first.kind == "test" else command
    if first.kind == "command" and "{command}" in sentence:
        what = brief(first.message) or f"exit {run.exit}"
    elif len(checks) > 1:
        what += f" (and {len(checks) - 1} more)"
    place = place or first.place
    words = sentence.format(what=what, where=f", in {place}" if place else "", command=command, **texts)
    evidence = f"{words}\nThe run, at {run.at.astimezone():%H:%M:%S}: {run}"
    turn.emit(
        Offered(
            run.project_id,
            run.session_id,
            trigger,
            RedChecks(checks=[check.id for check in checks]),
            key or f"failure:{run.signature}",
            words,
            evidence,
            place,
            detail=run.excerpt,
            failure=run.signature,
            card_text=f"Find what broke {first.name}",
            # By number, since a test's name is text from its output and must never be read as a command.
            action=f"investigate #{first.id}",
        )
    )


def _would_nag(turn: Turn, run: Run, trigger: Trigger) -> bool:
    """Runs at each save earn one remark for as long as they stay red. Another test that breaks is news all the same."""
    # Nobody saves under a watcher in order to see it fail again, and code that is half written fails often.
    if run.route == "watch" and (trigger in (REPEATED_ERROR, EDIT_WHILE_RED) or has_spoken_lately(turn, run, ALL)):
        return True
    return trigger is not REGRESSION and has_spoken_while_red(turn, run, ALL)


@routes.on(events.RunStored)
def read_red_run(turn: Turn, event: events.RunStored) -> None:
    run = turn.db.get_one(Run, event.run)
    # An agent reads its own red runs, and its card tells the user.
    if run.result != "red" or run.author or event.ran.reading.idle or is_trivial(run.command):
        return
    if run.route == "save":
        same = Run.project_id == run.project_id, Run.route == "save", Run.command == run.command
        earlier = select(Run).where(*same, Run.result != "stopped", Run.id < run.id)
        baseline = turn.db.exec(earlier.order_by(col(Run.id).desc()).limit(1)).first()
        if baseline is None:
            return
        _offer_regression(turn, run, baseline)
    _offer_repeat(turn, run)
    went_on = presence_in(turn, event.project).in_editor_at > event.started_at
    unseen = run.route not in OWN_ROUTES and (event.ran.hidden or went_on)
    if event.ran.reading.crash:
        _offer_crash(turn, run, event.ran.reading.crash, unseen or run.route == "save")
    failure = Failure(project_id=event.project, session_id=event.session, run_id=run.id, at=turn.now, unseen=unseen)
    FAILURE.create(turn, failure)


def _offer_crash(turn: Turn, run: Run, crash: Crash, unseen: bool) -> None:
    """Once for each crash. A sanitizer's report under an exit code of 0 is as good as unseen."""
    told = latest_moment(turn.db, run.session_id, Moment.trigger == CRASH.name, Moment.failure == run.signature)
    if told and (told.state != "dropped" or is_on_each_save(run)):
        return
    if run.exit == 0 and not hides_exit_code(run.command):
        sentence = "{command} exited with 0, but reported a fault{where}: {cause}"
    elif unseen:
        sentence = "{command} crashed while you looked elsewhere{where}: {cause}"
    elif crash.place and crash.depth >= _BURIED_FRAMES:
        sentence = "{command} crashed {depth} frames below your own code{where}: {cause}"
    else:
        return
    cause = phrasing.sentence(phrasing.clipped(crash.what, _CRASH_CHARS))
    offer_about(turn, run, CRASH, sentence, place=crash.place, cause=cause, depth=str(crash.depth))


def _offer_regression(turn: Turn, run: Run, baseline: Run) -> None:
    """A test passed before if the baseline ran to its end without listing it, and the test is not new."""
    lists_all = baseline.result == "green" or (baseline.complete and len(baseline.failing) == baseline.failed)
    checks = red_checks_like(turn.db, run.session_id, run.signature)
    broken = [
        check
        for check in checks
        if check.key not in baseline.failing and (check.kind == "test" or baseline.result == "green")
    ]
    if not (broken and lists_all):
        return
    lines = _lines_typed_since(turn, run, baseline.at)
    # A test's name is a word, or a title in quotes.
    typed = {"".join(found) for line in lines for found in re.findall(r"""(\w+)|"([^"]+)"|'([^']+)'""", line)}
    # A test whose name was typed since is taken to be new, unless the counts show that it must be one of those.
    older = [check for check in broken if check.name.partition("[")[0] not in typed]
    # A new test that passes makes up in the counts for an older one that broke. A failing case may be new itself.
    has_older_test = any("[" not in check.name for check in older)
    newly_passing = max(0, sum(map(begins_a_test, lines)) - len(broken) + len(older)) if has_older_test else 0
    counted = None not in (run.passed, run.failed, baseline.passed)
    only_new_tests = (
        counted
        and (run.passed or 0) - newly_passing >= (baseline.passed or 0)
        and (run.failed or 0) - (baseline.failed or 0) >= len(broken)
    )
    if not only_new_tests and (older or counted):
        offer_about(turn, run, REGRESSION, "{what} fails{where}; it passed on the save before.", older or broken)


def _lines_typed_since(turn: Turn, run: Run, since: datetime) -> list[str]:
    buffers = turn.live.projects[run.project_id].buffers
    return [
        line
        for touch in touches_of(turn.db, [run.session_id])
        for changed in touch.changed_lines()
        if touch.file in buffers and changed.timestamp >= since.timestamp()
        for line in buffers[touch.file].lines[changed.line - 1 : changed.line]
    ]


def _offer_repeat(turn: Turn, run: Run) -> None:
    this, same = Invocation(run.command, run.folder), []
    for earlier in recent_runs(turn.db, run.session_id):
        if earlier.id >= run.id or earlier.result == "stopped" or (earlier.author and earlier.result == "red"):
            continue
        there = Invocation(earlier.command, earlier.folder)
        if earlier.signature == run.signature:
            same.append(earlier)
        elif same_command(there, this) or (
            earlier.result == "green" and covers(there, this, next(iter(run.failing), None))
        ):
            break
    if len(same) + 1 >= _TIMES_RUNNING:
        offer_about(turn, run, REPEATED_ERROR, f"{{what}} fails the same way{{where}}: {len(same) + 1} times running.")
    elif same and (file := _attempted_fix(turn, run, same[0])):
        offer_about(
            turn, run, REPEATED_ERROR, "{what} still fails the same way{where}, after your edit to {file}.", file=file
        )


def _attempted_fix(turn: Turn, run: Run, before: Run) -> str | None:
    """Running it again by hand says that the edit was meant to help. Tests on save run after any edit."""
    for touch in touches_of(turn.db, [run.session_id]):
        is_related = is_named(touch.file, _files_named(run)) or (run.route != "save" and is_source(touch.file))
        if touch.edited_at and touch.edited_at >= before.at and is_related:
            return touch.file
    return None


def _files_named(run: Run) -> set[str]:
    in_ids = (file for test in run.failing for file in re.findall(r"[\w./-]+\.\w+", test)[:1])
    return {*(file for file, _, _ in run.problems), *in_ids}


@routes.on(events.Edited)
def read_edit(turn: Turn, event: events.Edited) -> None:
    session = live_session(turn.db, event.project)
    latest = red_checks(turn.db, session.id)[:1] if session and is_source(event.file) else []
    run = turn.db.get(Run, latest[0].run_id) if latest and latest[0].run_id else None
    if run is None or run.session_id != latest[0].session_id or turn.now - run.at > _RED_FOR:
        return
    named, key = _files_named(run), f"edit:{run.id}:{event.file}"
    if named and not is_named(event.file, named) and not was_offered(turn.db, run.session_id, key):
        sentence = "{what} is still red{where}, and that run does not name {file}."
        offer_about(turn, run, EDIT_WHILE_RED, sentence, file=event.file, key=key)


@routes.on(events.Started)
def withdraw_what_may_be_over(turn: Turn, event: events.Started) -> None:
    """Runs and saves went unseen while no daemon ran, so nothing is known to fail still."""
    for session in sessions_in(turn.db, *LIVE):
        for failure in FAILURE.current(turn.db, session.project_id):
            FAILURE.fire(turn, failure, "restart")
        for moment in pending_moments(turn.db, session.project_id):
            says_still = moment.trigger in (REPEATED_ERROR.name, EDIT_WHILE_RED.name, STALL.name)
            if says_still and turn.now - moment.offered_at > _QUICK_RESTART:
                turn.emit(Withdrawn(session.project_id, moment.id, "it may have passed while Pair was not running"))


@FAILURE.action
def offer_failed_command(failure: Failure, turn: Turn) -> None:
    run = turn.db.get_one(Run, failure.run_id)
    offer_about(turn, run, FAILED_COMMAND, "{command} failed while you looked elsewhere: {what}{where}.")


@FAILURE.action
def offer_stall(failure: Failure, turn: Turn) -> None:
    run = turn.db.get_one(Run, failure.run_id)
    offer_about(turn, run, STALL, "{what} still fails{where}, and nothing has moved for 90 s.")
