"""The `routine` machine: a sequence of commands that Pair has noticed, and what the user made of it.

Invariants:
- Only the user's own command accepts one, and the acceptance is of those very commands: any change takes it back.
- One with a masked or clipped command is never accepted.
- Nothing here runs a command.
- A declined one is not proposed again. A forgotten one keeps no text, and is learned again only from new sessions.
"""

from pair.engine.lifecycle import Edge, Lifecycle
from pair.engine.turn import Turn
from pair.models.routine import KEPT, Routine, routines_of
from pair.privacy.stored_commands import why_altered


def is_whole(routine: Routine, turn: Turn) -> bool:
    return not any(why_altered(step.command) for step in routine.invocations)


ROUTINE = Lifecycle(
    "routine",
    Routine,
    states={
        "proposed": "Pair has learned it, or the user has changed it. It cannot run.",
        "accepted": "It runs when the user asks.",
        "declined": "It cannot run, and is not proposed again.",
        "forgotten": "Its name and commands are gone.",
    },
    edges=[
        Edge("accept", KEPT, "accepted", guard=is_whole, then="seal"),
        Edge("correct", KEPT, "proposed", then="ask_again"),
        Edge("decline", KEPT, "declined", then="shelve"),
        Edge("forget", KEPT, "forgotten", then="erase"),
    ],
    current=routines_of,
)
