"""The `agent_turn` machine: a coding agent at work.

Invariants:
- While one is working, its session is not abandoned, and Pair makes no remark of its own accord.
- An agent that is killed or interrupted sends no stop, so silence ends its turn too.
- It adds nothing to the user's active time.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.agent_turn import AgentTurn, working_turns

SILENCE = timedelta(minutes=10)


def silent_for_long(work: AgentTurn, turn: Turn) -> datetime:
    """10 minutes after its hook last ran"""
    return work.heard_at + SILENCE


AGENT_TURN = Lifecycle(
    "agent_turn",
    AgentTurn,
    states={
        "working": "The agent has a request, or has called a tool.",
        "stopped": "It said that it has stopped.",
        "silent": "Its hook has not run for 10 minutes.",
        "cut": "The session ended first. What the agent does next starts another.",
    },
    edges=[
        Edge("stop", ["working"], "stopped", then="let_go"),
        Edge("fall_silent", ["working"], "silent", then="let_go"),
        Edge("cut", ["working"], "cut", then="let_go"),
    ],
    timeouts=[Timeout("fall_silent", ["working"], silent_for_long)],
    current=working_turns,
)
