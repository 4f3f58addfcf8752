"""Showing a remark, and taking the user's verdict from a rating or from what they do next."""

from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import Hunk
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.events import GateCheck, MomentSaid, RemarkShown
from pair.machines.remark import REMARK
from pair.models.message import Message
from pair.models.remark import Moment, Remark, latest_moment, recent_remarks
from pair.models.run import latest_runs
from pair.models.session import live_session
from pair.models.work import touch_of

_STILL_EDITING = timedelta(minutes=2)
_NEAR_LINES = 2
_BULK_LINES = 20
_LABELS = {"useful": "✓ useful", "noise": "✗ noise"}

routes = Routes()


@REMARK.action
def hand_over(remark: Remark, turn: Turn) -> None:
    moment = turn.db.get_one(Moment, remark.moment_id)
    cause = turn.live.features.cause_of(moment)
    in_editor = moment.words + cause.hint(turn.db, ":Pair ")
    remark.message_id = say(
        turn,
        remark.project_id,
        remark.text,
        "remark",
        "both",
        remark=remark.id,
        place=on_wire(turn, remark.project_id, remark.place),
        actions="+ useful - noise",
        seconds=cause.shown_seconds,
        editor_text=in_editor if in_editor != remark.text else None,
    ).id
    to_ledger(turn, remark.project_id, "said", f"{remark.trigger}: {remark.headline}", remark.place, remark.id)


@REMARK.action
def rate(remark: Remark, turn: Turn) -> None:
    remark.rated_at, remark.tunes = turn.now, True
    _settle(remark, turn, remark.state)


@REMARK.action
def count(remark: Remark, turn: Turn) -> None:
    _settle(remark, turn, "counted useful")


@REMARK.action
def settle(remark: Remark, turn: Turn) -> None:
    _settle(remark, turn, remark.state)


def _settle(remark: Remark, turn: Turn, verdict: str) -> None:
    label = _LABELS.get(remark.state)
    for client in turn.live.attached(remark.project_id):
        turn.send(client, "verdict", remark=remark.id, state=remark.state, label=label)
    if label and (message := turn.db.get(Message, remark.message_id)):
        # For a chat that opens later.
        message.extras = {**message.extras, "actions": label}
    to_ledger(turn, remark.project_id, "verdict", f"{verdict}: {remark.headline}", remark.place, remark.id)
    turn.emit_last(GateCheck(remark.project_id))


@routes.on(MomentSaid)
def show(turn: Turn, event: MomentSaid) -> None:
    moment = turn.db.get_one(Moment, event.moment)
    if moment.quiet:
        return
    trigger = turn.live.features.triggers[moment.trigger]
    said_before = Moment.key == moment.key, Moment.state == "said", Moment.id != moment.id
    remark = Remark(
        project_id=event.project,
        session_id=moment.session_id,
        moment_id=moment.id,
        trigger=moment.trigger,
        text=moment.words + turn.live.features.cause_of(moment).hint(turn.db, "/"),
        shown_at=turn.now,
        user_was_there=_is_being_edited(turn, moment),
        # With no session, nobody may be there to answer it.
        tunes=live_session(turn.db, event.project) is not None,
        repeated=trigger.expects_answer and latest_moment(turn.db, moment.session_id, *said_before) is not None,
    )
    REMARK.create(turn, remark.point_at(moment.place))
    REMARK.fire(turn, remark, "hand_over")
    turn.emit(RemarkShown(event.project, moment.id, remark.id))


def _is_being_edited(turn: Turn, moment: Moment) -> bool:
    touch = touch_of(turn.db, moment.session_id, moment.file) if moment.file else None
    near = [
        changed.timestamp
        for changed in (touch.changed_lines() if touch else [])
        if abs(changed.line - moment.line) <= _NEAR_LINES
    ]
    if not near or turn.now.timestamp() - max(near) > _STILL_EDITING.total_seconds():
        return False
    return not any(run.at.timestamp() >= max(near) for run in latest_runs(turn.db, moment.session_id, 1))


@routes.on(events.BufferChanged)
def read_edit(turn: Turn, event: events.BufferChanged) -> None:
    is_bulk = sum(max(hunk.added, hunk.removed) for hunk in event.hunks) > _BULK_LINES
    for remark in list(recent_remarks(turn.db, event.project, turn.now)):
        is_there = False
        for hunk in event.hunks if remark.file == event.file else ():
            is_there |= _touches(hunk, remark.line)
            remark.line = hunk.follow(remark.line)
        if isinstance(event, events.Edited) and not (is_there and is_bulk):
            REMARK.fire(turn, remark, "edit_there" if is_there else "see")


def _touches(hunk: Hunk, line: int) -> bool:
    return hunk.first - _NEAR_LINES <= line <= hunk.first + max(hunk.removed - 1, 0) + _NEAR_LINES


@routes.on(events.Landed)
def take_down_outdated(turn: Turn, event: events.Landed) -> None:
    """A remark on a failure that has passed since leaves the buffer, and counts for nothing."""
    for remark in recent_remarks(turn.db, event.project, turn.now):
        if remark.state == "waiting":
            cause = turn.live.features.cause_of(turn.db.get_one(Moment, remark.moment_id))
            if not cause.still_holds(turn.db, event.project):
                REMARK.fire(turn, remark, "see")


@routes.on(events.Rated)
def take_verdict(turn: Turn, event: events.Rated) -> None:
    REMARK.fire(turn, _remark(turn, event.project, event.remark), event.verdict)


def mark_seen(turn: Turn, project: int, number: int) -> None:
    """Note that the user jumped to a remark's place, by whichever key or click."""
    remark = _remark(turn, project, number)
    REMARK.fire(turn, remark, "see")
    moment = turn.db.get_one(Moment, remark.moment_id)
    turn.live.features.cause_of(moment).on_visited(turn, moment)


def _remark(turn: Turn, project: int, number: int) -> Remark:
    remark = turn.db.get(Remark, number)
    if remark is None or remark.project_id != project:
        raise PairError("This project has no such remark.")
    return remark
