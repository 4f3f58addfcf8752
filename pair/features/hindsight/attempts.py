"""What was tried: a change that was run red and then undone is kept for recall."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.changes.snapshots import RunSnapshotted
from pair.features.changes.unsaved_edits import files_on_disk
from pair.features.changes.versions import versions_in
from pair.features.hindsight.patches import Text, diff_lines, names_of, patches_between, texts_now
from pair.git import objects
from pair.jobs.call import Call
from pair.models.changes import Code, snapshot_of
from pair.models.hindsight import Patch, Trial, trials_of
from pair.models.knowledge import family_of
from pair.models.run import Run, recent_runs, red_checks
from pair.models.session import Session, goal_of, live_session
from pair.phrasing import clipped, listed
from pair.search.store import Draft, add_lines, session_key
from pair.workspace.files import Files

_STANDING = 30
_DIFF_LINES = 14
_MESSAGE_CHARS = 120

routes = Routes()


class Tried(events.InSession):
    run: int
    outcome: str
    was_red: bool
    patches: list[Patch]


class LookedAt(events.InProject):
    # For each trial that was looked at, its patches that have been undone.
    undone: dict[int, list[Patch]]


class _Standing(NamedTuple):
    trial: int
    was_red: bool
    patches: list[Patch]


def read_trial(files: Files, start: Code, before: Code, after: Code, blank: Tried) -> Tried | None:
    """What a pull or a checkout brought is nobody's attempt, nor is going back to how the session began."""
    patches = patches_between(files, before, after, list(after.dirty))
    at_start = {
        path: Text(one.text or "") for path, one in versions_in(files, start, {p.file for p in patches}).items()
    }
    patches = [patch for patch in patches if not at_start[patch.file].is_as_after(patch)]
    return replace(blank, patches=patches) if patches else None


def find_undone(project: int, files: Files, trials: list[_Standing]) -> LookedAt | None:
    """A try at mending also ends when something else takes its place. Any other change must be put back as it was."""
    if objects.operation_under_way(files.root):
        return None
    texts = texts_now(files, (patch for trial in trials for patch in trial.patches))

    def is_undone(patch: Patch, was_red: bool) -> bool:
        text = texts.get(patch.file)
        return text is not None and (text.is_as_before(patch) or (was_red and text.lacks_all_of(patch)))

    return LookedAt(project, {one.trial: [p for p in one.patches if is_undone(p, one.was_red)] for one in trials})


@routes.on(RunSnapshotted)
def read_red_run(turn: Turn, event: RunSnapshotted) -> None:
    checks = [check for check in red_checks(turn.db, event.session) if check.run_id == event.run]
    start = snapshot_of(turn.db, event.project, "start")
    if not (checks and start and event.before):
        return
    run = turn.db.get_one(Run, event.run)
    earlier = (one for one in recent_runs(turn.db, event.session) if one.id < run.id and one.kind == run.kind)
    last = next((one for one in earlier if one.result != "stopped"), None)
    was_red = last is not None and (last.failing == run.failing if run.failing else last.signature == run.signature)
    what = listed([check.name if check.kind == "test" else f"`{check.name}`" for check in checks])
    why = f": {clipped(checks[0].message, _MESSAGE_CHARS)}" if checks[0].message else ""
    blank = Tried(event.project, event.session, run.id, f"{what} {'still ' * was_red}failed{why}", was_red, [])
    read = partial(read_trial, files_on_disk(turn, event.project), start.code, event.before, event.after, blank)
    turn.start(f"trial:{run.id}", event.project, Call(read, "session"))


@routes.on(Tried)
def keep_trial(turn: Turn, event: Tried) -> None:
    if run := turn.db.get(Run, event.run):
        for old in trials_of(turn.db, event.project)[: 1 - _STANDING]:
            turn.db.delete(old)
        turn.db.add(
            Trial(
                project_id=event.project,
                session_id=event.session,
                at=run.at,
                branch=turn.db.get_one(Session, event.session).branch,
                outcome=event.outcome,
                was_red=event.was_red,
                patches=event.patches,
            )
        )


@routes.on(events.Saved, events.RunStored, events.SessionEnding, events.Greeting)
def look(turn: Turn, event: events.Saved | events.InSession) -> None:
    if not (trials := trials_of(turn.db, event.project)):
        return
    if isinstance(event, events.Saved):
        session = live_session(turn.db, event.project)
        trials = [trial for trial in trials if any(patch.file == event.file for patch in trial.patches)]
    else:
        session = turn.db.get(Session, event.session)
    if here := [
        _Standing(one.id, one.was_red, one.patches) for one in trials if session and one.branch == session.branch
    ]:
        find = partial(find_undone, event.project, files_on_disk(turn, event.project), here)
        turn.start(f"undone:{event.project}:{turn.now.timestamp()}", event.project, Call(find, "session"))


@routes.on(LookedAt)
def keep_attempts(turn: Turn, event: LookedAt) -> None:
    """A change that still stands when all is green was no failed attempt, whatever becomes of it later."""
    session = live_session(turn.db, event.project)
    is_green = session is not None and not red_checks(turn.db, session.id)
    for trial in [trial for trial in trials_of(turn.db, event.project) if trial.id in event.undone]:
        is_here = session is None or session.branch == trial.branch
        if is_here and (undone := [patch for patch in trial.patches if patch in event.undone[trial.id]]):
            _remember(turn, trial, undone)
            trial.patches = [patch for patch in trial.patches if patch not in undone]
        if is_here and (is_green or not trial.patches):
            turn.db.delete(trial)


def _remember(turn: Turn, trial: Trial, undone: Sequence[Patch]) -> None:
    family = family_of(turn.db, trial.project_id)
    key, diff = session_key(turn.db, family, trial.session_id), list(diff_lines(undone))
    heading = f"Tried a change to {listed(names_of(undone))}, and took it out. With it, {trial.outcome}"
    attempt = Draft(
        id=f"{key}:x{trial.id}.{len(trial.patches)}",
        kind="attempt",
        session=key,
        at=trial.at,
        text="\n".join([heading, *diff[:_DIFF_LINES], *(["…"] if diff[_DIFF_LINES:] else [])]),
        goal=goal_of(turn.db, turn.db.get_one(Session, trial.session_id)).text,
    )
    add_lines(turn.db, family, [attempt])
    turn.emit_last(events.EntriesAdded(trial.project_id))
