"""The suggestions that an answer or a remark carries."""

import re
from dataclasses import replace

from pair.engine.contract.triggers import GateRule
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.failure_triggers import REGRESSION, RedChecks
from pair.features.partner.jobs import job_key
from pair.features.remarks.events import RemarkShown
from pair.features.remarks.jobs import Worded
from pair.features.suggestions.edit_tools import AboutChange, Ruling, SuggestionWanted
from pair.features.suggestions.events import Origin, Suggested
from pair.features.suggestions.objections import objection
from pair.features.suggestions.withheld_secrets import as_written, for_storing
from pair.models.message import Answer
from pair.models.remark import Fix, Moment, latest_moment
from pair.models.run import red_checks
from pair.models.suggestion import fixes_kept
from pair.privacy.masking import mask
from pair.tools.trying import ON_REQUEST, not_tried

_ASKS_TO_REVERT = re.compile(r"\b(revert|undo|restore|(roll|take|put|change) (\w+ ){0,3}back)\b", re.IGNORECASE)

routes = Routes()


class FollowKeptFixes(GateRule):
    """A trigger whose fixes the user keeps goes earlier."""

    def rank_bonus(self, turn: Turn, moment: Moment) -> float:
        return fixes_kept(turn.db, moment.project_id, moment.trigger) - 0.5


def _has_regression(turn: Turn, session: int) -> bool:
    moment = latest_moment(turn.db, session, Moment.trigger == REGRESSION.name)
    return moment is not None and any(check.id in RedChecks.of(moment).checks for check in red_checks(turn.db, session))


def from_answer(turn: Turn, event: AboutChange, origin: Origin) -> Suggested:
    answer = turn.db.get_one(Answer, event.answer)
    mends = _has_regression(turn, answer.session_id) and not _ASKS_TO_REVERT.search(answer.question)
    return Suggested(event.project, event.change, event.title, origin, mends_regression=mends)


@routes.on(SuggestionWanted)
def offer_with_answer(turn: Turn, event: SuggestionWanted) -> None:
    suggested = from_answer(turn, event, "answer")
    ruling = Ruling(objection(turn, suggested))
    turn.resume(job_key(event.answer), ruling)
    if ruling.objection is None and event.tried:
        turn.emit(replace(suggested, tried=event.tried))


@routes.on(Worded)
def hold_with_moment(turn: Turn, event: Worded) -> None:
    if event.fix and (moment := turn.db.get(Moment, event.moment)) and moment.state in ("wording", "held"):
        change, title = event.fix
        moment.fix = Fix(for_storing(turn, f"moment:{moment.id}", change), mask(title))


@routes.on(RemarkShown)
def offer_with_remark(turn: Turn, event: RemarkShown) -> None:
    moment = turn.db.get_one(Moment, event.moment)
    if moment.fix:
        change, title = as_written(turn, f"moment:{moment.id}", moment.fix.change), moment.fix.title
        mends = _has_regression(turn, moment.session_id)
        tried = not_tried(ON_REQUEST).words
        turn.emit(Suggested(event.project, change, title, "remark", event.remark, mends_regression=mends, tried=tried))
