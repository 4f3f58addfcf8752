"""Facts for the debrief: the latest questions."""

from collections.abc import Iterator

from pair.engine.contract.facts import Covered
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.message import answers_of

_QUESTIONS = 3


def facts(db: Db, covered: Covered) -> Iterator[Fact]:
    for answer in reversed(answers_of(db, covered.session.id, _QUESTIONS)):
        yield Fact(kind="asked", subject=answer.question[:300])
