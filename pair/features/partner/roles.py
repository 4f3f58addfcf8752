"""Which role has which tools. The loop is given no others, whatever the model asks for."""

from pair.engine.contract.tools import RoleTool
from pair.engine.feature import Features
from pair.tools.commands import COMMANDS, run_tool, search_tool
from pair.tools.overviews import diff_tool, outline_tool
from pair.tools.pointing import point_tool
from pair.tools.reading import read_tool

# Each role also has the tools of those before it.
ROLES = ("navigator", "scout", "driver")

TOOLS = [
    RoleTool("navigator", 10, lambda access: read_tool(access.files, access.note_read)),
    RoleTool("navigator", 12, lambda access: search_tool(access.files, access.note_search)),
    RoleTool("navigator", 14, lambda access: outline_tool(access.files, access.note_read)),
    RoleTool("navigator", 16, lambda access: diff_tool(access.files, access.note_diff)),
    RoleTool("navigator", 30, lambda access: point_tool(access.files, access.note_point)),
    RoleTool("scout", 60, lambda access: run_tool(access, access.drive.commands if access.drive else COMMANDS)),
]


def tools_of(features: Features, role: str) -> list[RoleTool]:
    held = ROLES[: ROLES.index(role) + 1]
    tools = [tool for feature in features for tool in feature.tools if tool.role in held]
    return sorted(tools, key=lambda tool: tool.rank)
