"""Whether a model has earned the right to word and to judge."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from pair.models.database import Db
from pair.models.query_cache import cached_query


class Standing(SQLModel, table=True):
    """A model's latest result in the checker's exam."""

    # The model's `identity`.
    model: str = Field(primary_key=True)
    correct: int
    out_of: int
    passed: bool
    at: datetime


@cached_query(Standing.model)
def standing_of(db: Db, model: str) -> Standing | None:
    """None until the model with this `identity` has taken the exam."""
    return db.get(Standing, model)


def standing_in_words(standing: Standing | None) -> str:
    """What follows the model's name in `pair doctor` and `/model`."""
    if standing is None:
        return "takes a short exam before its words are first used"
    result = f"judged {standing.correct} of {standing.out_of} claims right"
    if standing.passed:
        return f"{result}, so it words and checks notes, remarks and knowledge"
    return f"{result}, so it only chooses among Pair's own lines"
