"""The `pair` racer: Pair's own tool loop, as a program. It has file tools for its worktree and no shell.

It is started like any racer, with the brief on standard input, and finds its `Entry` in the variable PAIR_RACER.
"""

import asyncio
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pair.errors import PairError
from pair.features.races.environment import secrets_in
from pair.features.races.protected import tests_among
from pair.features.races.racers import ENTRY_VARIABLE, Entry
from pair.features.races.site import checked_from
from pair.git.runner import listed_files
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError
from pair.llm.prompt import Part, Prompt
from pair.privacy.cleaning import cleaned
from pair.privacy.masking import MASK
from pair.processes.command_line import shell
from pair.tools.commands import search_tool
from pair.tools.loop import Limits, converse
from pair.tools.paths import inside, is_closed
from pair.tools.reading import read_tool
from pair.tools.replacements import Replacement, change_of
from pair.tools.tool import Tool, Workbench
from pair.workspace import writing
from pair.workspace.change import Change
from pair.workspace.files import Files, split

_TRIES = 3
_TOOL_ROUNDS = 30
_REPLY_TOKENS = 4000
_LISTED_FILES = 200
_SHOWN_FILES = 4
_SHOWN_LINES = 200
_OUTPUT_CHARS = 1500
_SYSTEM = (
    "You are a programmer. Meet the goal by changing the project's files with the `write` and `replace` tools: "
    "nothing else that you say changes them. A `path` is relative, exactly as the project's files are listed. "
    "Change as little as will do. Then say in one sentence what you changed."
)


class Write(BaseModel):
    path: str
    text: str


class _Bench:
    """The worktree, as the model may use it."""

    def __init__(self, entry: Entry, existing: list[str]) -> None:
        self.files = Files(Path.cwd(), entry.private, {})
        self.writes = 0
        self._protected = replace(entry.protection, tests=tests_among(existing))

    def tools(self) -> list[Tool[Any]]:
        bench = Workbench(self.files)
        return [
            read_tool(bench),
            Tool("write", "Make `text` the whole content of the file `path`.", Write, self._write),
            Tool("replace", "In the file `path`, replace the exact text `old` with `new`.", Replacement, self._replace),
            search_tool(bench),
        ]

    async def parts(self, brief: str) -> tuple[Part, ...]:
        """The files that the brief names come along, since a small model seldom thinks to read them."""
        listed = await listed_files(self.files.root, "ls-files", "--cached", "--others", "--exclude-standard")
        listed = [file for file in listed if not is_closed(self.files, file) and "__pycache__" not in file]
        named = sorted((file for file in listed if file in brief), key=self._protected.covers)[:_SHOWN_FILES]
        texts = {file: lines for file in named if (lines := self.files.lines(file)) and len(lines) <= _SHOWN_LINES}
        return (
            Part("The project's files", "\n".join(listed[:_LISTED_FILES]), 3),
            *(Part(f"The file {file}", "\n".join(lines), 2) for file, lines in texts.items()),
        )

    async def _write(self, call: Write) -> str:
        file = inside(self.files, call.path)
        return self._make(Change(file, 1, self.files.lines(file) or [""], split(call.text)))

    async def _replace(self, call: Replacement) -> str:
        return self._make(change_of(self.files, call))

    def _make(self, change: Change) -> str:
        """The model has read the file masked and clipped, so what it was not shown is put back."""
        file, lines = change.file, self.files.unmasked(change.file)
        if self._protected.covers(file):
            raise PairError(f"{file} is protected.")
        write = writing.create if lines is None else writing.overwrite
        write(self.files.root / file, change.restored(lines or [""]).applied_to(lines or [""]))
        self.writes += 1
        print(f"Wrote {file}.", flush=True)
        return f"{file} is written."


async def attempt(entry: Entry, brief: str) -> None:
    """It tries again, with the check's output, for as long as the check fails."""
    bench = _Bench(entry, await listed_files(Path.cwd(), "ls-files"))
    client, seconds = ModelClient(), entry.seconds
    bounds = Limits(_TOOL_ROUNDS, seconds, _REPLY_TOKENS)
    setback: tuple[Part, ...] = ()
    try:
        for _ in range(_TRIES):
            before, prompt = bench.writes, Prompt(_SYSTEM, brief, (*await bench.parts(brief), *setback))
            faults: list[str] = []
            try:
                outcome = await converse(client, entry.model, prompt, bench.tools(), bounds, on_refusal=faults.append)
                print(*faults, outcome.text, sep="\n", flush=True)
            except BadReplyError as error:
                print(*faults, error, sep="\n", flush=True)
            if bench.writes == before:
                setback = (Part("Your last try", "\n".join([*faults[-1:], "No file changed. Call `write`."]), 0),)
                continue
            ran = await shell(entry.check, bench.files.root, seconds, entry.python_variables)
            if ran.code == 0:
                return
            output = cleaned(ran.output)
            for secret in secrets_in(os.environ):
                output = output.replace(secret, MASK)
            said = checked_from(entry.check, ran.code, output, bench.files.root, entry.private).output[-_OUTPUT_CHARS:]
            setback = (Part("The check after your last try", f"It still fails.\n{said}", 0),)
    finally:
        await client.close()


def main() -> None:
    try:
        asyncio.run(attempt(Entry.model_validate_json(os.environ.pop(ENTRY_VARIABLE)), sys.stdin.read()))
    except PairError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
