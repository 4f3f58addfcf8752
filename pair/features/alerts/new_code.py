"""The triggers that come of what the user writes: `new_code_diagnostic` and `drift`."""

from datetime import timedelta

from pair import events
from pair.engine.contract.triggers import Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts import examples
from pair.features.editor.diagnostics import Diagnostics
from pair.features.remarks.events import GateCheck, Offered
from pair.features.remarks.scorer import watcher_for
from pair.models.remark import Moment, latest_moment
from pair.models.session import Session, goal_of, live_session
from pair.models.work import touch_of
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.privacy.masking import mask

_NEW_FOR_SECONDS = 60
_NEAR_LINES = 1
_ERROR_WORDS = 18
_GIST_LINES = 12
_GIST_SCAN_LINES = 60
_GONE, _WENT_BACK = "the error is gone", "you went back to it"

routes = Routes()


class _NewError(Cause, frozen=True):
    error: str

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        assert moment.place
        errors = turn.live.project_state(moment.project_id, Diagnostics).get(moment.place.file, [])
        if not any(_brief(text) == self.error for _, text in errors):
            return _GONE
        return None if _has_left(turn.db.get_one(Session, moment.session_id), moment.place) else _WENT_BACK


class _OffGoal(Cause, frozen=True):
    goal: str

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        goal = goal_of(turn.db, turn.db.get_one(Session, moment.session_id))
        return None if goal.text == self.goal else "the goal changed"


NEW_CODE_DIAGNOSTIC = Trigger(
    "new_code_diagnostic",
    "an error stands in code the user has just left",
    [_NewError],
    lasts=timedelta(minutes=10),
    rule_score=6,
    sheddable=True,
    examples=examples.NEW_CODE_DIAGNOSTIC,
)
DRIFT = Trigger(
    "drift",
    "the user edits a file that may be off the goal",
    [_OffGoal],
    lasts=timedelta(minutes=10),
    sheddable=True,
    examples=examples.DRIFT,
)


@routes.on(events.Diagnosed)
def check_gate(turn: Turn, event: events.Diagnosed) -> None:
    turn.emit_last(GateCheck(event.project))


@routes.on(events.Diagnosed, events.CursorMoved)
def look_behind_cursor(turn: Turn, event: events.InProject) -> None:
    session, diagnostics = live_session(turn.db, event.project), turn.live.project_state(event.project, Diagnostics)
    recently = turn.now.timestamp() - _NEW_FOR_SECONDS
    if session is None or session.worked_at is None or session.worked_at.timestamp() < recently:
        return
    for file, errors in diagnostics.items():
        touch = touch_of(turn.db, session.id, file)
        new = [changed for changed in (touch.changed_lines() if touch else []) if changed.timestamp >= recently]
        for line, text in errors if new else []:
            written = max(
                (changed.timestamp for changed in new if abs(changed.line - line) <= _NEAR_LINES), default=None
            )
            if written and _has_left(session, Place(file, line)):
                _offer_error(turn, session, Place(file, line), _brief(text), written)
                break


def _has_left(session: Session, place: Place) -> bool:
    return session.cursor_file != place.file or abs(session.cursor_line - place.line) > _NEAR_LINES


def _brief(error: str) -> str:
    return " ".join(cleaned(error).split()[:_ERROR_WORDS])[:200].rstrip(".")


def _offer_error(turn: Turn, session: Session, place: Place, error: str, written: float) -> None:
    """Once for each time that the line was written, unless it was withdrawn and its cause is back."""
    key = f"error:{place.file}:{error}"
    before = latest_moment(turn.db, session.id, Moment.key == key)
    if before is None or before.offered_at.timestamp() < written or before.reason in (_GONE, _WENT_BACK):
        words = f"{place} has an error in what you just wrote: {error}."
        age = turn.now.timestamp() - written
        evidence = f"{place}, edited {age:.0f} s ago, has an error: {error}. The cursor is at {session.cursor}."
        project, cause = session.project_id, _NewError(error=error)
        turn.emit(Offered(project, session.id, NEW_CODE_DIAGNOSTIC, cause, key, words, evidence, place, failure=key))


@routes.on(events.Edited)
def suspect_drift(turn: Turn, event: events.Edited) -> None:
    session, buffer = live_session(turn.db, event.project), turn.live.projects[event.project].buffers.get(event.file)
    if session is None or buffer is None or not event.hunks or watcher_for(turn, event.project, DRIFT.name) is None:
        return
    goal = goal_of(turn.db, session).text
    key = f"drift:{goal}:{event.file}"
    if goal and latest_moment(turn.db, session.id, Moment.key == key) is None:
        opening = mask("\n".join(buffer.lines[:_GIST_SCAN_LINES])).split("\n")
        gist = "\n".join([line[:200] for line in opening if line.strip()][:_GIST_LINES])
        place = Place(event.file, event.hunks[-1].first)
        words, evidence = f"Your edits at {place} may be off the goal.", f"The user is editing {event.file}."
        cause, detail = _OffGoal(goal=goal), f"{event.file} begins:\n{gist}"
        turn.emit(Offered(event.project, session.id, DRIFT, cause, key, words, evidence, place, detail))
