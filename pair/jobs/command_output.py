"""Turning a finished command into a `Ran` event: its output read, and its secrets masked."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from pair import limits
from pair.events import Ran
from pair.privacy.cleaning import cleaned, mask_for_output
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.quoting import may_quote_private
from pair.processes.child import in_child_if
from pair.readers.read import read_run

# One regular expression over this many characters holds the interpreter's lock for about a millisecond.
_LONG_OUTPUT = 32 * 1024


def read_as_event(
    project: int,
    root: Path,
    cwd: Path,
    command: str,
    code: int,
    output: str | bytes | None,
    route: str,
    private: tuple[str, ...],
) -> Ran:
    """It reads the disk and may take a moment, so call it in a thread."""
    read = partial(_read, project, root, cwd, command, code, output, route, private)
    return in_child_if(len(output or "") > _LONG_OUTPUT, read)


def _read(
    project: int,
    root: Path,
    cwd: Path,
    command: str,
    code: int,
    output: str | bytes | None,
    route: str,
    private: tuple[str, ...],
) -> Ran:
    mask, command = mask_for_output(command), cleaned(command).strip()[: limits.COMMAND_CHARS]
    reading = read_run(command, code, output, cwd, root, mask)
    text = output.decode(errors="replace") if isinstance(output, bytes) else output
    private = patterns_in(root, private)
    places = (*reading.places, *(warning.place for warning in reading.warnings))
    if text and may_quote_private(command, text, (place.file for place in places), root, cwd, private):
        # Output that may quote a private file is judged, but none of its text is kept.
        failures = tuple(replace(failure, message="") for failure in reading.failures)
        problems = tuple(replace(problem, message="") for problem in reading.problems)
        reading = replace(reading, excerpt="", complaint="", failures=failures, problems=problems, measures=())
        reading = replace(reading, warnings=(), crash=reading.crash and replace(reading.crash, what="a crash"))
    folder = plain(str(cwd.relative_to(root))) if cwd.is_relative_to(root) else "."
    return Ran(project, command, folder, code, reading, route, has_output=output is not None)
