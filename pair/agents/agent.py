"""What each agent's file gives Pair: where its settings are, and what its hook's payloads mean."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

Payload = dict[str, Any]
# `start` and `prompt` are the agent's session and the user's request. `before` and `after` enclose a tool's call.
Stage = Literal["start", "prompt", "before", "after", "stop"]
# The exit code that a shell gives a command which the user stopped.
INTERRUPTED = 130
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*['"\\]?(\w+)['"]?[^\n]*\n""")


class Edit(NamedTuple):
    """A file that a tool changes, with whatever the payload tells of its text before."""

    file: str
    # The whole text, which is empty for a new file.
    original: str | None = None
    # Each is an old text and the new one that took its place.
    replaced: Sequence[tuple[str, str]] = ()


class Call(NamedTuple):
    """A tool's call, which runs a command or edits files."""

    command: str = ""
    # From the payload's `cwd`.
    folder: str = "."
    exit: int | None = None
    # None unless the command has ended.
    output: str | None = None
    seconds: float | None = None
    edits: Sequence[Edit] = ()


class Agent(NamedTuple):
    name: str
    title: str
    # By the `hook_event_name` of a payload.
    stages: Mapping[str, Stage]
    # The tools that run commands or edit files, each with the reader of its payloads.
    tools: Mapping[str, Callable[[Payload], Call]]
    # The user-level files that name its hooks and its MCP servers.
    hooks_file: Callable[[], Path]
    servers_file: Callable[[], Path] | None = None
    # How many of the units of its hooks' `timeout` make a second.
    timeout_unit: int = 1
    # What the user has to do before a new hook runs.
    after_setup: str = "It works from the agent's next start."


def may_write(command: str) -> bool:
    """Whether a shell command has a here-document, a redirection to a file, `tee`, `rm`, `sed -i` or `perl -i`."""
    in_place = r"\b(?:sed|perl)\b[^|;\n]{0,200}\s(?:-[a-zA-Z]*i|--in-place)"
    return bool(re.search(rf"<<|(?<![\d&=-])>(?!&|\s*/dev/)|\b(?:tee|rm)\b|{in_place}", command))


def without_documents(command: str) -> str:
    """A here-document is the text of a file, which may be a private one, and no part of what was run."""
    kept = ""
    while found := _HERE_DOCUMENT.search(command):
        end = re.compile(rf"^\t*{found[1]}$\n?", re.MULTILINE).search(command, found.end())
        kept, command = kept + command[: found.end()], command[end.end() :] if end else ""
    return kept + command


def folder_from(variable: str, in_home: str) -> Path:
    """The folder that an environment variable names, or else one in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / in_home).absolute()


def end_of(file: str, size: int) -> str:
    """The last `size` bytes of a regular file. Empty if there is none."""
    if not Path(file).is_file():
        return ""
    with Path(file).open("rb") as stream:
        stream.seek(max(0, Path(file).stat().st_size - size))
        return stream.read(size).decode(errors="replace")
