"""A note goes with its entry, and a line of it with the session that typed it or with anything that it cites."""

from collections.abc import Iterator, Sequence

from sqlmodel import col, delete, func, select

from pair.engine.contract.forget import Copies, Forget, Rewording, SessionRows
from pair.features.debrief.wording import first_step
from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.message import typed_only_in
from pair.models.note import StoredNote
from pair.models.strike import Strike
from pair.search import store


def _erase(db: Db, going: SessionRows) -> Copies:
    """The step that `/first` put in the note before, or that later notes took over, gives way to Pair's own."""
    session = going.session
    given = StoredNote.project_id == session.project_id, func.json_extract(StoredNote.body, "$.first.by_user")
    steps = typed_only_in(db, session, db.exec(select(StoredNote.step).where(*given)).all())
    lines = []
    for note in db.exec(select(StoredNote).where(col(StoredNote.step).in_(steps), *given)).all():
        lines.append(note.body.last_line)
        first, place = first_step(note.facts)
        note.file, note.line, note.code = (place.file, place.line, "") if place else (None, None, "")
        note.set_body(note.body.model_copy(update={"first": first, "place": place}))
    return Copies([text for step in steps for text in (step, f"First: {step}")], everywhere=lines)


def _entries_gone(db: Db, family: int, gone: Sequence[Entry]) -> list[Strike]:
    # A note that is only cited by what the user named loses some words, and stays.
    sessions = [store.own_session_id(db, family, entry.session) for entry in gone[:1] if entry.kind == "note"]
    db.exec(delete(StoredNote).where(col(StoredNote.session_id).in_(sessions)))
    return []


def _rewordings(db: Db, table: str, row: int) -> Iterator[Rewording]:
    if table == StoredNote.__tablename__ and (note := db.get(StoredNote, row)):
        subjects = {fact.id: fact.subject for fact in note.facts.facts}
        for line in (*note.body.done, *note.body.open, note.body.first):
            cited = (subjects[cite] for cite in line.cites if cite in subjects)
            yield Rewording(note.session_id, line.text, (*cited, *line.said))


FORGET = Forget(erase=_erase, entries_gone=_entries_gone, rewordings=_rewordings)
