"""The code as it was at a moment, what a session has changed since, and the loose ends that it left."""

from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Column
from sqlmodel import Field, SQLModel, col, select

from pair.models.code_change import CodeChange
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.query_cache import cached_query
from pair.models.session import InSession
from pair.models.typed_json import TypedJson

# `start`: as a session found the project. `tested` and `red`: as the latest test run and the latest red run saw it.
Purpose = Literal["start", "tested", "red"]


class Version(BaseModel, frozen=True):
    """One file's content at a moment. `text` is None for a file that is absent, or that Pair does not read."""

    exists: bool = True
    text: str | None = None
    is_masked: bool = False
    # Of the text before it was masked.
    digest: str = ""
    # The size and time of the file on disk, by which one that is not read is known to be the same.
    stamp: str = ""

    def is_same_as(self, other: "Version") -> bool:
        if not (self.exists and other.exists):
            return self.exists == other.exists
        return self.digest == other.digest if self.digest and other.digest else self.stamp == other.stamp != ""


class Code(BaseModel, frozen=True):
    """A project's code at a moment: its commit, and the files that differed from that. Git has the rest."""

    # By folder: `` for the project, and `lib/` for a submodule.
    heads: dict[str, str]
    dirty: dict[str, Version]
    stashes: tuple[str, ...] = ()


class Snapshot(InSession, table=True):
    """A project has at most one for each purpose."""

    purpose: str
    code: Code = Field(sa_column=Column(TypedJson(Code), nullable=False))
    run_id: int | None = Field(default=None, foreign_key="run.id", ondelete="CASCADE", index=True)
    # The files whose code is known to differ from it now.
    stale: list[str] = Field(default_factory=list, sa_column=Column(TypedJson(list[str]), nullable=False))


class Reading(InSession, table=True):
    """What the debrief found when it read the session's changes."""

    __tablename__ = "change_reading"

    facts: list[Fact] = Field(sa_column=Column(TypedJson(list[Fact]), nullable=False))


class Fix(InSession, table=True):
    """What changed between a red run and the run in which its test or command passed. Empty when nothing did."""

    key: str
    changes: list[CodeChange] = Field(sa_column=Column(TypedJson(list[CodeChange]), nullable=False))


class FoundEnd(SQLModel):
    """A loose end as a job finds it."""

    model_config = {"defer_build": True}

    # `pair.syntax`'s kind and key, or `stash` and the stash's commit.
    kind: str
    key: str
    file: str = ""
    # None while it is not in the code.
    line: int | None = None
    # The definition that it is in, as a sentence names it.
    definition: str = ""
    words: str = ""


class LooseEnd(InSession, FoundEnd, table=True):
    """Something that its session left unfinished. It is kept until a later note has said that it is gone."""

    branch: str | None = None
    # The session whose note says that it is gone.
    closed_in: int | None = None


def snapshot_of(db: Db, project: int, purpose: Purpose) -> Snapshot | None:
    return next((snapshot for snapshot in _snapshots_of(db, project) if snapshot.purpose == purpose), None)


@cached_query(Snapshot.project_id)
def _snapshots_of(db: Db, project: int) -> list[Snapshot]:
    return list(db.exec(select(Snapshot).where(Snapshot.project_id == project)))


@cached_query(LooseEnd.key)
def loose_ends_of(db: Db, project: int) -> list[LooseEnd]:
    """The newest first."""
    query = select(LooseEnd).where(LooseEnd.project_id == project)
    return list(db.exec(query.order_by(col(LooseEnd.session_id).desc(), col(LooseEnd.id))))
