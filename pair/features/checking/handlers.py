"""Keeping a model's standing for the features that start a checked job, and having each answer checked."""

from datetime import timedelta

from pair.engine.routes import Routes
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.features.checking.answers import AnswerMarked, CheckAnswer
from pair.features.checking.jobs import ExamTaken
from pair.features.editor.actions import files_of
from pair.features.partner.jobs import Answered
from pair.models.message import Answer
from pair.models.run import red_checks
from pair.models.session import Session
from pair.models.setting import settings_of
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


@routes.on(Answered)
def check_answer(turn: Turn, event: Answered) -> None:
    """The Driver's tests run on its own changes, so the user's runs say nothing about its answer."""
    answer, model, project = turn.db.get(Answer, event.answer), turn.config.model, event.project
    if answer is None or answer.state != "given" or model is None:
        return
    shows_runs = answer.role != "driver" and "runs" not in settings_of(turn.db, project).sources_off
    red = [check.name for check in red_checks(turn.db, answer.session_id)] if shows_runs else []
    files, trusted = files_of(turn, project), partner_is_trusted(turn)
    job = CheckAnswer(project, answer.session_id, answer.surface, answer.text, files, model, trusted, red)
    turn.start(f"answer-check:{answer.id}", project, job)


@routes.on(AnswerMarked)
def mark_answer(turn: Turn, event: AnswerMarked) -> None:
    if turn.db.get(Session, event.session):
        say(
            turn, event.project, f"Pair checked: {'; '.join(event.marks)}.", "say", event.surface, session=event.session
        )
