"""`testOnSave`: one run at a time, and the newest save wins."""

from dataclasses import dataclass
from pathlib import Path

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.features.runs.jobs import RunOnSave, SaveRunFailed

routes = Routes()


@dataclass
class _LastFault:
    """Why the tests on save last could not run."""

    reason: str = ""


@routes.on(events.Saved)
def run_tests(turn: Turn, event: events.Saved) -> None:
    """The deepest configured folder that holds the file decides. One above the project does not count."""
    root = turn.live.projects[event.project].root
    folders = [
        Path(folder)
        for folder in turn.config.test_on_save
        if Path(folder).is_relative_to(root) and (root / event.file).is_relative_to(folder)
    ]
    if folders:
        folder = max(folders, key=lambda folder: len(folder.parts))
        job = RunOnSave(event.project, root, folder, turn.config.test_on_save[str(folder)], turn.config.private)
        turn.start(f"on-save:{event.project}", event.project, job)


@routes.on(SaveRunFailed)
def report(turn: Turn, event: SaveRunFailed) -> None:
    """Once, not at every save."""
    state = turn.live.projects.get(event.project)
    if state and (last := state.feature_state.get(_LastFault)).reason != event.reason:
        last.reason = event.reason
        say(turn, event.project, event.reason, "error", "both")


@routes.on(events.SessionEnding)
def stop(turn: Turn, event: events.SessionEnding) -> None:
    turn.cancel(f"on-save:{event.project}")
