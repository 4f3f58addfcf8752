"""What handlers want of the user's Neovim: the text that it holds, a jump, a quickfix list or a change."""

from typing import NamedTuple

from pair.engine.live import Client
from pair.engine.speech import from_editor, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.models.run import Run
from pair.place import Place
from pair.workspace.change import Change
from pair.workspace.files import Files


def files_of(turn: Turn, project: int) -> Files:
    state = turn.live.projects.get(project)
    return Files(root_of(turn, project), turn.config.private, state.texts() if state else {})


def lines_in_editor(turn: Turn, project: int, file: str) -> list[str] | None:
    state = turn.live.projects.get(project)
    return state.buffers[file].lines if state and file in state.buffers else None


def editor_for(turn: Turn, project: int) -> Client:
    editor = turn.client if from_editor(turn) else turn.live.editor(project)
    if editor is None:
        raise PairError("No Neovim is open in this project.")
    return editor


class PointedLines(NamedTuple):
    file: str
    first: int
    last: int
    is_selected: bool


def lines_pointed_at(turn: Turn, project: int) -> PointedLines:
    """The selection that came with the command, or else the cursor's line."""
    editor = editor_for(turn, project)
    selection = editor.pointing.lines if editor is turn.client else None
    file, line = editor.cursor or (None, 1)
    file = editor.pointing.file if selection else file
    if file is None:
        raise PairError("The cursor is in no file of this project that Pair may read.")
    return PointedLines(file, *(selection or (line, line)), selection is not None)


def jump(
    turn: Turn, project: int, editor: Client, place: Place, text: str | None = None, remark: int | None = None
) -> None:
    """Move the cursor to `place`, and show `text` there, which may be the words of `remark`."""
    # The editor will report this place, and Pair's own move is no activity.
    editor.cursor = place
    turn.send(editor, "jump", **place.as_json(root_of(turn, project)), text=text, remark=remark)


def fill_quickfix(turn: Turn, editor: Client, run: Run, known: list[tuple[str, int, str]], show: bool) -> None:
    """`known` stands in when the run printed no place, as under `| tail`, though an earlier one did."""
    root = root_of(turn, run.project_id)
    items = [{"file": str(root / file), "line": line, "text": text} for file, line, text in run.problems or known]
    turn.send(editor, "quickfix", title=f"Pair: {run}", items=items, open=show)


def send_change(turn: Turn, project: int, editor: Client, change: Change, **how: object) -> None:
    file = str(root_of(turn, project) / change.file)
    turn.send(editor, "apply", file=file, first=change.first, old=change.old, new=change.new, **how)


def tell_editors(turn: Turn, project: int, file: str, suggestion: int | None = None) -> None:
    for editor in turn.live.attached(project, "nvim"):
        turn.send(editor, "wrote", file=str(root_of(turn, project) / file), suggestion=suggestion)
