"""The `diff` and `outline` tools: what is uncommitted, and what a file defines."""

import asyncio
import difflib
from functools import partial

from pydantic import BaseModel

from pair import limits, syntax
from pair.errors import PairError
from pair.place import Place
from pair.processes.child import ChildFailedError, in_child
from pair.tools.git_reads import Git
from pair.tools.paths import inside
from pair.tools.reading import lines_of
from pair.tools.tool import Tool, Workbench
from pair.workspace.files import Files, shown, split

_DIFF_FILES = 100
_DIFF_CHARS = 40_000
_DEFINITIONS = 400


class Diff(BaseModel):
    path: str = "."


class Outline(BaseModel):
    path: str


def diff_tool(bench: Workbench) -> Tool[Diff]:
    async def run(call: Diff) -> str:
        git = await Git.of(await bench.files())
        path = inside(git.files, call.path or ".")
        names, text = await git.uncommitted(path), ""
        if not names and not (git.files.root / path).exists():
            raise PairError(f"there is no {path}. Leave `path` out for all changes.")
        for count, name in enumerate(names):
            if count == _DIFF_FILES or len(text) > _DIFF_CHARS:
                return f"{text}[Ask for these by `path`: {', '.join(names[count : count + _DIFF_FILES])}]"
            committed = await git.ask("cat-file", "blob", f"HEAD:./{name}")
            if changes := await asyncio.to_thread(_changes_in, git.files, name, committed):
                text += f"{changes}\n"
                bench.note_read(Place(name, 1))
        return text or f"Nothing {'' if path == '.' else f'under {path} '}has changed since the last commit."

    return Tool("diff", "Show the changes since the last commit, unsaved ones too, under `path`.", Diff, run)


def _changes_in(files: Files, name: str, committed: str | None) -> str:
    """Each side is masked whole before they are compared, so that no hunk cuts a secret loose from its label."""
    path, now = files.root / name, files.lines(name)
    if path.is_symlink():
        return ""
    if (now is None and path.exists()) or "\0" in (committed or "") or len(committed or "") > limits.BUFFER_BYTES:
        return f"{name} is not compared, being too large or not text."
    before = shown(split(committed)) if committed else []
    return "\n".join(difflib.unified_diff(before, now if now and now != [""] else [], name, name, lineterm=""))


def outline_tool(bench: Workbench) -> Tool[Outline]:
    async def run(call: Outline) -> str:
        now = await bench.files()
        file = inside(now, call.path)
        lines = await lines_of(now, file)
        # Masks would break the syntax, so the real text is parsed. Only masked lines are given back.
        unmasked = await asyncio.to_thread(now.unmasked, file)
        text = "\n".join(unmasked or [])
        try:
            spans = await asyncio.to_thread(in_child, partial(syntax.definition_spans, file, text))
        except ChildFailedError:
            raise PairError(f"{file} cannot be parsed.") from None
        bench.note_read(Place(file, 1))
        rows = [f"{first}-{last} {lines[first - 1]}" for first, last in spans[:_DEFINITIONS] if first <= len(lines)]
        return "\n".join([f"{file} has {len(lines)} lines and {len(spans)} definitions:", *rows])

    description = "List the definitions in the file `path`, with their lines."
    return Tool("outline", description, Outline, run, choices=bench.path_choices)
