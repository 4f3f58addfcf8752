"""What the calls to models used, and which model the user chose."""

from datetime import datetime

from sqlmodel import Field, SQLModel, col, func, select

from pair.models.database import Db
from pair.models.machine import Row


class ModelCall(Row, table=True):
    """The counts of one request to a model. It holds none of its text."""

    at: datetime = Field(index=True)
    job: str
    # Whether it counts against the daily allowance.
    unasked: bool
    # The whole prompt, of which `cached` tokens came from the server's cache.
    input: int
    cached: int
    output: int
    is_estimate: bool
    # None for a model without prices.
    cost: float | None = None


class ModelChoice(SQLModel, table=True):
    """The name that `/model` switched to, in the table's only row."""

    name: str = Field(primary_key=True)


def unasked_tokens_today(db: Db, now: datetime) -> int:
    """In all projects, since local midnight."""
    midnight = datetime.combine(now.astimezone().date(), datetime.min.time()).astimezone(now.tzinfo)
    tokens = func.sum(col(ModelCall.input) + col(ModelCall.output))
    return db.exec(select(tokens).where(ModelCall.unasked, ModelCall.at >= midnight)).one() or 0
