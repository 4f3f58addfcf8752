"""`testOnSave`: one run at a time, and the newest save wins."""

from dataclasses import dataclass
from pathlib import Path

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import root_of, say
from pair.engine.turn import Turn
from pair.features.runs.jobs import RunOnSave, SaveRunFailed
from pair.features.runs.touched_tests import command_of, saved_files
from pair.models.setting import settings_of
from pair.readers.one_shot import TestCommand
from pair.workspace.file_names import is_source

routes = Routes()


@dataclass
class _LastFault:
    """Why the tests on save last could not run."""

    reason: str = ""


def configured_folders(turn: Turn, project: int) -> list[Path]:
    """Those of `testOnSave` that are in the project. One above it does not count."""
    root = root_of(turn, project)
    return [Path(folder) for folder in turn.config.test_on_save if Path(folder).is_relative_to(root)]


def _command_for(turn: Turn, project: int, file: str) -> TestCommand | None:
    """The deepest configured folder that holds the file decides, and failing that `/test on-save`."""
    root = root_of(turn, project)
    if folders := [folder for folder in configured_folders(turn, project) if (root / file).is_relative_to(folder)]:
        folder = max(folders, key=lambda folder: len(folder.parts))
        return TestCommand(turn.config.test_on_save[str(folder)], str(folder.relative_to(root)), "sh")
    run = settings_of(turn.db, project).on_save_run(turn.db)
    command = command_of(run) if run else None
    return command if command and is_source(file) and Path(file).is_relative_to(command.folder) else None


@routes.on(events.Saved)
def run_tests(turn: Turn, event: events.Saved) -> None:
    if command := _command_for(turn, event.project, event.file):
        touched = [event.file, *saved_files(turn.db, event.project)]
        job = RunOnSave(event.project, root_of(turn, event.project), command, turn.config.private, touched)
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
