"""What to tell a user who types a bare yes while a race waits to start."""

from pair.engine.turn import Turn
from pair.models.race import undecided_races


def how_to_answer(turn: Turn, project: int) -> str | None:
    if any(
        race.state == "confirming" and race.baseline and not race.task_id for race in undecided_races(turn.db, project)
    ):
        return "Say /race yes to start the race, or /race stop."
    return None
