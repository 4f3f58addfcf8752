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
    RoleTool("navigator", 10, read_tool),
    RoleTool("navigator", 12, search_tool),
    RoleTool("navigator", 14, outline_tool),
    RoleTool("navigator", 16, diff_tool),
    RoleTool("navigator", 30, lambda access: point_tool(access, access.note_point)),
    RoleTool("scout", 60, lambda access: run_tool(access, access.drive.commands if access.drive else COMMANDS)),
]


def tools_of(features: Features, role: str) -> list[RoleTool]:
    held = ROLES[: ROLES.index(role) + 1]
    tools = [tool for feature in features for tool in feature.tools if tool.role in held]
    return sorted(tools, key=lambda tool: tool.rank)
