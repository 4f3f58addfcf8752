"""What the `meeting` machine does on its edges, and the events that move it."""

from sqlmodel import col, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.meetings import transcript
from pair.features.meetings.events import CalendarsRead, MeetingCommanded, MeetingNeared, MeetingRead, TranscriptChanged
from pair.features.meetings.jobs import NotesTaken, TakeNotes
from pair.features.meetings.occurrence import Occurrence, name_of
from pair.features.meetings.record import transcript_of
from pair.features.meetings.sources import watched
from pair.features.meetings.wording import next_meeting
from pair.features.remarks import events as gate
from pair.features.sessions.hearing import hearing_projects
from pair.language.times import spelled
from pair.machines.meeting import LONGEST, MEETING, has_a_record
from pair.models.meeting import (
    Meeting,
    latest_meetings,
    meetings_in,
    running_meeting,
    unfinished_meetings,
)
from pair.models.message import Message
from pair.models.session import live_session

_MOST_AHEAD = 100

routes = Routes()


@MEETING.action
def approach(meeting: Meeting, turn: Turn) -> None:
    turn.emit(MeetingNeared(meeting.project_id, meeting.id))


@MEETING.action
def begin(meeting: Meeting, turn: Turn) -> None:
    meeting.began_at = turn.now
    turn.emit(_FloorChanged(meeting.project_id))


@MEETING.action
def leave(meeting: Meeting, turn: Turn) -> None:
    meeting.ended_at = turn.now
    watched(turn.live).pop(TranscriptChanged(meeting.project_id, meeting.id), None)
    turn.emit(_FloorChanged(meeting.project_id))


@MEETING.action
def take_notes(meeting: Meeting, turn: Turn) -> None:
    meeting.reading_at, meeting.told_at, meeting.trouble = turn.clock, None, ""
    said = {one.id: one for one in turn.db.exec(select(Message).where(col(Message.id).in_(meeting.typed)))}
    typed = (
        line
        for number, message in enumerate(map(said.get, meeting.typed), 1)
        for line in (transcript.typed(number, message.text, f"{message.at.astimezone():%H:%M}") if message else ())
    )
    job = TakeNotes(
        meeting.project_id,
        meeting.id,
        meeting.title,
        meeting.began_at or turn.now,
        tuple(typed),
        tuple(meeting.answered),
        transcript_of(turn, meeting),
        turn.config.model,
        asked=turn.client is not None,
    )
    turn.start(f"meeting:{meeting.id}", meeting.project_id, job)


@MEETING.action
def give_up(meeting: Meeting, turn: Turn) -> None:
    meeting.trouble = "Its record took too long to read."
    turn.cancel(f"meeting:{meeting.id}")
    turn.emit(MeetingRead(meeting.project_id, meeting.id))


@MEETING.action
def discard(meeting: Meeting, turn: Turn) -> None:
    meeting.typed, meeting.transcript = [], None
    turn.cancel(f"meeting:{meeting.id}")
    turn.emit_last(gate.GateCheck(meeting.project_id))


class _FloorChanged(events.InProject):
    """A meeting has begun or stopped running."""


@routes.on(_FloorChanged)
def make_way(turn: Turn, event: events.InProject) -> None:
    for meeting in meetings_in(turn.db, event.project, "near"):
        MEETING.schedule(turn, meeting)
    turn.emit_last(gate.GateCheck(event.project))


@routes.on(events.Spoke, TranscriptChanged)
def keep_going(turn: Turn, event: events.InProject) -> None:
    meeting = running_meeting(turn.db, event.project)
    if meeting and (meeting.ends_at is None or isinstance(event, TranscriptChanged)):
        meeting.recorded_at = turn.now
        MEETING.schedule(turn, meeting)


@routes.on(CalendarsRead)
def follow_calendars(turn: Turn, event: CalendarsRead) -> None:
    if event.agenda is None:
        return
    planned = [one for one in event.agenda.occurrences if one.is_meeting and one.ends_at > turn.now][:_MOST_AHEAD]
    attended = set(hearing_projects(turn))
    recent = Meeting.origin == "calendar", Meeting.state != "dropped", Meeting.starts_at > turn.now - LONGEST
    known = {(m.project_id, name_of(m.title), m.starts_at): m for m in turn.db.exec(select(Meeting).where(*recent))}
    for project in sorted(attended | {project for project, *_ in known}):
        for one in planned:
            meeting = known.pop((project, name_of(one.title), one.starts_at), None)
            if meeting and (meeting.ends_at, meeting.previous_at) != (one.ends_at, one.previous_at):
                meeting.ends_at, meeting.previous_at = one.ends_at, one.previous_at
                MEETING.schedule(turn, meeting)
            elif meeting is None and project in attended:
                _schedule(turn, project, one)
    for gone in known.values():
        MEETING.fire(turn, gone, "drop")


