"""The `run` and `search` tools."""

import asyncio
import re
from typing import Protocol

from pydantic import BaseModel, Field

from pair.errors import PairError
from pair.phrasing import first_few
from pair.processes.command_line import argv_of
from pair.readers.scope import Invocation
from pair.repository import repository_of
from pair.tools.allowed_commands import Listed
from pair.tools.git_reads import Git
from pair.tools.masked_commands import look
from pair.tools.paths import inside
from pair.tools.policy import KnownTest, decide, runs_tests
from pair.tools.programs import output_of
from pair.tools.run_reports import report_of
from pair.tools.tool import Tool, Workbench
from pair.tools.trying import RUN_SECONDS, UserTests, run_in_copy
from pair.workspace.files import Files
from pair.workspace.scratch_copy import unsaved

COMMANDS = 4
_NOT_ALLOWED = "The user did not allow this command, and it did not run. Do not try it another way."
_IN_A_COPY = "[It ran in a scratch copy, which has no private or ignored files.]"


class Overseer(Protocol):
    """What the `run` tool needs from the user's side: their files, their test commands and their consent."""

    async def files(self) -> Files: ...

    async def user_tests(self) -> UserTests: ...

    async def approves(self, command: str) -> bool: ...

    async def approves_on_edits(self, command: str) -> bool:
        """Whether a test command may run the model's edits. True when there are none since the user's last yes."""

    def note_run(self, command: str, folder: str) -> None:
        """Hears of each command: a listed one once it has run, and any other before it starts."""


class Run(BaseModel):
    command: str


class Search(BaseModel):
    pattern: str = Field(min_length=1, max_length=300)
    path: str = "."


def run_tool(overseer: Overseer, most_calls: int = COMMANDS) -> Tool[Run]:
    async def run(call: Run) -> str:
        command, files = call.command.strip(), await overseer.files()
        tests, aliases = await overseer.user_tests(), (await Git.of(files)).aliases
        match await asyncio.to_thread(decide, command, files, tests.commands, aliases):
            case Listed() as listed:
                output = await look(files, listed)
                overseer.note_run(command, ".")
                return f"exit {output.code}\n{output.text}"
            case KnownTest(folder):
                if tests.tries_changes is not True and not await overseer.approves_on_edits(command):
                    return _NOT_ALLOWED
                is_test = True
            case None:
                if not await overseer.approves(command):
                    return _NOT_ALLOWED
                is_test, folder, files = runs_tests(command), ".", await overseer.files()
        invocation, note = Invocation(command, folder), ""
        if is_test and repository_of(files.root):
            overseer.note_run(command, folder)
            output = await run_in_copy(files, invocation, tests.setup)
            note = _IN_A_COPY if output.code else ""
        else:
            if missed := first_few(list(await asyncio.to_thread(unsaved, files))):
                if is_test:
                    raise PairError(f"not tried: {missed} is unsaved, and with no git repository Pair makes no copy.")
                note = f"[It ran on the disk, without the unsaved changes to {missed}.]"
            overseer.note_run(command, folder)
            output = await output_of(argv_of(command), files.root / folder, RUN_SECONDS)
        return (await asyncio.to_thread(report_of, invocation, output, files, note)).text

    description = (
        "Run one `command` in the project. The user's own test commands and plain ls, cat, grep, find and "
        "git status, diff, log, show or blame go ahead. Anything else, pipes and globs too, needs the user's yes. "
        "Tests see unsaved edits."
    )
    return Tool("run", description, Run, run, most_calls)


def search_tool(bench: Workbench) -> Tool[Search]:
    async def run(call: Search) -> str:
        now = await bench.files()
        path = inside(now, call.path or ".")
        if not call.pattern.isprintable():
            raise PairError("a pattern is one line of printable characters.")
        flags = "-nHEi" if call.pattern.islower() or call.pattern.startswith("(?i)") else "-nHE"
        # Models write Perl's `\d`, `(?i)` and `(?:`, which grep would take for other text and so find nothing.
        pattern = re.sub(r"(?<!\\)\(\?:", "(", call.pattern.removeprefix("(?i)")).replace("\\d", "[0-9]")
        output = await look(now, Listed("grep", ((flags,), ("-m20",), ("-e", pattern)), (path,)))
        bench.note_search(call.pattern, path)
        return output.text or "No match."

    return Tool("search", "Find the lines that match the regular expression `pattern`, under `path`.", Search, run)
