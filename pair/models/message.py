"""All that was said, numbered so that a client that reconnects can catch up."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlmodel import JSON, Field, col, func, select

from pair.models.database import Db
from pair.models.machine import Row, Stateful
from pair.models.query_cache import cached_query
from pair.models.session import InSession, Session
from pair.phrasing import folded
from pair.wire import Extras

_BACKLOG = 500


class Message(Row, table=True):
    session_id: int | None = Field(default=None, foreign_key="session.id", ondelete="CASCADE", index=True)
    at: datetime
    speaker: str = "pair"
    kind: str
    # `chat`, `nvim` or `both`; or `none` for a command from Neovim or the shell, which is shown nowhere.
    surface: str
    text: str
    # A chat that shows the message with this id is spared this one.
    repeats_id: int | None = None
    extras: Extras = Field(default_factory=dict, sa_type=JSON)


class Answer(InSession, Stateful, table=True):
    """A question and what became of it."""

    state: str = Field(default="", index=True)
    question: str
    surface: str
    role: str = "navigator"
    text: str = ""
    started_at: datetime | None = None
    starts: int = 0
    # How many commands Pair has run for it.
    commands: int = 0
    # No model worded it: its text is what recall found.
    only_matches: bool = False
    # The file, and the first and last of its lines, that were selected when it was asked.
    selection: tuple[str, int, int] | None = Field(default=None, sa_type=JSON)
    # Whether it goes along with later questions. `/clear` and `/retry` end that.
    in_chat: bool = True


def last_message_id(db: Db) -> int:
    return db.exec(select(func.max(Message.id))).one() or 0


def last_actions(db: Db, project: int) -> str:
    """The commands under Pair's latest message in the chat, errors aside. Empty unless it offers some."""
    in_chat = Message.speaker == "pair", col(Message.surface).in_(("chat", "both")), Message.kind != "error"
    query = select(Message).where(Message.project_id == project, *in_chat).order_by(col(Message.id).desc())
    last = db.exec(query.limit(1)).first()
    actions = (last and last.extras.get("actions")) or ""
    return actions if "/" in actions else ""


def messages_after(db: Db, project: int, last: int) -> list[Message]:
    return _backlog(db, Message.project_id == project, Message.id > last)


def messages_of(db: Db, session: int) -> list[Message]:
    """The transcript so far. A very long one keeps its opening, which holds the greeting and the goal."""
    opening = db.exec(select(Message).where(Message.session_id == session).order_by(col(Message.id)).limit(10)).all()
    return [*opening, *_backlog(db, Message.session_id == session, Message.id > opening[-1].id)] if opening else []


def typed_only_in(db: Db, session: Session, texts: Iterable[str]) -> set[str]:
    """Those of `texts` that the user typed in this session, and in no other of its project."""

    def typed(candidates: set[str], *conditions: Any) -> set[str]:
        query = select(Message.text).where(Message.speaker == "you", *conditions)
        lines = folded("\0".join(db.exec(query))) if candidates else ""
        return {text for text in candidates if folded(text) in lines}

    here = typed(set(filter(None, texts)), Message.session_id == session.id)
    return here - typed(here, Message.project_id == session.project_id, Message.session_id != session.id)


def unanswered(db: Db, project: int | None = None) -> list[Answer]:
    return [answer for answer in _all_unanswered(db) if project in (None, answer.project_id)]


@cached_query(Answer.state)
def _all_unanswered(db: Db) -> list[Answer]:
    return list(db.exec(select(Answer).where(col(Answer.state).in_(("queued", "streaming"))).order_by(col(Answer.id))))


def answers_of(db: Db, session: int, count: int) -> list[Answer]:
    """The latest ones, oldest first."""
    query = select(Answer).where(Answer.session_id == session).order_by(col(Answer.id).desc())
    return list(db.exec(query.limit(count)))[::-1]


def chat_of(db: Db, session: int) -> list[Answer]:
    """The questions of the session's conversation, oldest first."""
    return list(db.exec(select(Answer).where(Answer.session_id == session, Answer.in_chat).order_by(col(Answer.id))))


def _backlog(db: Db, *conditions: Any) -> list[Message]:
    return list(db.exec(select(Message).where(*conditions).order_by(col(Message.id).desc()).limit(_BACKLOG)))[::-1]
