"""The suggestions that an answer or a remark carries."""

import re
from dataclasses import asdict

from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.partner.tool_access import job_key
from pair.features.remarks import events as gate
from pair.features.remarks.jobs import Worded
from pair.features.suggestions.edit_tools import AboutChange, Ruling, SuggestionWanted
from pair.features.suggestions.events import Origin, Suggested
from pair.features.suggestions.objections import objection
from pair.features.suggestions.withheld_secrets import as_written, for_storing
from pair.models.message import Answer
from pair.models.remark import Moment, latest_moment
from pair.models.run import red_checks
from pair.privacy.masking import mask
from pair.workspace.change import Change

_ASKS_TO_REVERT = re.compile(r"\b(revert|undo|restore|(roll|take|put|change) (\w+ ){0,3}back)\b", re.IGNORECASE)

routes = Routes()


def _has_regression(turn: Turn, session: int) -> bool:
    moment = latest_moment(turn.db, session, Moment.trigger == "regression")
    return moment is not None and any(check.id in moment.cause["checks"] for check in red_checks(turn.db, session))


def from_answer(turn: Turn, event: AboutChange, origin: Origin) -> Suggested:
    answer = turn.db.get_one(Answer, event.answer)
    mends = _has_regression(turn, answer.session_id) and not _ASKS_TO_REVERT.search(answer.question)
    return Suggested(event.project, event.change, event.title, origin, mends_regression=mends)


@routes.on(SuggestionWanted)
def offer_with_answer(turn: Turn, event: SuggestionWanted) -> None:
    suggested = from_answer(turn, event, "answer")
    ruling = Ruling(objection(turn, suggested))
    turn.resume(job_key(event.answer), ruling)
    if ruling.objection is None:
        turn.emit(suggested)


@routes.on(Worded)
def hold_with_moment(turn: Turn, event: Worded) -> None:
    if event.fix and (moment := turn.db.get(Moment, event.moment)) and moment.state in ("wording", "held"):
        fix = for_storing(turn, f"moment:{moment.id}", event.fix[0])
        moment.cause = {**moment.cause, "fix": asdict(fix), "fix_title": mask(event.fix[1])}


@routes.on(gate.RemarkShown)
def offer_with_remark(turn: Turn, event: gate.RemarkShown) -> None:
    moment = turn.db.get_one(Moment, event.moment)
    if "fix" in moment.cause:
        change, title = (
            as_written(turn, f"moment:{moment.id}", Change(**moment.cause["fix"])),
            moment.cause["fix_title"],
        )
        mends = _has_regression(turn, moment.session_id)
        turn.emit(Suggested(event.project, change, title, "remark", event.remark, mends_regression=mends))
