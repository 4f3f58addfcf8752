"""Keeping a model's standing, and telling it to the features that start a checked job."""

from datetime import timedelta

from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.checking.jobs import ExamTaken
from pair.models.standing import Standing, standing_of

_RETAKE_AFTER = timedelta(days=1)

routes = Routes()


def partner_is_trusted(turn: Turn) -> bool | None:
    """Whether the Partner may word and judge. None when it is due to take the exam."""
    standing = standing_of(turn.db, turn.config.model.identity) if turn.config.model else None
    if standing is None or (not standing.passed and turn.now - standing.at > _RETAKE_AFTER):
        return None
    return standing.passed


@routes.on(ExamTaken)
def keep_standing(turn: Turn, event: ExamTaken) -> None:
    result = event.result
    turn.db.merge(
        Standing(model=event.model, correct=result.right, out_of=result.out_of, passed=result.passed, at=turn.now)
    )
