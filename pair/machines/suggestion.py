"""The `suggestion` machine: a change that Pair offered, and what became of it.

Invariants:
- It is `accepted` only when the editor has applied it, or its file has been written at the user's word.
- It stays `offered` only while its lines are those that the model read.
- Taking it is a landing, and a useful verdict on its remark. An edit over its lines is neither.
- When its session has ended, it is `kept` only if it was saved or still stands in a buffer.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.suggestion import SHAPES, TAKEN, Suggestion, followed_suggestions

_PATIENCE = timedelta(minutes=10)
_PIECES_WAIT = timedelta(days=7)


def still_stands(suggestion: Suggestion, turn: Turn) -> bool:
    project = turn.live.projects.get(suggestion.project_id)
    return suggestion.saved_at is not None or (project is not None and suggestion.file in project.buffers)


def left_alone(suggestion: Suggestion, turn: Turn) -> datetime:
    """10 minutes after it was offered, or 7 days for a task's"""
    return suggestion.offered_at + (_PIECES_WAIT if suggestion.origin in (*SHAPES, "task") else _PATIENCE)


def lived_with(suggestion: Suggestion, turn: Turn) -> datetime | None:
    """10 minutes after it was taken"""
    return suggestion.taken_at and suggestion.taken_at + _PATIENCE


SUGGESTION = Lifecycle(
    "suggestion",
    Suggestion,
    states={
        "offered": "It shows as a diff, or waits its turn to.",
        "accepted": "The user took it.",
        "dismissed": "The user declined it.",
        "ignored": "The user edited its lines, or left it alone.",
        "stale": "Its lines are no longer what the model read.",
        "edited": "The user took it, and then changed it.",
        "undone": "The user took it back, or never saved it.",
        "kept": "It still stood after 10 minutes, or when the session ended.",
    },
    edges=[
        # The editor may have applied it just as it went off offer.
        Edge("take", ["offered", "dismissed", "ignored", "stale"], "accepted", then="take"),
        Edge("dismiss", ["offered"], "dismissed", then="decline"),
        Edge("edit_there", ["offered"], "ignored", then="pass_over"),
        Edge("lapse", ["offered"], "ignored", then="record"),
        Edge("outdate", ["offered"], "stale", then="record"),
        Edge("edit_there", ["accepted"], "edited", then="record"),
        Edge("undo", TAKEN, "undone", then="record"),
        Edge("redo", ["undone"], "accepted", then="record"),
        Edge("settle", ["accepted"], "kept", guard=still_stands, then="record"),
        Edge("settle", ["kept"], None, guard=still_stands),
        Edge("settle", ["accepted", "kept"], "undone", then="record"),
    ],
    timeouts=[Timeout("lapse", ["offered"], left_alone), Timeout("settle", ["accepted"], lived_with)],
    current=followed_suggestions,
)
