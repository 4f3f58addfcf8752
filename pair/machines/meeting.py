"""The `meeting` machine.

Invariants:
- A project has at most one running meeting, and each has a deadline, so Pair is never silenced for good.
- A calendar's meeting that the user has ended or cancelled does not come back with the next reading.
- What is found in a record is only proposed. Nothing in a calendar or a record is ever run.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.limits import MEETING_MODEL_WAITS
from pair.models.listening import is_listened_to
from pair.models.meeting import (
    COMING,
    Meeting,
    heard_in,
    running_meeting,
    unfinished_meetings,
)

_NOTICE = timedelta(minutes=5)
_SILENCE = timedelta(hours=2)
_OVERRUN = timedelta(minutes=2)
LONGEST = timedelta(hours=12)
_READING = timedelta(minutes=5)


def has_audio(meeting: Meeting, turn: Turn) -> bool:
    return bool(meeting.recording) or is_listened_to(turn.db, meeting.id)


def has_words(meeting: Meeting, turn: Turn) -> bool:
    return bool(meeting.typed or (meeting.transcript and not meeting.recording) or heard_in(turn.db, meeting.id, 1))


def has_a_record(meeting: Meeting, turn: Turn) -> bool:
    return has_audio(meeting, turn) or has_words(meeting, turn)


def has_no_record(meeting: Meeting, turn: Turn) -> bool:
    return not has_a_record(meeting, turn)


def shortly_before(meeting: Meeting, turn: Turn) -> datetime:
    """5 minutes before its start"""
    return max(meeting.starts_at - _NOTICE, turn.now)


def its_start(meeting: Meeting, turn: Turn) -> datetime | None:
    """at its start, or when the meeting before it is over"""
    is_over = meeting.ends_at is not None and meeting.ends_at <= turn.now
    return None if is_over or running_meeting(turn.db, meeting.project_id) else max(meeting.starts_at, turn.now)


def its_end(meeting: Meeting, turn: Turn) -> datetime:
    """at its end, or 2 minutes after its transcript last grew; with no end, after 2 hours without a line"""
    heard_at = meeting.recorded_at or meeting.starts_at
    if meeting.ends_at is None:
        end = heard_at + _SILENCE
    else:
        may_overrun = meeting.transcript or is_listened_to(turn.db, meeting.id)
        end = max(meeting.ends_at, heard_at + _OVERRUN) if may_overrun else meeting.ends_at
    return max(min(end, meeting.starts_at + LONGEST), turn.now)


def overdue(meeting: Meeting, turn: Turn) -> datetime:
    """5 minutes after the model's time for it is up"""
    model_seconds = MEETING_MODEL_WAITS * turn.config.model.timeout_seconds if turn.config.model else 0
    return (meeting.reading_at or turn.clock) + _READING + timedelta(seconds=model_seconds)


MEETING = Lifecycle(
    "meeting",
    Meeting,
    states={
        "scheduled": "A calendar has it, or the user has just named it.",
        "near": "It begins in 5 minutes or less, and its brief is offered.",
        "running": "Ordinary remarks are held, and chat lines and a transcript are its record.",
        "transcribing": "Its recording, or the last that the microphone heard, is becoming text.",
        "reading": "Its record is being read for decisions, open questions and commitments.",
        "noted": "What was found has been proposed.",
        "over": "It ended with no record.",
        "cancelled": "The user called it off, and its record is not read.",
        "dropped": "The calendar no longer has it at this time.",
    },
    edges=[
        Edge("approach", ["scheduled"], "near", then="approach"),
        Edge("begin", COMING, "running", then="begin"),
        Edge("end", ["running"], "transcribing", guard=has_audio, then="transcribe"),
        Edge("end", ["running"], "reading", guard=has_words, then="take_notes"),
        Edge("end", ["near", "running"], "over"),
        Edge("read", ["scheduled", "noted"], "transcribing", guard=has_audio, then="transcribe"),
        Edge("transcribed", ["transcribing"], "reading", guard=has_words, then="take_notes"),
        Edge("transcribed", ["transcribing"], "noted"),
        Edge("read", ["scheduled", "noted"], "reading", then="take_notes"),
        Edge("read", ["reading"], None, then="take_notes"),
        Edge("note", ["reading"], "noted"),
        Edge("give_up", ["reading"], "noted", then="give_up"),
        Edge("cancel", [*COMING, "running", "transcribing", "reading"], "cancelled", then="discard"),
        Edge("drop", [*COMING, "running"], "dropped", guard=has_no_record, then="discard"),
    ],
    timeouts=[
        Timeout("approach", ["scheduled"], shortly_before),
        Timeout("begin", ["near"], its_start),
        Timeout("end", ["near", "running"], its_end),
        Timeout("give_up", ["reading"], overdue),
    ],
    on_exit={"running": "leave", "reading": "drop_heard_lines"},
    current=unfinished_meetings,
)
