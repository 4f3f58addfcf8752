"""The commands about remarks: rating, listing, explaining and jumping to them."""

from sqlmodel import col, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import from_editor, on_wire, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import editor_for, jump
from pair.features.partner.tool_handlers import Pointers
from pair.features.remarks.events import FirstStepWanted, GateCheck
from pair.features.remarks.gate import reveal
from pair.features.remarks.handlers import mark_seen
from pair.models.message import Message
from pair.models.remark import Moment, Remark, Wait, latest_remarks, pending_moments, recent_remarks
from pair.place import Place
from pair.times import clock
from pair.wire import CardRow

_LISTED = 9
_NONE_YET = "I have made no remark in this project yet."
_SCORERS = {"rule": "by rule", "watcher": "by the Watcher", "decision": "on the decision model's sort"}

routes = Routes()


class JumpAsked(events.InProject):
    pass


def revealable(turn: Turn, project: int) -> list[Moment]:
    """The held remarks that wait only for a break. Each shows as a sign."""
    pending = pending_moments(turn.db, project)
    return [one for one in pending if one.state == "held" and one.waits_for == Wait.BREAK and one.place]


def awaiting_verdict(turn: Turn, project: int) -> list[Remark]:
    return [remark for remark in recent_remarks(turn.db, project, turn.now) if remark.state == "waiting"]


@routes.command("useful", "[N]", shortcut=r"\+\s*([0-9]{0,3})")
def useful(turn: Turn, project: int, number: str) -> None:
    """Rate the last remark useful, or number N of /remarks. In the chat, `+` and `+N` do the same."""
    _rate(turn, project, number, "useful")


@routes.command("noise", "[N]", shortcut=r"-\s*([0-9]{0,3})")
def noise(turn: Turn, project: int, number: str) -> None:
    """Rate the last remark noise, or number N of /remarks. In the chat, `-` and `-N` do the same."""
    _rate(turn, project, number, "noise")


def _rate(turn: Turn, project: int, number: str, verdict: str) -> None:
    listed = _last_seen_list(turn, project) if number else [remark.id for remark in latest_remarks(turn.db, project, 1)]
    if not listed:
        raise PairError(_NONE_YET)
    if number and number not in map(str, range(1, len(listed) + 1)):
        raise PairError(f"The list of remarks goes from 1 to {len(listed)}. /remarks shows it.")
    remark, client = turn.db.get(Remark, listed[int(number or 1) - 1]), turn.client
    if remark is None:
        raise PairError("That remark has been forgotten.")
    turn.emit(events.Rated(project, remark.id, verdict))
    # A remark that is on the screen is marked there, which is answer enough. Neovim shows only one that waits.
    was_sent = client and client.first and client.first <= (remark.message_id or 0)
    if number or not was_sent or (from_editor(turn) and remark.state != "waiting"):
        reply(turn, project, f"Rated {verdict}: {remark.headline}")


def _last_seen_list(turn: Turn, project: int) -> list[int]:
    """It is read from the transcript, so the numbers hold over a restart too."""
    client = turn.client
    query = select(Message).where(
        Message.project_id == project,
        col(Message.id).between(client.first or client.last + 1, client.last) if client else col(Message.id) < 0,
        Message.surface == ("nvim" if from_editor(turn) else "chat"),
        col(Message.extras)["topic"].as_string() == "remarks",
    )
    seen = turn.db.exec(query.order_by(col(Message.id).desc()).limit(1)).first()
    return (
        [remark for row in seen.extras["rows"] or () if row and (remark := row["remark"])]
        if seen
        else [remark.id for remark in latest_remarks(turn.db, project, _LISTED)]
    )


@routes.command("remarks")
def remarks(turn: Turn, project: int, argument: str) -> None:
    """List the project's last nine remarks, newest first."""
    listed = latest_remarks(turn.db, project, _LISTED)
    if not listed:
        reply(turn, project, _NONE_YET)
        return
    lines = [
        f"·· {number} {clock(remark.shown_at, turn.now)} {remark.trigger} {remark.headline} ({remark.state})"
        for number, remark in enumerate(listed, 1)
    ]
    rows: list[CardRow] = [{"place": on_wire(turn, project, remark.place), "remark": remark.id} for remark in listed]
    reply(turn, project, "\n".join(lines), "card", rows=rows, topic="remarks")


@routes.command("why")
def why(turn: Turn, project: int, argument: str) -> None:
    """Show the evidence, the score and the bar behind the last remark."""
    for remark in latest_remarks(turn.db, project, 1):
        moment = turn.db.get_one(Moment, remark.moment_id)
        again = (
            f", firing {moment.repeats + 1} times over one failure"
            if moment.repeats and moment.scorer == "rule"
            else ""
        )
        lines = [
            f"{clock(remark.shown_at, turn.now)} {remark.headline}",
            f"Trigger: {moment.trigger}, that is, {turn.live.features.triggers[moment.trigger].meaning}.",
            f"Evidence: {moment.evidence.removeprefix(remark.headline).strip() or moment.evidence}",
            "It has no score and no bar, only the budget."
            if moment.bar is None
            else f"Score {moment.score}, {_SCORERS[moment.scorer]}{again}; bar {moment.bar}.",
        ]
        reply(turn, project, "\n".join(lines), "card", place=on_wire(turn, project, remark.place))
        return
    reply(turn, project, _NONE_YET)


@routes.command("jump", "[first]", choices=["first"])
def jump_command(turn: Turn, project: int, argument: str) -> None:
    """Go where the last answer pointed, or to a held remark, or to the last one, or else to the last note's first
    step. With `first`, always to that step."""
    if argument.lower() == "first":
        turn.emit(FirstStepWanted(project))
        return
    turn.emit(GateCheck(project))
    turn.emit(JumpAsked(project))


@routes.on(JumpAsked)
def go(turn: Turn, event: JumpAsked) -> None:
    project, editor = event.project, editor_for(turn, event.project)
    held = revealable(turn, project)
    placed = [remark for remark in recent_remarks(turn.db, project, turn.now) if remark.place]
    pointers = turn.live.project_state(project, Pointers)
    if pointers and not (placed and placed[-1].shown_at > pointers[0].at):
        pointer = pointers.pop(0)
        jump(turn, project, editor, pointer.place, pointer.note)
        turn.emit_last(events.Changed(project))
    elif held and held[-1].place:
        jump(turn, project, editor, held[-1].place)
        reveal(turn, held[-1])
    elif placed and placed[-1].place and placed[-1].state in ("waiting", "seen"):
        remark, place, moment = placed[-1], placed[-1].place, turn.db.get_one(Moment, placed[-1].moment_id)
        # The words name the moment's place. The remark's own has followed the text since.
        jump(turn, project, editor, place, (moment.place or place).renamed(moment.words, place), remark.id)
        mark_seen(turn, project, remark.id)
    else:
        turn.emit(FirstStepWanted(project))


@routes.on(events.PlacePicked)
def go_to_picked(turn: Turn, event: events.PlacePicked) -> None:
    # An editor has gone there by itself, and the user may have moved on.
    if not from_editor(turn):
        place = Place(event.file, event.line)
        remark = turn.db.get(Remark, event.remark) if event.remark else None
        if remark and remark.place and place == turn.db.get_one(Moment, remark.moment_id).place:
            place = remark.place
        jump(turn, event.project, editor_for(turn, event.project), place)
    if event.remark:
        mark_seen(turn, event.project, event.remark)
