"""The `read` tool: a stretch of a file as the user sees it, with line numbers."""

import asyncio

from pydantic import BaseModel, Field

from pair.errors import PairError
from pair.llm.prompt import Prompt
from pair.place import Place
from pair.tools.paths import inside, is_closed, named
from pair.tools.tool import Tool, Workbench
from pair.workspace.files import Files

_LINES = 200


class Read(BaseModel):
    path: str
    line: int = Field(default=1, ge=0)


def read_tool(bench: Workbench) -> Tool[Read]:
    async def run(call: Read) -> str:
        now = await bench.files()
        file = inside(now, call.path)
        if (now.root / file).is_dir():
            return await asyncio.to_thread(listing, now, file)
        lines, first = await lines_of(now, file), max(call.line, 1)
        if first > len(lines):
            raise PairError(f"{file} ends at line {len(lines)}.")
        bench.note_read(Place(file, first))
        last = min(first + _LINES - 1, len(lines))
        numbered = (f"{number} {lines[number - 1]}" for number in range(first, last + 1))
        return "\n".join([f"{file}, lines {first}-{last} of {len(lines)}:", *numbered])

    async def due(prompt: Prompt) -> dict[str, list[str]]:
        """The files that the request names and the model has not seen. A small model would make up what is in them."""
        now, shown = await bench.files(), "\n".join(part.render() for part in prompt.parts)
        names = await asyncio.to_thread(named, now, prompt.request)
        unseen = [name for name in names if name not in shown and (now.root / name).is_file()]
        return {"path": unseen} if unseen else {}

    description = (
        f"Read a file or list a folder. `path` is relative, as the user writes it. `line` is the first of {_LINES}."
    )
    return Tool("read", description, Read, run, choices=bench.path_choices, due=due)


async def lines_of(files: Files, file: str) -> list[str]:
    lines = await asyncio.to_thread(files.lines, file)
    if lines is None:
        raise PairError(f"{file} does not exist, is not text, or is too large.")
    return lines


def listing(files: Files, folder: str) -> str:
    try:
        names = sorted(
            entry.relative_to(files.root).as_posix() + ("/" if entry.is_dir() else "")
            for entry in (files.root / folder).iterdir()
        )
    except OSError:
        raise PairError(f"{folder} cannot be listed.") from None
    shown = [name for name in names if not is_closed(files, name)]
    return "\n".join([f"{folder} is a folder of {len(shown)} entries:", *shown[:_LINES]])
