"""`/history`: the story of the function or the lines under the cursor."""

from functools import partial

from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.features.editor.actions import editor_for, files_of, lines_pointed_at
from pair.features.hindsight.jobs import MOST_OTHERS, Lines, Told, tell
from pair.features.recall.handlers import archive_of, not_forgotten, note_shown
from pair.features.recall.jobs import SearchFailed
from pair.jobs.call import Call
from pair.models.thought import Thought, last_thoughts

routes = Routes()


@routes.command("history")
def history(turn: Turn, project: int, argument: str) -> None:
    """List the commits, sessions, notes and decisions of the function under the cursor, or of the selected lines."""
    file, first, last, is_selected = lines_pointed_at(turn, project)
    work = partial(tell, archive_of(turn, project), files_of(turn, project), file, Lines(first, last), is_selected)
    turn.start(f"story:{editor_for(turn, project).id}", project, Call(work, "card", partial(SearchFailed, project)))


@routes.on(Told)
def show(turn: Turn, event: Told) -> None:
    stored = not_forgotten(turn, event.project, [entry for *_, entry in event.items])
    items = [item for item in event.items if item[2] in stored]
    there = Thought.file == event.file, Thought.line >= event.lines.first, Thought.line <= event.lines.last
    notes = [
        (note.at, f"your note: {note.text}") for note in last_thoughts(turn.db, event.project, MOST_OTHERS, *there)
    ]
    dated = {words: at for at, words in sorted([*((at, words) for at, words, _ in items), *notes])}
    lines = [
        f"{at.astimezone():%Y-%m-%d}  {words}".replace("\n", "\n" + " " * 12) for words, at in reversed(dated.items())
    ]
    text = "\n".join([f"History of {event.heading}", *(lines or ["Nothing is on record."]), *event.remarks])
    note_shown(turn, reply(turn, event.project, text, "card"), [entry for *_, entry in items])
