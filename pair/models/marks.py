"""What the marks beside tests are drawn from."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column
from sqlmodel import JSON, Field, col, delete, select

from pair.models.database import Db
from pair.models.run import Run
from pair.models.session import InSession
from pair.models.typed_json import TypedJson

KEPT_PASSES = 5000
_KEPT_RUNS = 30


class Passes(InSession, table=True):
    """What one test run said of the tests that passed. It is kept for the files that are opened later."""

    run_id: int = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    started_at: datetime
    passing: list[str] = Field(sa_type=JSON)
    # As in `Reading`.
    whole_files: list[str] | None = Field(sa_type=JSON)


@dataclass(frozen=True)
class LastResult:
    """How one test's last run went. It holds digests, never a name or code."""

    code: str
    started_at: datetime
    # The ids by which it failed, which are several for a test with cases. Empty if it passed.
    failed_as: tuple[str, ...]
    by_neotest: bool


class MarkedFile(InSession, table=True):
    """A test file that has been open, with what the runs up to one said of it. Its session is that run's."""

    file: str
    up_to_run: int = 0
    # By the digest of each test's name.
    results: dict[str, LastResult] = Field(
        default_factory=dict, sa_column=Column(TypedJson(dict[str, LastResult]), nullable=False)
    )


def marked_files(db: Db, project: int, files: list[str]) -> dict[str, MarkedFile]:
    query = select(MarkedFile).where(MarkedFile.project_id == project, col(MarkedFile.file).in_(files))
    return {row.file: row for row in db.exec(query)}


def passes_after(db: Db, project: int, run: int) -> list[tuple[Passes, Run]]:
    """Oldest first."""
    query = select(Passes, Run).join(Run).where(Passes.project_id == project, Passes.run_id > run)
    return list(db.exec(query.order_by(col(Passes.run_id))))


def prune_passes(db: Db, project: int) -> None:
    older = select(Passes.id).where(Passes.project_id == project).order_by(col(Passes.id).desc()).offset(_KEPT_RUNS)
    db.exec(delete(Passes).where(col(Passes.id).in_(older)))
