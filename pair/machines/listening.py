"""The `listening` machine: the microphone, from the user's key to the words.

Invariants:
- The recorder runs only in `recording`, which only the user's own command enters, and which the status shows.
- All projects together have one open listening at most, and it has a deadline.
- It is never taken up again after a restart.
- What a listening without a meeting hears is a question: never the goal, a command or a yes.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.limits import QUESTION_SECONDS, RECORDING_SECONDS
from pair.models.listening import OPEN, Listening, listenings_of

_FOR_A_QUESTION = timedelta(minutes=3)
_FOR_A_MEETING = timedelta(hours=1)


def long_enough(listening: Listening, turn: Turn) -> datetime:
    """60 seconds after a question began; for a meeting, 12 hours"""
    return listening.began_at + timedelta(seconds=RECORDING_SECONDS if listening.meeting_id else QUESTION_SECONDS)


def too_slow(listening: Listening, turn: Turn) -> datetime:
    """3 minutes after the microphone went off; for a meeting, an hour"""
    return (listening.stopped_at or turn.now) + (_FOR_A_MEETING if listening.meeting_id else _FOR_A_QUESTION)


LISTENING = Lifecycle(
    "listening",
    Listening,
    states={
        "recording": "The microphone is on.",
        "transcribing": "The microphone is off, and the last of the speech is becoming text.",
        "heard": "All that was said, if anything, has been passed on.",
        "dropped": "The user pressed Esc or left, or its meeting was called off.",
        "failed": "The recorder, the model or the daemon failed. The chat has the reason.",
    },
    edges=[
        Edge("stop", ["recording"], "transcribing", then="switch_off"),
        Edge("finish", OPEN, "heard", then="close"),
        Edge("drop", OPEN, "dropped", then="close"),
        Edge("fail", OPEN, "failed", then="close"),
        Edge("time_out", ["transcribing"], "failed", then="time_out"),
    ],
    timeouts=[Timeout("stop", ["recording"], long_enough), Timeout("time_out", ["transcribing"], too_slow)],
    current=listenings_of,
)
