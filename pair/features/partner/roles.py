"""The one table of which role has which tools. The loop is given no others, whatever the model asks for."""

from collections.abc import Callable
from typing import Any

from pair.features.partner.tool_access import Reach
from pair.features.recall.answers import recall_tool
from pair.features.suggestions.edit_tools import edit_tool, suggest_tool
from pair.tools.commands import run_tool, search_tool
from pair.tools.pointing import point_tool
from pair.tools.reading import read_tool
from pair.tools.tool import Tool

# Each role also has the tools of those before it. A line builds its tool anew for each answer.
ROLES: dict[str, list[Callable[[Reach], Tool[Any]]]] = {
    "navigator": [
        lambda reach: read_tool(reach.files, reach.note_read),
        recall_tool,
        lambda reach: point_tool(reach.files, reach.note_point),
        suggest_tool,
    ],
    "scout": [
        lambda reach: search_tool(reach.files, reach.note_search),
        run_tool,
    ],
    "driver": [edit_tool],
}


def tools_of(role: str, reach: Reach) -> list[Tool[Any]]:
    held = list(ROLES)[: list(ROLES).index(role) + 1]
    return [build(reach) for name in held for build in ROLES[name]]
