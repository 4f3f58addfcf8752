"""A note goes with its entry, and a line of a note goes with any fact or turn of the chat that it cites."""

from collections.abc import Iterator, Sequence

from sqlmodel import JSON, col, delete, select, text, type_coerce

from pair.engine.contract.forget import Forget, Rewording, Strike
from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.knowledge import members_of
from pair.models.note import StoredNote
from pair.search import store


def _entries_gone(db: Db, family: int, gone: Sequence[Entry]) -> list[Strike]:
    # A note that is only cited by what the user named loses some words, and stays.
    sessions = [store.own_session_id(db, family, entry.session) for entry in gone[:1] if entry.kind == "note"]
    db.exec(delete(StoredNote).where(col(StoredNote.session_id).in_(sessions)))
    return []


def _rewordings(db: Db, family: int) -> Iterator[Rewording]:
    # A year's notes may hold 100,000 facts, and building each would keep all events waiting for seconds.
    ids_and_subjects = text(
        "(SELECT json_group_array(json_extract(value, '$.id', '$.subject')) FROM json_each(note.facts, '$.facts'))"
    )
    query = select(StoredNote.session_id, col(StoredNote.body), type_coerce(ids_and_subjects, JSON))
    for session, note, pairs in db.exec(query.where(col(StoredNote.project_id).in_(members_of(db, family)))).all():
        subjects = dict(pairs)
        for line in (*note.done, *note.open, note.first):
            cited = (subjects[cite] for cite in line.cites if cite in subjects)
            yield Rewording(session, line.text, (*cited, *line.said))


FORGET = Forget(entries_gone=_entries_gone, rewordings=_rewordings)
