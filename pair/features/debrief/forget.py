"""A note goes with its entry, and a line of a note goes with any fact or turn of the chat that it cites."""

from collections.abc import Iterator, Sequence

from sqlmodel import col, delete

from pair.engine.contract.forget import Forget, Rewording
from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.note import StoredNote
from pair.models.strike import Strike
from pair.search import store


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


FORGET = Forget(entries_gone=_entries_gone, rewordings=_rewordings)
