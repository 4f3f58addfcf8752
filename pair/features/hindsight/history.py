"""`/history`: the story of the function or the lines under the cursor."""

from functools import partial

from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import editor_for, files_of
from pair.features.hindsight.jobs import MOST_OTHERS, Lines, Told, tell
from pair.features.recall.handlers import archive_of, note_shown
from pair.features.recall.jobs import SearchFailed
from pair.jobs.call import Call
from pair.models.entry import connection_of
from pair.models.knowledge import family_of
from pair.models.thought import Thought, last_thoughts
from pair.search.commit_search import commit_named
from pair.search.store import rows_with_ids

routes = Routes()


@routes.command("history")
def history(turn: Turn, project: int, argument: str) -> None:
    """List the commits, sessions, notes and decisions of the function under the cursor, or of the selected lines."""
    editor = editor_for(turn, project)
    selection = editor.pointing.lines if editor is turn.client else None
    file, line = editor.cursor or (None, 1)
    file = editor.pointing.file if selection else file
    if file is None:
        raise PairError("The cursor is in no file of this project that Pair may read.")
    work = partial(
        tell,
        archive_of(turn, project),
        files_of(turn, project),
        file,
        Lines(*selection or (line, line)),
        bool(selection),
    )
    turn.start(f"story:{editor.id}", project, Call(work, "card", partial(SearchFailed, project)))


@routes.on(Told)
def show(turn: Turn, event: Told) -> None:
    connection, family = connection_of(turn.db), family_of(turn.db, event.project)
    stored = rows_with_ids(connection, family, [entry for *_, entry in event.items])
    # One may have been forgotten meanwhile.
    items = [item for item in event.items if item[2] in stored or commit_named(connection, family, item[2])]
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
