"""`/rerun`: running a failing command again, on the user's word, in the shell and the folder that it was typed in."""

import asyncio
import re
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from pair import events
from pair.engine.live import Client
from pair.engine.routes import Routes
from pair.engine.speech import announce, on_wire, root_of, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.runs.touched_tests import command_of
from pair.jobs.call import Call
from pair.jobs.command_output import read_as_event
from pair.models.database import Db
from pair.models.run import Check, Run, red_checks, shell_of
from pair.models.session import last_worked, live_session
from pair.privacy.stored_commands import why_altered
from pair.processes.command_line import shell
from pair.readers.one_shot import TestCommand
from pair.readers.scope import Invocation

_SECONDS = 900
_REPEATED_CHARS = 40
# A shell's exit codes for a program that it cannot find or start.
_NOT_STARTED = (126, 127)
_LACKS_A_MODULE = re.compile("No module named|Cannot find module|cannot load such file")

routes = Routes()


class RerunFailed(events.InProject):
    reason: str


async def run_again(
    project: int, root: Path, folder: str, command: str, typed_in: str, private: tuple[str, ...], editor: Client | None
) -> events.Ran:
    """In the editor's environment, since a chat in another terminal lacks the virtual environment that it has."""
    began = time.monotonic()
    code, output = await shell(command, root / folder, _SECONDS, editor.env if editor else None, typed_in)
    if code is None:
        raise PairError(f"`{command}` was stopped after {_SECONDS // 60} minutes.")
    if code in _NOT_STARTED:
        raise PairError(f"`{command}` did not start. Pair has Neovim's environment, without your shell's aliases.")
    seconds = time.monotonic() - began
    ran = await asyncio.to_thread(read_as_event, project, root, root / folder, command, code, output, "rerun", private)
    return replace(ran, seconds=seconds, shell=typed_in)


def _chosen(turn: Turn, project: int, argument: str) -> Check:
    session = live_session(turn.db, project) or last_worked(turn.db, project)
    red = red_checks(turn.db, session.id) if session else []
    if check := next((check for check in red if argument in ("", f"#{check.id}") and check.command), None):
        return check
    raise PairError("Say /rerun alone, for the latest command that fails." if red else "Nothing is red.")


def without_watcher(db: Db, check: Check) -> TestCommand | None:
    """If it failed under a watcher, which never ends, the command that runs its tests once."""
    run = db.get(Run, check.run_id) if check.run_id else None
    if run is None or run.route != "watch":
        return None
    if command := command_of(run):
        return command
    raise PairError(f"`{check.command}` keeps running, and Pair cannot make it run just once.")


@routes.command("rerun")
def rerun(turn: Turn, project: int, argument: str) -> None:
    """Run the command that fails again, in the shell and the folder that you typed it in."""
    check = _chosen(turn, project, argument)
    if once := without_watcher(turn.db, check):
        start_run(turn, project, Invocation(once.on([]), once.folder), once.shell)
        return
    typed_in = shell_of(turn.db, project, check.command)
    run = turn.db.get(Run, check.run_id) if check.run_id else None
    if typed_in is None and run and run.route in ("rerun", "save"):
        # Pair ran it on the user's word, by `/test` or on save.
        typed_in = run.shell or "sh"
    if typed_in is None and check.command not in turn.config.test_on_save.values():
        raise PairError(f"You never typed `{check.command}` here, so Pair does not run it.")
    if reason := why_altered(check.command):
        raise PairError(f"`{check.command}` {reason}")
    start_run(turn, project, Invocation(check.command, check.folder), "sh" if typed_in is None else typed_in)


def start_run(turn: Turn, project: int, line: Invocation, typed_in: str, why: str = "") -> None:
    """Say that it runs, and later how it went."""
    root, private = root_of(turn, project), turn.config.private
    work = partial(run_again, project, root, line.folder, line.command, typed_in, private, turn.live.editor(project))
    turn.emit(events.Work(project))
    announce(turn, project, f"{why}Running `{line.command}`{'' if line.folder == '.' else f' in {line.folder}'}.")
    turn.start(f"rerun:{project}", project, Call(work, on_failure=partial(RerunFailed, project)))


@routes.on(events.RunStored)
def tell_result(turn: Turn, event: events.RunStored) -> None:
    if event.ran.route == "rerun":
        run = turn.db.get_one(Run, event.run)
        # The command was shown whole when it started.
        name = run.command if len(run.command) <= _REPEATED_CHARS else run.tool or "The command"
        lines = [f"{'✓' if run.result == 'green' else '✗'} {name} ({run.outcome})"]
        lines += [f"{failure.name}: {failure.message}".rstrip(": ") for failure in event.ran.reading.failures[:3]]
        if _LACKS_A_MODULE.search(run.excerpt):
            lines.append("It ran in Neovim's environment, without what you have exported or activated only in a shell.")
        say(turn, event.project, "\n".join(lines), surface="both", place=on_wire(turn, event.project, run.place))


@routes.on(RerunFailed)
def tell_failure(turn: Turn, event: RerunFailed) -> None:
    say(turn, event.project, event.reason, "error", "both")


@routes.on(events.SessionEnding)
def stop(turn: Turn, event: events.SessionEnding) -> None:
    turn.cancel(f"rerun:{event.project}")
