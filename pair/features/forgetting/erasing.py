"""Forgetting an entry, a session or a project: its own rows go, and the words to strike elsewhere are returned.

Rows are changed behind the ORM's back, so the caller must drop what it has loaded.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import col, delete, select, update

from pair.engine.contract.forget import Copies, SessionRows
from pair.engine.feature import Features
from pair.features.forgetting.striking import Words, project_tables
from pair.models.database import Db
from pair.models.entry import KNOWLEDGE, Entry, connection_of, knowledge, lines_of
from pair.models.knowledge import members_of, wordings_of
from pair.models.message import Message
from pair.models.session import Session
from pair.models.setting import Settings
from pair.models.strike import Strike
from pair.models.thought import Thought
from pair.models.work import Commit
from pair.search import deleting, store
from pair.search.commit_search import HISTORY
from pair.search.search import search

_ALIKE = 200
# What comes before the user's own words: `/note`, `/correct 3`, `/promise edit 3`, `/decide replaces 3:`.
_COMMAND = re.compile(r"^/\w+(?:(?: edit| change| replaces)? #?[0-9]+:?(?= ))?")
# Dropping the settings would send a model what the user had switched off.
_KEPT_TABLES = ("settings", "forgetting")


def forget_entry(features: Features, db: Db, entry: Entry, now: datetime) -> tuple[list[Strike], list[Entry]]:
    """Also returns the knowledge that stays and has the same words: another entry is the user's to forget."""
    family, own = entry.project_id, store.own_session_id(db, entry.project_id, entry.session)
    if entry.session == HISTORY:
        # The session that made the commit has it too.
        made = Commit.hash == entry.commit, col(Commit.project_id).in_(members_of(db, family))
        own = db.exec(select(Commit.session_id).where(*made)).first()
    earlier = wordings_of(db, [entry])
    versions, quotes = [entry.text, *(one.text for one in earlier)], [one.quote for one in earlier]
    alike = [hit.entry.slot for text in versions for hit in search(db, family, text, _ALIKE, now) if hit.entry.slot]
    gone = deleting.forget_entry(db, entry)
    is_said = entry.kind in (*KNOWLEDGE, "chat")
    # Other sessions have goals, notes and tests of their own that read just the same.
    originals_of = None if is_said else _with_sequels(db, own)
    test_name = entry.text.rpartition("::")[2] if entry.kind == "test" else None
    subject = entry.text.partition("\n")[0] if entry.kind == "commit" else None
    named = versions if is_said else []
    texts = list(filter(None, [*_texts(gone), *quotes, test_name, subject]))
    strikes = [Strike(texts, originals_of, named=named, slots=alike), *_derived(features, db, family, gone)]
    words = Words([entry.text], named=named)
    return strikes, [other for other in knowledge(db, family) if words.struck(other.paragraph) != other.paragraph]


def forget_thought(db: Db, thought: Thought) -> list[Strike]:
    db.delete(thought)
    return [Strike([thought.text], [thought.session_id])]


def rows_of_session(features: Features, db: Db, session: Session) -> SessionRows:
    return SessionRows(session, [row for feature in features for row in feature.forget.rows(db, session)])


def _delete_session(features: Features, db: Db, session: Session) -> list[Copies]:
    """Delete it and the rows that go with it. The caller has stopped what was under way."""
    going = rows_of_session(features, db, session)
    copies = [feature.forget.erase(db, going) for feature in features]
    # A card such as `/now` shows a session's work in pieces that no search would know, and can be asked for again.
    later = col(Message.project_id) == session.project_id, col(Message.session_id) > session.id
    db.exec(delete(Message).where(*later, col(Message.kind) == "card"))
    connection_of(db).execute("PRAGMA defer_foreign_keys = on")
    for table, row_id in [(type(row), row.id) for row in (*going.rows, session)]:
        db.exec(delete(table).where(col(table.id) == row_id))
    return copies


def forget_session(features: Features, db: Db, family: int, key: str) -> list[Strike]:
    own = store.own_session_id(db, family, key)
    before = [*lines_of(db, family, key), *knowledge(db, family)]
    typed = (
        db.exec(select(Message.text).where(Message.session_id == own, Message.speaker == "you")).all() if own else []
    )
    sequels = _with_sequels(db, own)
    earlier = [(one.slot, one.text) for one in wordings_of(db, before)]
    deleting.forget_session(db, family, key)
    staying = {entry.id for entry in knowledge(db, family)}
    gone = [entry for entry in before if entry.id not in staying]
    session = db.get(Session, own) if own else None
    copies = _delete_session(features, db, session) if session else []
    said = _texts([entry for entry in gone if not (own and entry.kind == "goal")])
    arguments = [_COMMAND.sub("", text) for text in typed]
    named = [entry.text for entry in gone if entry.kind in KNOWLEDGE]
    slots = {entry.slot for entry in gone}
    named += [text for slot, text in earlier if slot in slots]
    quoted = [text for one in copies for text in one.words if text]
    return [
        Strike([text for one in copies for text in one.everywhere if text]),
        Strike([*said, *arguments, *quoted], sequels, named=named),
        *_derived(features, db, family, gone),
    ]


def forget_project(db: Db, family: int, now: datetime) -> None:
    deleting.forget_project(db, family, now)
    db.exec(update(Settings).where(col(Settings.project_id).in_(members_of(db, family))).values(setup=""))
    connection = connection_of(db)
    connection.execute("PRAGMA defer_foreign_keys = on")
    for table in project_tables(connection):
        if table not in _KEPT_TABLES:
            members = [(member,) for member in members_of(db, family)]
            connection.executemany(f'DELETE FROM "{table}" WHERE project_id = ?', members)


def _texts(entries: Sequence[Entry]) -> list[str]:
    return [text for entry in entries for text in (entry.text, entry.quote, entry.reason, entry.answer) if text]


def _with_sequels(db: Db, session: int | None) -> list[int]:
    """It and the sessions that took over from it, whose goals and notes cover it."""
    if session is None:
        return []
    later = select(Session.id).where(col(Session.continues_id) <= session, Session.id > session)
    return [session, *db.exec(later)]


def _derived(features: Features, db: Db, family: int, gone: Sequence[Entry]) -> list[Strike]:
    """Delete what was made from the entries."""
    return [strike for feature in features for strike in feature.forget.entries_gone(db, family, gone)]
