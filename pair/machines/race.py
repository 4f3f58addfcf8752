"""The `race` machine: two agents attempt one goal, and at most one attempt a round is kept.

Invariants:
- A project has at most one race that is not `met` or `stopped`. No racer starts before the user's yes.
- A round's row is stored before its racers start, and each racer starts at most once for it.
- Only a winner that was proved on the user's tree stays merged.
- A round is left only after its teardown, so in `met`, `held`, `blocked` and `stopped` nothing of it remains,
  but for a winner's branch and a worktree that the user took over.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models import race_rubric as rubric
from pair.models.race import HALTED, UNDECIDED, WORKING, Race, last_round, latest_race, rounds_run, teardown_of

_BARREN_ROUNDS = 2
_ANSWER_WITHIN = timedelta(hours=1)
_LEFT_FOR = timedelta(days=7)
IN_ROUND = ("racing", "judging", "merging", "proving")


def goal_is_met(race: Race, turn: Turn) -> bool:
    return race.latest is not None and rubric.meets(race.terms, race.best)


def at_the_cap(race: Race, turn: Turn) -> bool:
    return rounds_run(turn.db, race) >= race.cap


def keeps_nothing(race: Race, turn: Turn) -> bool:
    return race.barren >= _BARREN_ROUNDS


def a_winner_waits(race: Race, turn: Turn) -> bool:
    one = last_round(turn.db, race)
    return race.state == "blocked" and one is not None and one.state == "unmerged"


def unanswered(race: Race, turn: Turn) -> datetime | None:
    """an hour after its question, unless the user has said yes"""
    is_waiting = not race.task_id and not teardown_of(turn.db, race)
    return race.asked_at + _ANSWER_WITHIN if race.asked_at and is_waiting else None


def abandoned(race: Race, turn: Turn) -> datetime | None:
    """7 days after it halted"""
    return race.asked_at + _LEFT_FOR if race.asked_at and not teardown_of(turn.db, race) else None


RACE = Lifecycle(
    "race",
    Race,
    states={
        "confirming": "The check runs in an untouched worktree, and then the user is asked once.",
        "briefing": "The round's worktrees and its brief are being made.",
        "racing": "The racers are at work.",
        "judging": "The check runs on each attempt.",
        "merging": "The winner goes onto the user's tree.",
        "proving": "The check runs on the user's tree.",
        "met": "The goal is met.",
        "held": "It has run its rounds, or two in a row kept nothing.",
        "blocked": "A program is missing, a worktree failed, or the winner cannot be merged.",
        "stopped": "The user stopped it, or it was refused.",
    },
    edges=[
        Edge("run", ["blocked"], "merging", guard=a_winner_waits, then="go_on"),
        Edge("run", ["confirming", *HALTED], "briefing", then="go_on"),
        Edge("race", ["briefing"], "racing", then="go_on"),
        Edge("judge", ["racing"], "judging", then="go_on"),
        Edge("merge", ["judging"], "merging", then="go_on"),
        Edge("prove", ["merging"], "proving", then="go_on"),
        Edge("close", ["briefing", "proving"], "met", guard=goal_is_met, then="end"),
        Edge("close", IN_ROUND[1:], "held", guard=at_the_cap, then="hold_at_cap"),
        Edge("close", ["judging", "proving"], "held", guard=keeps_nothing, then="hold_barren"),
        Edge("close", IN_ROUND[1:], "briefing", then="go_on"),
        Edge("block", WORKING, "blocked", then="halt"),
        Edge("stop", ["briefing", "proving"], "met", guard=goal_is_met, then="end"),
        Edge("stop", UNDECIDED, "stopped", then="end"),
        Edge("lapse", ["confirming", *HALTED], None, then="lapse"),
    ],
    timeouts=[Timeout("lapse", ["confirming"], unanswered), Timeout("lapse", HALTED, abandoned)],
    current=lambda db, project: list(filter(None, [latest_race(db, project)])),
)
