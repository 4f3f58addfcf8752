"""Forgetting a session takes its meetings, and the promises found in them."""

from collections.abc import Iterator

from sqlmodel import col, select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.knowledge import Proposal
from pair.models.machine import Row
from pair.models.meeting import Meeting
from pair.models.message import Message
from pair.models.promise import Promise, promises_where
from pair.models.session import Session


def _rows(db: Db, session: Session) -> list[Row]:
    """A session may idle out during a meeting, so a meeting belongs to each that has a line of its record."""
    typed = set(db.exec(select(Message.id).where(Message.session_id == session.id, Message.speaker == "you")))
    held = db.exec(select(Meeting).where(Meeting.project_id == session.project_id))
    meetings = [one for one in held if one.session_id == session.id or typed.intersection(one.typed)]
    return [*meetings, *promises_where(db, col(Promise.meeting_id).in_([one.id for one in meetings]))]


def _warning(going: SessionRows) -> Iterator[str]:
    if meetings := going.of(Meeting):
        yield f"These meetings go with it: {', '.join(one.title for one in meetings)}"


def _erase(db: Db, going: SessionRows) -> Copies:
    meetings = going.of(Meeting)
    proposals = db.exec(select(Proposal).where(col(Proposal.meeting_id).in_([one.id for one in meetings])))
    # A calendar's title is as much that of its other meetings.
    titles = [meeting.title for meeting in meetings if meeting.origin != "calendar"]
    return Copies([*titles, *(text for found in proposals for text in (found.text, found.quote))])


FORGET = Forget(rows=_rows, warning=_warning, rank=10, erase=_erase)
