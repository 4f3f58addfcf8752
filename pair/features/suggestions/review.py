"""`/review`: walking the lines that are not the user's yet."""

from functools import partial

from pair.engine.routes import Routes
from pair.engine.speech import from_editor, on_wire, reply, root_of
from pair.engine.turn import Turn
from pair.features.editor.actions import jump
from pair.features.suggestions.marks_on_disk import MarksReread, reread_marks
from pair.features.suggestions.ownership import marked_files, marks_of_closed_files
from pair.jobs.call import Call
from pair.models.suggestion import ownerships_in
from pair.phrasing import counted
from pair.place import Place
from pair.privacy.private import is_private
from pair.wire import CardRow
from pair.workspace.files import Files
from pair.workspace.marks import Mark, spans

_MOST_PLACES = 500
_PLACES_IN_CHAT = 30

routes = Routes()


class _ReviewRead(MarksReread):
    """The handlers of ownership hear it first, so the marks have followed the disk by the time they are shown."""

    # The masked text of each marked file that may be read.
    texts: dict[str, list[str]]


def _read(project: int, files: Files, closed: dict[str, list[Mark]], marked: list[str]) -> _ReviewRead:
    texts = {file: files.lines(file) or [] for file in marked if not is_private(file, files.private)}
    return _ReviewRead(project, reread_marks(project, files, closed).found, texts)


@routes.command("review")
def review(turn: Turn, project: int, argument: str) -> None:
    """Walk the lines that an agent or `/gen` wrote and that are not yours yet, in Neovim's quickfix list."""
    marked = list(dict.fromkeys(row.file for row in ownerships_in(turn.db, project)))
    work = partial(_read, project, marked_files(turn, project), marks_of_closed_files(turn, project), marked)
    turn.start(f"review:{project}", project, Call(work, "change"))


@routes.on(_ReviewRead)
def show(turn: Turn, event: _ReviewRead) -> None:
    project, places = event.project, _places(turn, event)
    editor = turn.client if from_editor(turn) else turn.live.editor(project)
    if not places:
        reply(turn, project, "There is nothing to review: no line is marked as not yours yet.")
        return
    if editor:
        items = [{**place.as_json(root_of(turn, project)), "text": text} for place, text in places[:_MOST_PLACES]]
        turn.send(editor, "quickfix", title="Pair: not yours yet", items=items, open=True)
        jump(turn, project, editor, places[0][0], ":cnext goes on, and :Pair own accepts a file's lines.")
    if not from_editor(turn):
        shown = places[:_PLACES_IN_CHAT]
        more = f"{len(places) - len(shown)} more. " if places[len(shown) :] else ""
        lines = [*(f"{place} {text}" for place, text in shown), f"{more}/own FILE or /own all accepts them."]
        rows: list[CardRow | None] = [{"place": on_wire(turn, project, place)} for place, _ in shown]
        reply(turn, project, "\n".join(lines), "card", rows=[*rows, None])


def _places(turn: Turn, event: _ReviewRead) -> list[tuple[Place, str]]:
    """Each run of one author's lines, at the first that is not blank."""
    marks: dict[tuple[str, str], list[Mark]] = {}
    for row in ownerships_in(turn.db, event.project):
        marks.setdefault((row.file, row.author or "Pair"), []).extend(row.all_marks())
    places = []
    for (file, author), its in marks.items():
        for first, last in spans(its):
            code = [
                (at, line) for at, line in enumerate(event.texts.get(file, [])[first - 1 : last], first) if line.strip()
            ]
            if code:
                places.append(
                    (Place(file, code[0][0]), f"{author}, {counted(len(code), 'line')}: {code[0][1].strip()}")
                )
    return sorted(places)
