"""The `point` tool: a place for the user to go to when they choose."""

from collections.abc import Callable

from pydantic import BaseModel

from pair.errors import PairError
from pair.place import Place
from pair.tools.paths import inside
from pair.tools.reading import lines_of
from pair.tools.tool import Tool, Workbench

_POINTS = 5
_NOTE_CHARS = 200


class Point(BaseModel):
    path: str
    line: int
    note: str = ""


def point_tool(bench: Workbench, on_point: Callable[[Place, str], None]) -> Tool[Point]:
    async def run(call: Point) -> str:
        now = await bench.files()
        place = Place(inside(now, call.path), call.line)
        lines = await lines_of(now, place.file)
        if not 1 <= place.line <= len(lines):
            raise PairError(f"{place.file} has lines 1 to {len(lines)}.")
        on_point(place, " ".join(call.note.split())[:_NOTE_CHARS])
        return f"The user was shown {place}: {lines[place.line - 1].strip()}"

    description = "Mark `line` of the file `path` for the user, with a short `note`."
    return Tool("point", description, Point, run, _POINTS, bench.path_choices)
