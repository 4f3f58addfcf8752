"""Forgetting an entry takes the cards and answers that showed it."""

from collections.abc import Sequence

from sqlmodel import col, delete, select

from pair.engine.contract.forget import FORGOTTEN, Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.entry import Entry, connection_of
from pair.models.knowledge import Recollection, family_of, members_of
from pair.models.message import Answer, Message
from pair.models.strike import Strike
from pair.models.work import commits_of
from pair.search.commit_index import forget_commits


def _entries_gone(db: Db, family: int, gone: Sequence[Entry]) -> list[Strike]:
    """A card or an answer that drew on them goes whole, since a model rewords; and so do the words searched for."""
    ids = {entry.id for entry in gone}
    shown = db.exec(select(Recollection).where(col(Recollection.project_id).in_(members_of(db, family)))).all()
    searched: list[str] = []
    asked: list[str] = []
    reworded: list[str] = []
    for recollection in (one for one in shown if not ids.isdisjoint(one.entries)):
        searched.append(recollection.query)
        db.exec(delete(Message).where(col(Message.id) == recollection.message_id))
        if answer := db.get(Answer, recollection.answer_id) if recollection.answer_id else None:
            # An answer that is only the matches has lines that other cards may still show.
            if not answer.only_matches:
                reworded.append(answer.text)
            answer.text = FORGOTTEN
            if answer.question == recollection.query:
                asked.append(answer.question)
            its = col(Message.session_id) == answer.session_id, col(Message.extras)["stream"].as_integer() == answer.id
            db.exec(delete(Message).where(*its))
        db.delete(recollection)
    # `/context` shows earlier answers.
    return [Strike(searched, whole=True), Strike(asked), Strike(reworded, sessions=[])]


def _erase(db: Db, going: SessionRows) -> Copies:
    """The session's commits leave the history that recall has read, also if the session was never indexed."""
    subjects = {commit.hash: commit.subject for commit in commits_of(db, [going.session.id])}
    forget_commits(connection_of(db), family_of(db, going.session.project_id), subjects, [])
    return Copies()


FORGET = Forget(entries_gone=_entries_gone, erase=_erase)
