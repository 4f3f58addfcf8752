"""Changes that Pair has offered, and who owns the generated lines that were taken."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlmodel import JSON, Field, col, select

from pair.models.agent_turn import AgentTurn
from pair.models.database import Db
from pair.models.machine import Row, Stateful
from pair.models.query_cache import cached_query, cached_rows
from pair.models.session import InSession
from pair.workspace.change import Change
from pair.workspace.marks import Mark

# The origins of a `/gen` request's pieces. The last two propose whole files.
SHAPES = ("here", "file", "scaffold")
TAKEN = ("accepted", "edited", "kept")
_FOLLOWED = ("offered", "accepted", "kept", "undone")
_LATEST_OUTCOMES = 100


class Suggestion(InSession, Stateful, table=True):
    """Once taken, it belongs to the session in which that happened."""

    origin: str
    title: str
    # Its change. `first` follows the text as lines move.
    file: str
    first: int
    old: list[str] = Field(sa_type=JSON)
    new: list[str] = Field(sa_type=JSON)
    remark_id: int | None = None
    # That remark's.
    trigger: str | None = None
    task_id: int | None = Field(default=None, index=True)
    offered_at: datetime
    # When its diff was put before the user. A scaffold's files wait their turn.
    shown_at: datetime | None = None
    taken_at: datetime | None = None
    saved_at: datetime | None = None
    # When Pair stopped following its lines: at the end of the session that took it.
    closed_at: datetime | None = Field(default=None, index=True)
    # How many folders were made for its file, which `/undo` removes again.
    folders_made: int = 0
    # What the user's tests showed of it, in words.
    tried: str = "not tried"

    @property
    def change(self) -> Change:
        return Change(self.file, self.first, self.old, self.new)

    @property
    def is_whole_file(self) -> bool:
        return self.origin in SHAPES[1:]


class Ownership(Row, table=True):
    """The lines of one piece that was taken. It holds no code."""

    file: str = Field(index=True)
    # The `/gen` request that wrote them, or else the edit of a `/drive`.
    task_id: int | None = None
    edit_id: int | None = Field(default=None, foreign_key="suggestion.id", ondelete="CASCADE", index=True)
    # Or the coding agent that did, and its turn.
    author: str = ""
    turn_id: int | None = Field(
        default=None, foreign_key=f"{AgentTurn.__tablename__}.id", ondelete="CASCADE", index=True
    )
    taken: int
    # Those that are not the user's: still marked, or gone. The rest of `taken` are theirs.
    marks: list[Mark] = Field(sa_type=JSON)

    def all_marks(self) -> list[Mark]:
        return [Mark(*mark) for mark in self.marks]


@cached_query(Suggestion.state, Suggestion.closed_at)
def followed_suggestions(db: Db, project: int) -> list[Suggestion]:
    query = select(Suggestion).where(Suggestion.project_id == project, col(Suggestion.closed_at).is_(None))
    return list(db.exec(query.where(col(Suggestion.state).in_(_FOLLOWED)).order_by(col(Suggestion.id))))


def on_offer(db: Db, project: int, whole_file: bool | None = None) -> list[Suggestion]:
    """The one that is before the user comes first: the newest, and of one request's pieces the first."""
    offered = (
        one
        for one in followed_suggestions(db, project)
        if one.state == "offered" and one.origin != "drive" and whole_file in (None, one.is_whole_file)
    )
    return sorted(offered, key=lambda one: (one.offered_at, -one.id if one.is_whole_file else one.id), reverse=True)


def suggestion_in(db: Db, project: int, number: int | None) -> Suggestion | None:
    """The suggestion with that id, if it is the project's. An editor may name any id."""
    suggestion = db.get(Suggestion, number) if number else None
    return suggestion if suggestion and suggestion.project_id == project else None


def latest_suggestion(db: Db, project: int) -> Suggestion | None:
    query = select(Suggestion).where(Suggestion.project_id == project)
    return db.exec(query.order_by(col(Suggestion.id).desc()).limit(1)).first()


def pieces_of(db: Db, tasks: list[int]) -> list[Suggestion]:
    return list(db.exec(select(Suggestion).where(col(Suggestion.task_id).in_(tasks)).order_by(col(Suggestion.id))))


def standing_changes(db: Db, sessions: list[int]) -> list[Suggestion]:
    """Newest first. Once a session has ended, all of these are `kept`."""
    conditions = col(Suggestion.session_id).in_(sessions), col(Suggestion.state).in_(("accepted", "kept"))
    return list(db.exec(select(Suggestion).where(*conditions).order_by(col(Suggestion.taken_at).desc())))


def fixes_kept(db: Db, project: int, trigger: str) -> float:
    """The share of the latest suggestions with this trigger's remarks that stayed in the code. A half with none."""
    outcomes = [state in TAKEN for name, state in _latest_outcomes(db, project) if name == trigger]
    return (sum(outcomes) + 1) / (len(outcomes) + 2)


@cached_query(Suggestion.state)
def _latest_outcomes(db: Db, project: int) -> list[tuple[str | None, str]]:
    query = select(Suggestion.trigger, Suggestion.state).where(
        Suggestion.project_id == project,
        col(Suggestion.trigger).is_not(None),
        col(Suggestion.state).not_in(("offered", "stale")),
    )
    return list(db.exec(query.order_by(col(Suggestion.id).desc()).limit(_LATEST_OUTCOMES)))


class Unread(NamedTuple):
    """The lines of a file that an agent wrote in one turn, and that are not the user's yet. Blank ones do not count."""

    author: str
    file: str
    line: int
    size: int


def unread_lines(db: Db, project: int) -> list[Unread]:
    return [
        Unread(row.author, row.file, min(lines), len(lines))
        for row in ownerships_in(db, project)
        if row.author and (lines := [first for first, _, length, _, gone in row.marks if length and not gone])
    ]


def ownerships_of(db: Db, project: int, file: str) -> list[Ownership]:
    return [row for row in ownerships_in(db, project) if row.file == file]


@cached_rows(Ownership.project_id)
def ownerships_in(db: Db, project: int) -> Iterable[Ownership]:
    query = select(Ownership).where(Ownership.project_id == project, Ownership.marks != [])
    return db.exec(query.order_by(col(Ownership.id)))
