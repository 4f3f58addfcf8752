"""The tools that change code: `suggest`, and the Driver's `edit`."""

import asyncio
from dataclasses import dataclass

from pair.engine.contract.tools import AboutAnswer, ToolAccess
from pair.errors import PairError
from pair.tools.reading import path_choices
from pair.tools.replacements import EXPLAINED, Replacement, change_of
from pair.tools.tool import Tool
from pair.workspace.change import Change

MOST_EDITS = 5
_EDITOR_SECONDS = 30


@dataclass(frozen=True)
class AboutChange(AboutAnswer):
    change: Change
    title: str


@dataclass(frozen=True)
class SuggestionWanted(AboutChange):
    pass


@dataclass(frozen=True)
class EditWanted(AboutChange):
    pass


@dataclass(frozen=True)
class Ruling:
    """The daemon's reply to a tool call that wants a change: why not, or None to go ahead."""

    objection: str | None = None


def suggest_tool(access: ToolAccess) -> Tool[Replacement]:
    async def run(call: Replacement) -> str:
        await _put(access, SuggestionWanted, call)
        return "It is shown to the user as a diff. The file changes only if they take it."

    description = f"Offer one change to the code. {EXPLAINED}"
    return Tool("suggest", description, Replacement, run, most_calls=1, choices=path_choices(access.files))


def edit_tool(access: ToolAccess) -> Tool[Replacement]:
    async def run(call: Replacement) -> str:
        change = await _put(access, EditWanted, call)
        return f"Edited {change.place}. It is not saved."

    description = (
        "The user has handed you the keyboard: make the changes that they ask for with this, and not with suggest. "
        f"It makes one at once, and {MOST_EDITS} at most. `path`, `old` and `new` are as for suggest."
    )
    return Tool("edit", description, Replacement, run, most_calls=MOST_EDITS, choices=path_choices(access.files))


async def _put(access: ToolAccess, wanted: type[AboutChange], call: Replacement) -> Change:
    change = await asyncio.to_thread(change_of, await access.files(), call)
    try:
        async with asyncio.timeout(_EDITOR_SECONDS):
            ruling = await access.world.ask(wanted(access.project, access.answer, change, call.title), Ruling)
    except TimeoutError:
        raise PairError("Neovim did not answer.") from None
    if ruling.objection:
        raise PairError(ruling.objection)
    return change
