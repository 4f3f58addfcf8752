"""Keeping the code as a session found it and as the tests last saw it, and noticing when a green has gone stale."""

from functools import partial
from typing import get_args

from pair import events
from pair.engine.contract.status import Status
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.changes.jobs import SnapshotTaken, StalenessChecked, check_staleness, take_snapshot
from pair.features.changes.unsaved_edits import files_on_disk, with_unsaved_edits
from pair.features.changes.versions import UNKNOWN
from pair.features.editor.actions import files_of
from pair.jobs.call import Call
from pair.models.changes import Code, Fix, Purpose, Snapshot, snapshot_of
from pair.models.code_change import CodeChange
from pair.models.run import Run, checks_of, red_checks
from pair.models.session import Session, last_worked, live_session
from pair.models.work import touches_of
from pair.readers.programs import is_trivial
from pair.workspace.files import Files

_NOT_TAKEN_YET = Code(heads={}, dirty={})
_CHANGES_IN_A_FIX = 20

routes = Routes()


class RunSnapshotted(events.InSession):
    """The code that a test run or a red command saw, with the states to compare it with."""

    run: int
    before: Code | None
    after: Code
    # The tests (by key) and commands (by name) that it turned green, the code that they failed on, and what changed.
    mended: tuple[str, ...]
    red: Code | None
    since_red: list[CodeChange]


def _take(turn: Turn, files: Files, blank: SnapshotTaken, red: Code | None = None) -> None:
    earlier = snapshot_of(turn.db, blank.project, "tested") or snapshot_of(turn.db, blank.project, "start")
    job = Call(partial(take_snapshot, files, blank, earlier.code if earlier else None, red), lane="session")
    turn.start(f"snapshot:{blank.session}:{blank.run}", blank.project, job)


@routes.on(events.SessionStarted)
def keep_start(turn: Turn, event: events.SessionStarted) -> None:
    """A session that takes over from another shares its starting point."""
    if turn.db.get_one(Session, event.session).continues_id is None:
        before = last_worked(turn.db, event.project)
        files = with_unsaved_edits(turn, event.project, [before.id] if before else [])
        _take(turn, files, SnapshotTaken(event.project, event.session, ("start",), _NOT_TAKEN_YET))


@routes.on(events.RunStored)
def keep_tested(turn: Turn, event: events.RunStored) -> None:
    run, red = turn.db.get_one(Run, event.run), snapshot_of(turn.db, event.project, "red")
    checks = checks_of(turn.db, event.session)
    mended = [check for check in checks if check.result == "green" and check.result_at == turn.now]
    purposes: list[Purpose] = []
    if run.kind == "tests" and run.result != "stopped":
        purposes.append("tested")
    red_runs = {check.run_id for check in checks if check.result == "red"}
    # There is one such snapshot, and a script that is run to look into a failure must not take it from that failure.
    if run.id in red_runs and (run.kind != "other" or not (red and red.run_id in red_runs)):
        purposes.append("red")
    keys = tuple(one.key if one.kind == "test" else one.name for one in mended if red and one.run_id == red.run_id)
    if purposes or keys:
        on_disk = files_on_disk(turn, event.project)
        blank = SnapshotTaken(
            event.project, event.session, tuple(purposes), _NOT_TAKEN_YET, run.id, event.started_at, keys
        )
        _take(turn, on_disk, blank, red.code if red and keys else None)
    if "tested" not in purposes and not is_trivial(run.command):
        _check(turn, event.project, None)


@routes.on(SnapshotTaken)
def store(turn: Turn, event: SnapshotTaken) -> None:
    session, run = turn.db.get(Session, event.session), turn.db.get(Run, event.run) if event.run else None
    if session is None or (event.run and run is None):
        return
    # Nobody knows what a file held at that moment if it was saved during the run, or before the snapshot was taken.
    touches, since = touches_of(turn.db, [session.id]), event.run_began
    unsure = {touch.file: UNKNOWN for touch in touches if touch.saved_at and (since is None or touch.saved_at > since)}
    code = event.code.model_copy(update={"dirty": event.code.dirty | unsure})
    if run:
        kept = [one for purpose in get_args(Purpose) if (one := snapshot_of(turn.db, event.project, purpose))]
        before = max(kept, key=lambda one: (one.session_id, one.run_id or 0)).code if kept else None
        turn.emit(
            RunSnapshotted(event.project, session.id, run.id, before, code, event.mended, event.red, event.since_red)
        )
    for purpose in event.purposes:
        if old := snapshot_of(turn.db, event.project, purpose):
            if (old.session_id, old.run_id or 0) >= (session.id, event.run or 0):
                continue
            turn.db.delete(old)
        stale = [*unsure, *(touch.file for touch in touches if touch.unsaved)]
        turn.db.add(
            Snapshot(
                project_id=event.project,
                session_id=session.id,
                purpose=purpose,
                code=code,
                run_id=event.run,
                stale=stale,
            )
        )
    for key in event.mended:
        turn.db.add(
            Fix(project_id=event.project, session_id=session.id, key=key, changes=event.since_red[:_CHANGES_IN_A_FIX])
        )
    turn.emit_last(events.Changed(event.project))


@routes.on(events.BufferChanged, events.Saved)
def check_file(turn: Turn, event: events.BufferChanged | events.Saved) -> None:
    """Once the green is stale, only saves of the file that made it so are looked at, in case it was changed back."""
    tested = snapshot_of(turn.db, event.project, "tested")
    if tested and (not tested.stale or (event.file == tested.stale[0] and isinstance(event, events.Saved))):
        _check(turn, event.project, event.file)


@routes.on(events.RepositoryMoved, events.FileWritten)
def check_all(turn: Turn, event: events.InProject) -> None:
    _check(turn, event.project, None)


def _check(turn: Turn, project: int, path: str | None) -> None:
    tested, session = snapshot_of(turn.db, project, "tested"), live_session(turn.db, project)
    if tested and session and tested.session_id == session.id and not red_checks(turn.db, session.id):
        files = files_of(turn, project) if path else with_unsaved_edits(turn, project, [session.id])
        job = Call(partial(check_staleness, project, files, tested.id, tested.code, path))
        turn.start(f"stale:{project}:{path}", project, job)


@routes.on(StalenessChecked)
def note_staleness(turn: Turn, event: StalenessChecked) -> None:
    tested = snapshot_of(turn.db, event.project, "tested")
    if tested and tested.id == event.snapshot:
        if event.checked in tested.stale and not event.stale:
            # It has been changed back, but edits to other files have gone unchecked since.
            _check(turn, event.project, None)
            return
        others = [path for path in tested.stale if event.checked not in (None, path)]
        if bool(tested.stale) != bool(others or event.stale):
            turn.emit_last(events.Changed(event.project))
        tested.stale = [*others, *event.stale]


def status(turn: Turn, project: int, status: Status) -> None:
    tested, session = snapshot_of(turn.db, project, "tested"), live_session(turn.db, project)
    if status.tests == "green" and tested and session and tested.session_id == session.id and tested.stale:
        status.tests = "stale"