def _schedule(turn: Turn, project: int, planned: Occurrence) -> None:
    times = planned.model_dump(include={"title", "starts_at", "ends_at", "previous_at"})
    MEETING.create(turn, Meeting(project_id=project, origin="calendar", **times))


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for meeting in meetings_in(turn.db, None, "reading"):
        MEETING.fire(turn, meeting, "read")


@routes.on(NotesTaken)
def propose(turn: Turn, event: NotesTaken) -> None:
    meeting = turn.db.get(Meeting, event.meeting)
    if meeting and MEETING.fire(turn, meeting, "note"):
        meeting.trouble = event.trouble
        for proposal in (*event.found, MeetingRead(event.project, meeting.id)):
            turn.emit(proposal)


@routes.on(MeetingCommanded)
def obey(turn: Turn, event: MeetingCommanded) -> None:
    {"start": _start, "end": _end, "cancel": _cancel, "notes": _read_file}[event.verb](turn, event)


def _by_hand(turn: Turn, event: MeetingCommanded, origin: str) -> Meeting:
    session = live_session(turn.db, event.project)
    meeting = Meeting(
        project_id=event.project,
        session_id=session.id if session else None,
        title=event.title or "Meeting",
        origin=origin,
        starts_at=turn.now,
    )
    return MEETING.create(turn, meeting)


def _start(turn: Turn, event: MeetingCommanded) -> None:
    """With no other name, it is the calendar's meeting that is on or about to be."""
    meeting = next_meeting(meetings_in(turn.db, event.project, "near", "running"), turn.now, event.title)
    running = running_meeting(turn.db, event.project)
    if running and running is not meeting:
        raise PairError(f"{running.title} is on. /meeting end ends it.")
    meeting = meeting or _by_hand(turn, event, "hand")
    MEETING.fire(turn, meeting, "begin")
    until = f" until {spelled(meeting.ends_at, turn.now)}" if meeting.ends_at else ""
    text = f"{meeting.title} is on{until}. Pair holds its remarks, and lines that you type here are the record."
    reply(turn, event.project, text, actions="/meeting end · /meeting follow FILE · /ask QUESTION")
    if event.transcript:
        turn.emit(events.Commanded(event.project, "meeting", f"follow {event.transcript}"))


def _end(turn: Turn, event: MeetingCommanded) -> None:
    meeting = running_meeting(turn.db, event.project)
    if meeting is None:
        raise PairError("No meeting is on. /meeting start begins one.")
    MEETING.fire(turn, meeting, "end")
    what_next = "Reading its record…" if has_a_record(meeting, turn) else "It has no record."
    reply(turn, event.project, f"{meeting.title} is over. {what_next}")


def _cancel(turn: Turn, event: MeetingCommanded) -> None:
    unfinished = unfinished_meetings(turn.db, event.project)
    cached_query = [one for state in ("running", "reading", "near") for one in unfinished if one.state == state]
    meeting = next_meeting(unfinished, turn.now, event.title) if event.title else next(iter(cached_query), None)
    if meeting is None:
        raise PairError("No such meeting is on or about to be. /meeting lists the next, and takes cancel TITLE.")
    MEETING.fire(turn, meeting, "cancel")
    reply(turn, event.project, f"Pair sits out {meeting.title}, and takes no notes of it. Your calendar is unchanged.")


def _read_file(turn: Turn, event: MeetingCommanded) -> None:
    """A file that was read before keeps its meeting, so what has been proposed from it is not proposed twice."""
    same = Meeting.transcript == event.transcript, col(Meeting.state).in_(("reading", "noted"))
    meeting = next(iter(latest_meetings(turn.db, event.project, 1, *same)), None) or _by_hand(turn, event, "file")
    meeting.transcript, meeting.ended_at = event.transcript, meeting.ended_at or turn.now
    MEETING.fire(turn, meeting, "read")
