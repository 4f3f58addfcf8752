"""The `run` and `search` tools."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from pydantic import BaseModel, Field

from pair.errors import PairError
from pair.privacy.cleaning import cleaned
from pair.privacy.masking import mask
from pair.privacy.quoting import shows_private
from pair.processes.command_line import argv_of
from pair.readers.read import read_run
from pair.readers.scope import Invocation
from pair.tools.allowed_commands import Listed
from pair.tools.git_reads import Git
from pair.tools.masked_commands import look
from pair.tools.paths import inside, is_closed
from pair.tools.policy import KnownTest, Unlisted, decide
from pair.tools.programs import Output, output_of
from pair.tools.tool import Tool
from pair.workspace.files import Files

COMMANDS = 4
RUN_SECONDS = 180
_HEAD_CHARS, _TAIL_CHARS = 2_000, 10_000


class Overseer(Protocol):
    """What the `run` tool needs from the user's side: their files, their test commands and their consent."""

    async def files(self) -> Files: ...

    async def user_tests(self) -> Sequence[Invocation]:
        """The test commands that the user has run in this project."""

    async def approves(self, command: str) -> bool: ...

    def note_run(self, command: str, folder: str) -> None:
        """Hears of each command: a listed one once it has run, and any other before it starts."""


class Run(BaseModel):
    command: str


class Search(BaseModel):
    pattern: str = Field(min_length=1, max_length=300)
    path: str = "."


def run_tool(overseer: Overseer) -> Tool[Run]:
    async def run(call: Run) -> str:
        command, files = call.command.strip(), await overseer.files()
        tests, aliases = await overseer.user_tests(), (await Git.of(files)).aliases
        match await asyncio.to_thread(decide, command, files, tests, aliases):
            case Listed() as listed:
                output = await look(files, listed)
                overseer.note_run(command, ".")
                return f"exit {output.code}\n{output.text}"
            case KnownTest(words, folder):
                # `env` takes the variables that stood before the program.
                argv = ["/usr/bin/env", "--", *words]
            case Unlisted():
                if not await overseer.approves(command):
                    return "The user did not allow this command, and it did not run. Do not try it another way."
                argv, folder = argv_of(command), "."
        overseer.note_run(command, folder)
        output = await output_of(argv, files.root / folder, RUN_SECONDS)
        return await asyncio.to_thread(_reported, command, output, files, folder)

    description = (
        "Run one `command` in the project. The user's own test commands and plain ls, cat, grep, find and "
        "git status, diff, log, show or blame go ahead. Anything else, pipes and globs too, needs the user's yes."
    )
    return Tool("run", description, Run, run, most_calls=COMMANDS)


def _reported(command: str, output: Output, files: Files, folder: str) -> str:
    """A command's outcome for the model. The result comes first, since a small window cuts off the end."""
    reading = read_run(command, output.code, output.text, files.root / folder, files.root, mask)
    counts = [f"{count} {word}" for count, word in ((reading.failed, "failed"), (reading.passed, "passed")) if count]
    result = ", ".join([f"exit {output.code}", *counts])
    points_at_one = any(is_closed(files, place.file) for place in reading.places)
    if points_at_one or shows_private(output.text, files.root, files.root / folder, files.private):
        return f"{result}\n[the output is left out, since it may quote a private file]"
    text = cleaned(output.text)
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n[... output left out ...]\n{text[-_TAIL_CHARS:]}"
    failures = [f"failed: {failure.id} {failure.message}" for failure in reading.failures[:5]]
    return "\n".join([result, *failures, text])


def search_tool(
    files: Callable[[], Awaitable[Files]], on_search: Callable[[str, str], None] | None = None
) -> Tool[Search]:
    """The `search` tool. `on_search` is told the pattern and the path of each search."""

    async def run(call: Search) -> str:
        now = await files()
        path = inside(now, call.path or ".")
        if not call.pattern.isprintable():
            raise PairError("a pattern is one line of printable characters.")
        flags = "-nHEi" if call.pattern.islower() or call.pattern.startswith("(?i)") else "-nHE"
        # Models write Perl's `\d`, `(?i)` and `(?:`, which grep would take for other text and so find nothing.
        pattern = re.sub(r"(?<!\\)\(\?:", "(", call.pattern.removeprefix("(?i)")).replace("\\d", "[0-9]")
        output = await look(now, Listed("grep", ((flags,), ("-m20",), ("-e", pattern)), (path,)))
        if on_search:
            on_search(call.pattern, path)
        return output.text or "No match."

    return Tool("search", "Find the lines that match the regular expression `pattern`, under `path`.", Search, run)
