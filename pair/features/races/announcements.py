"""What a race says, and what it leaves for Working and for recall."""

from pair.engine.speech import announce, say
from pair.engine.turn import Turn
from pair.features.races.next_job import Environments
from pair.features.races.wording import halt_text, round_digest, standing
from pair.features.tasks.events import TaskBlocked, TaskCancelled, TaskFinished, TaskMoved
from pair.machines.race import RACE
from pair.models.knowledge import family_of
from pair.models.race import Race, RaceRound, last_round, rounds_of
from pair.models.session import live_session
from pair.phrasing import counted
from pair.search import store


def tell(turn: Turn, race: Race, text: str, kind: str = "say") -> None:
    """Say `text` for the race: where the user asked until they have agreed to it, and after that in the chat."""
    message = (say if race.task_id else announce)(turn, race.project_id, text, kind)
    race.said = [*race.said, message.id]


def close_round(turn: Turn, race: Race, one: RaceRound) -> None:
    one.digest = round_digest(race, one)
    tell(turn, race, one.digest, "card")
    if race.task_id:
        turn.emit(TaskMoved(race.project_id, race.task_id, f"round {one.number} of {race.cap}", one.digest))


@RACE.action
def halt(race: Race, turn: Turn) -> None:
    race.asked_at = turn.now
    needs = halt_text(turn.db, race)
    tell(turn, race, needs)
    if race.task_id:
        turn.emit(TaskBlocked(race.project_id, race.task_id, " ".join(needs.split()), _is_watched(turn, race)))


@RACE.action
def end(race: Race, turn: Turn) -> None:
    race.ended_at = turn.now
    turn.live.feature_state.get(Environments).by_race.pop(race.id, None)
    result = standing(turn.db, race)
    tell(turn, race, result, "say" if race.baseline else "error")
    if race.task_id and race.state == "met":
        told = _is_watched(turn, race)
        turn.emit(TaskFinished(race.project_id, race.task_id, True, result, action="race status", told=told))
    elif race.task_id:
        turn.emit(TaskCancelled(race.project_id, race.task_id))
    if last_round(turn.db, race):
        _remember(turn, race, result)


def _is_watched(turn: Turn, race: Race) -> bool:
    return bool(turn.live.attached(race.project_id, "chat", "cli"))


def _remember(turn: Turn, race: Race, result: str) -> None:
    family, session = family_of(turn.db, race.project_id), live_session(turn.db, race.project_id)
    rounds, terms = rounds_of(turn.db, race), race.terms
    racers = " against ".join(f"{name} ({label})" for name, (label, _) in race.racers.items())
    wins = [
        f"{one.winner} won round {one.number}, merged as {one.winning.commit[:7]}."
        for one in rounds
        if one.state == "kept" and one.winning
    ]
    text = (
        f'A race for "{terms.goal}": {racers}, checked by `{terms.check}`, in {counted(len(rounds), "round")}. '
        f"{' '.join(wins) or 'Nothing was kept.'} {result}"
    )
    # A race that ends between sessions is shelved by itself.
    own = f"{store.session_key(turn.db, family, 0)}race{race.id}"
    key = store.session_key(turn.db, family, session.id) if session else own
    line = store.Draft(id=own, kind="note", session=key, at=turn.now, text=text, speaker="pair", goal=terms.goal)
    store.add_lines(turn.db, family, [line])
