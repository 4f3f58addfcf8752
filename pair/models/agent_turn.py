"""A coding agent's turn: what it changed and ran between the user's request and its stop."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Column
from sqlmodel import JSON, Field, col, select

from pair.models.code_change import CodeChange
from pair.models.database import Db
from pair.models.machine import Stateful
from pair.models.query_cache import cached_query
from pair.models.session import InSession
from pair.models.typed_json import TypedJson


class AgentTurn(InSession, Stateful, table=True):
    """It holds the names of what changed, and neither the request nor any code."""

    __tablename__ = "agent_turn"

    agent: str
    # A digest of the agent's own name for its session, which tells two of one agent apart.
    key: str
    heard_at: datetime
    changes: list[CodeChange] = Field(
        default_factory=list, sa_column=Column(TypedJson(list[CodeChange]), nullable=False)
    )
    # What it changed after its last test or build.
    since_run: list[CodeChange] = Field(
        default_factory=list, sa_column=Column(TypedJson(list[CodeChange]), nullable=False)
    )
    # The ids of its latest runs that did more than look around.
    runs: list[int] = Field(default_factory=list, sa_type=JSON)


@cached_query(AgentTurn.state)
def working_turns(db: Db, project: int) -> list[AgentTurn]:
    query = select(AgentTurn).where(AgentTurn.project_id == project, AgentTurn.state == "working")
    return list(db.exec(query.order_by(col(AgentTurn.id))))


def turns_of(db: Db, sessions: Iterable[int]) -> list[AgentTurn]:
    """Oldest first."""
    query = select(AgentTurn).where(col(AgentTurn.session_id).in_(list(sessions)))
    return list(db.exec(query.order_by(col(AgentTurn.id))))
