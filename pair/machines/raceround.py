"""The `raceround` machine: what comes of one round of a race. The `race` machine has the steps that lead there.

Invariants:
- Only a winner that passed the check on the user's own tree is `kept`.
- A winner stays `unmerged` for as long as resuming the race could merge it.
"""

from pair.engine.lifecycle import Edge, Lifecycle
from pair.models.race import RaceRound, running_rounds

RACE_ROUND = Lifecycle(
    "raceround",
    RaceRound,
    states={
        "running": "Its attempts are being made or judged.",
        "unmerged": "It has a winner, which is not yet merged and proved.",
        "kept": "The winner is merged, and held up on the user's tree.",
        "disproved": "The winner did not hold up on the user's tree.",
        "passed_over": "The user's branch moved on, and they resumed without the winner.",
        "nothing": "Neither attempt was fit to keep.",
        "unfinished": "The race was stopped or blocked before it was judged.",
    },
    edges=[
        Edge("win", ["running"], "unmerged"),
        Edge("lose", ["running"], "nothing"),
        Edge("cut", ["running"], "unfinished"),
        Edge("keep", ["unmerged"], "kept"),
        Edge("disprove", ["unmerged"], "disproved"),
        Edge("pass_over", ["unmerged"], "passed_over"),
    ],
    current=running_rounds,
)
