"""Making cards from moments, following what the user does with them, and `/move`."""

import re

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import draft_command, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import InProject
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.events import Admitted, MomentSaid, Withdrawn
from pair.features.tasks.events import TaskCancelled
from pair.machines.move import MOVE, still_stands, task_of
from pair.models.move import UNDER_WAY, Move, moves_of, standing_moves
from pair.models.remark import Moment, pending_moments
from pair.models.task import UNFINISHED, Task, latest_tasks
from pair.privacy.cleaning import cleaned_line

_MARKS = "✓✗○ "
_VERBS = ("take", "decline", "change", "undo")
_ARGUMENT = re.compile(rf"(?:({'|'.join(_VERBS)})\s*)?#?([0-9]{{1,9}})(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_USAGE = "Say /move take, decline, change or undo, and a card's number. /now shows the cards."

routes = Routes()


class MovesShown(InProject):
    moves: tuple[int, ...]


class _Ran(events.InProject):
    """A card's command is over. A task numbered `first_task` is one that it started."""

    move: int
    first_task: int


@MOVE.action
def record(move: Move, turn: Turn) -> None:
    move.answered_at = turn.now
    if move.seen_at:
        to_ledger(turn, move.project_id, "verdict", f"move {move.number} {_spelled(move)}: {move.text}", move.place)


@MOVE.action
def answer(move: Move, turn: Turn) -> None:
    """The user has dealt with it, so Pair has no more need to say it."""
    move.seen_at = move.seen_at or turn.now
    record(move, turn)
    for moment in pending_moments(turn.db, move.project_id):
        if moment.id == move.moment_id:
            turn.emit(Withdrawn(move.project_id, moment.id, "you answered its card"))


@MOVE.action
def run(move: Move, turn: Turn) -> None:
    move.task_id = turn.live.features.cause_of(move).blocked_task()
    # Ahead of the check of causes, which must know of the task.
    turn.closing = {_Ran(move.project_id, move.id, Task.next_number(turn.db, move.project_id)): None, **turn.closing}
    answer(move, turn)


@MOVE.action
def reopen(move: Move, turn: Turn) -> None:
    move.answered_at = None


def _spelled(move: Move) -> str:
    return move.state.replace("_", " ")


@routes.on(Admitted)
def make_card(turn: Turn, event: Admitted) -> None:
    moment = turn.db.get_one(Moment, event.moment)
    cause, kind = turn.live.features.cause_of(moment), turn.live.features.card_of(moment)
    key = cause.card_key(moment)
    move = next((move for move in standing_moves(turn.db, event.project, turn.now) if move.key == key), None)
    is_same = move is not None and move.action == moment.action
    if move and is_same and cause.is_answered_by(move, moment):
        if move.state == "declined" and kind.declining_silences:
            turn.emit(Withdrawn(event.project, moment.id, "you declined its card"))
        return
    if move and is_same and move.state == "open":
        move.moment_id = moment.id
        return
    if move:
        MOVE.fire(turn, move, "replace")
    evidence = [line for line in moment.evidence.splitlines() if line.lstrip(_MARKS) not in moment.headline]
    move = Move(
        project_id=event.project,
        session_id=moment.session_id,
        number=Move.next_number(turn.db, event.project),
        moment_id=moment.id,
        kind=kind.name,
        trigger=moment.trigger,
        cause=moment.cause,
        key=key,
        text=event.card_text.removesuffix(":"),
        evidence="\n".join(evidence),
        action=moment.action,
        offered_at=turn.now,
        until=moment.expires_at if kind.ends_with_moment and moment.expires_at else turn.now + kind.lasts,
    )
    MOVE.create(turn, move.point_at(moment.place))


@routes.on(MomentSaid)
def note_said(turn: Turn, event: MomentSaid) -> None:
    for move in standing_moves(turn.db, event.project, turn.now):
        if move.moment_id == event.moment:
            move.seen_at = move.seen_at or turn.now


@routes.on(MovesShown)
def note_shown(turn: Turn, event: MovesShown) -> None:
    for move in moves_of(turn.db, event.project, col(Move.id).in_(event.moves), col(Move.seen_at).is_(None)):
        move.seen_at = turn.now


@routes.on(events.Changed)
def check_cards(turn: Turn, event: events.Changed) -> None:
    for move in standing_moves(turn.db, event.project, turn.now):
        MOVE.fire(turn, move, "check")


@routes.on(events.SessionEnding)
def leave_with_session(turn: Turn, event: events.SessionEnding) -> None:
    for move in standing_moves(turn.db, event.project, turn.now):
        if turn.live.features.card_of(move).ends_with_session:
            MOVE.fire(turn, move, "lapse")


@routes.on(events.Commanded)
def note_command(turn: Turn, event: events.Commanded) -> None:
    """Typing a card's action is taking it. A command that is refused rolls this back with it."""
    command = " ".join([event.name, *event.argument.split()])
    for move in standing_moves(turn.db, event.project, turn.now):
        if move.state == "open" and command == move.action:
            MOVE.fire(turn, move, "take")
        elif command == _reversal_of(turn, move):
            MOVE.fire(turn, move, "take_back")


@routes.on(_Ran)
def adopt_task(turn: Turn, event: _Ran) -> None:
    for task in latest_tasks(turn.db, event.project, 1, Task.number == event.first_task):
        turn.db.get_one(Move, event.move).task_id = task.id


@routes.on(TaskCancelled)
def note_cancelled(turn: Turn, event: TaskCancelled) -> None:
    for move in moves_of(turn.db, event.project, Move.task_id == event.task, col(Move.state).in_(UNDER_WAY)):
        MOVE.fire(turn, move, "take_back")


def _reversal_of(turn: Turn, move: Move) -> str | None:
    words = (move.instead or move.action).split()
    reversal = turn.live.features.reversals.get(" ".join(words[:2]).lower())
    return reversal and " ".join([reversal, *words[2:3]])


def _command(turn: Turn, move: Move, command: str) -> None:
    name, *rest = command.split(maxsplit=1)
    turn.emit(events.Commanded(move.project_id, name.lower(), "".join(rest)))


@routes.command("move", "take|decline|undo N | change N [COMMAND]", choices=_VERBS)
def move_command(turn: Turn, project: int, argument: str) -> None:
    """Take or decline a card of /now, run another command in its place, or take that back."""
    found = _ARGUMENT.fullmatch(argument)
    verb = ((found and found[1]) or "take").lower()
    if found is None or (found[3] and verb != "change"):
        raise PairError(_USAGE)
    move = next(iter(moves_of(turn.db, project, Move.number == int(found[2]))), None)
    if move is None:
        raise PairError(f"There is no move {found[2]}. /now shows the cards.")
    if verb == "undo":
        _undo(turn, move)
    elif verb == "decline" and MOVE.fire(turn, move, "decline"):
        reply(turn, project, f"Move {move.number} is declined.", actions=f"/move undo {move.number}")
    elif verb == "decline" or move.state not in ("open", "taken_back"):
        raise PairError(f"Move {move.number} is {_spelled(move)}. /now shows the cards that stand.")
    elif not still_stands(move, turn):
        raise PairError(f"Move {move.number} no longer applies. /now shows the cards that stand.")
    elif verb == "change":
        _change(turn, move, (found[3] or "").strip().removeprefix("/").strip())
    else:
        move.instead = ""
        MOVE.fire(turn, move, "take")
        _command(turn, move, move.action)


def _change(turn: Turn, move: Move, command: str) -> None:
    if command.lower().split()[:1] == ["move"]:
        raise PairError("Give the command to run in its place, which cannot be /move.")
    if command:
        move.instead = cleaned_line(command)
        MOVE.fire(turn, move, "take" if move.instead == move.action else "change")
        _command(turn, move, command)
    else:
        draft_command(turn, move.project_id, f"move change {move.number} {move.action}")


def _undo(turn: Turn, move: Move) -> None:
    task, reversal = task_of(turn, move), _reversal_of(turn, move)
    if MOVE.fire(turn, move, "reopen"):
        reply(turn, move.project_id, f"Move {move.number} is back in Now.")
    elif move.state == "declined":
        raise PairError(f"Move {move.number} no longer applies.")
    elif not MOVE.fire(turn, move, "take_back"):
        raise PairError(f"Move {move.number} is {_spelled(move)}, so there is nothing to take back.")
    elif task and task.state in UNFINISHED:
        _command(turn, move, f"cancel {task.number}")
    elif reversal:
        _command(turn, move, reversal)
    else:
        done = f"/{move.instead or move.action} has run, and what it did stays."
        reply(turn, move.project_id, f"Move {move.number} is marked as taken back. {done}")
