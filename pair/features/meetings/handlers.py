"""Schedules meetings from the calendars, begins and ends them, and offers their briefs and notes."""

from datetime import timedelta
from typing import Literal

from sqlmodel import col, delete, select

from pair import events, limits
from pair.engine.routes import Routes
from pair.engine.speech import announce, reply
from pair.engine.turn import Turn
from pair.features.checking.handlers import partner_is_trusted
from pair.features.meetings import transcript
from pair.features.meetings.events import (
    AudioDue,
    AudioUnwanted,
    CalendarsRead,
    LinesHeard,
    MeetingRead,
    Transcribed,
    TranscriptChanged,
)
from pair.features.meetings.jobs import NotesTaken, TakeNotes
from pair.features.meetings.occurrence import name_of
from pair.features.meetings.record import as_line, transcript_of
from pair.features.meetings.sources import watched
from pair.features.meetings.triggers import MEETING_NEWS, BriefOrNotes
from pair.features.meetings.wording import answers_to_notes, brief_of, findings_of, notes_text, with_findings
from pair.features.remarks.events import GateCheck, Offered
from pair.features.sessions.hearing import hearing_projects, hearing_session
from pair.features.sessions.rebases import Successors
from pair.machines.meeting import LONGEST, MEETING
from pair.models.meeting import HeardLine, Meeting, heard_in, meetings_in, running_meeting
from pair.models.message import Message
from pair.models.promise import open_promises
from pair.phrasing import folded

_MOST_AHEAD = 100
_STILL_WORTH_A_BRIEF = timedelta(minutes=5)

routes = Routes()


@MEETING.action
def approach(meeting: Meeting, turn: Turn) -> None:
    _offer_brief(turn, meeting)


@MEETING.action
def begin(meeting: Meeting, turn: Turn) -> None:
    meeting.began_at = turn.now
    turn.emit(_BeganOrEnded(meeting.project_id))


@MEETING.action
def leave(meeting: Meeting, turn: Turn) -> None:
    meeting.ended_at = turn.now
    watched(turn.live).pop(TranscriptChanged(meeting.project_id, meeting.id), None)
    turn.emit(_BeganOrEnded(meeting.project_id))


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
        tuple(map(as_line, heard_in(turn.db, meeting.id))),
        None if meeting.recording else transcript_of(turn, meeting),
        turn.config.model,
        partner_is_trusted(turn),
        asked=turn.client is not None,
    )
    turn.start(f"meeting:{meeting.id}", meeting.project_id, job)


@MEETING.action
def transcribe(meeting: Meeting, turn: Turn) -> None:
    turn.emit(AudioDue(meeting.project_id, meeting.id))


@routes.on(Transcribed)
def read_what_was_heard(turn: Turn, event: Transcribed) -> None:
    meeting = turn.db.get(Meeting, event.meeting)
    if meeting and MEETING.fire(turn, meeting, "transcribed") and meeting.state == "noted" and not meeting.recording:
        announce(turn, event.project, f"Pair heard no speech in {meeting.title}, so it has no notes.")


@MEETING.action
def drop_heard_lines(meeting: Meeting, turn: Turn) -> None:
    turn.db.exec(delete(HeardLine).where(col(HeardLine.meeting_id) == meeting.id))


@MEETING.action
def give_up(meeting: Meeting, turn: Turn) -> None:
    meeting.trouble = "Its record took too long to read."
    turn.cancel(f"meeting:{meeting.id}")
    turn.emit(MeetingRead(meeting.project_id, meeting.id))


@MEETING.action
def discard(meeting: Meeting, turn: Turn) -> None:
    meeting.typed, meeting.transcript = [], None
    drop_heard_lines(meeting, turn)
    turn.emit(AudioUnwanted(meeting.project_id, meeting.id))
    turn.cancel(f"meeting:{meeting.id}")
    turn.emit_last(GateCheck(meeting.project_id))


class _BeganOrEnded(events.InProject):
    """A meeting has begun or stopped running."""


@routes.on(_BeganOrEnded)
def release_waiting(turn: Turn, event: events.InProject) -> None:
    for meeting in meetings_in(turn.db, event.project, "near"):
        MEETING.schedule(turn, meeting)
    turn.emit_last(GateCheck(event.project))


@routes.on(events.Spoke, TranscriptChanged, LinesHeard)
def keep_going(turn: Turn, event: events.InProject) -> None:
    meeting = running_meeting(turn.db, event.project)
    if meeting and (meeting.ends_at is None or not isinstance(event, events.Spoke)):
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
                times = one.model_dump(include={"title", "starts_at", "ends_at", "previous_at"})
                MEETING.create(turn, Meeting(project_id=project, origin="calendar", **times))
    for gone in known.values():
        MEETING.fire(turn, gone, "drop")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for meeting in meetings_in(turn.db, None, "reading"):
        MEETING.fire(turn, meeting, "read")


@routes.on(NotesTaken)
def propose(turn: Turn, event: NotesTaken) -> None:
    meeting = turn.db.get(Meeting, event.meeting)
    if meeting and MEETING.fire(turn, meeting, "note"):
        meeting.trouble = event.trouble
        for proposal in event.found:
            turn.emit(proposal)
        turn.emit(MeetingRead(event.project, meeting.id, tuple(proposal.text for proposal in event.found)))


def brief_text(turn: Turn, meeting: Meeting, shown: int | None) -> str:
    project, times = meeting.project_id, (meeting.starts_at, meeting.previous_at)
    successors = turn.live.project_state(project, Successors)
    return brief_of(turn.db, project, turn.now, meeting.title, *times, successors=successors).text(turn.now, shown)


def _offer(turn: Turn, meeting: Meeting, part: Literal["brief", "notes"], words: str, action: str) -> None:
    session = hearing_session(turn, meeting.project_id)
    if session and meeting.told_at is None:
        evidence = f"{meeting.title} is in your calendar." if part == "brief" else f"The record of {meeting.title}."
        turn.emit(
            Offered(
                meeting.project_id,
                session.id,
                MEETING_NEWS,
                BriefOrNotes(meeting=meeting.id, part=part),
                key=f"meeting:{meeting.id}:{part}",
                words=words,
                evidence=evidence,
                expires=part == "brief",
                action=action,
            )
        )


def _offer_brief(turn: Turn, meeting: Meeting) -> None:
    if meeting.origin == "calendar" and not meeting.told_at and turn.clock < meeting.starts_at + _STILL_WORTH_A_BRIEF:
        _offer(turn, meeting, "brief", brief_text(turn, meeting, 3), f"meeting brief {meeting.title}")


def _offer_notes(turn: Turn, meeting: Meeting) -> None:
    if (findings := findings_of(turn.db, meeting)) or meeting.trouble:
        _offer(turn, meeting, "notes", notes_text(meeting, findings, turn.clock), "meeting notes")


@routes.on(MeetingRead)
def give_notes(turn: Turn, event: MeetingRead) -> None:
    """Show the notes at once to the client that asked for them. Otherwise they wait for the gate."""
    meeting = turn.db.get_one(Meeting, event.meeting)
    listed = {folded(row.text) for row in findings_of(turn.db, meeting).values()}
    if listed and (left_out := {*map(folded, event.found)} - listed):
        # Without a word on them, the notes would seem to have missed them.
        is_full = len(open_promises(turn.db, event.project)) >= limits.OPEN_PROMISES
        words = f"Not listed: {len(left_out)} that Pair has already{', or has no room for' if is_full else ''}."
        meeting.trouble = f"{meeting.trouble}\n{words} /proposal and /promise show what waits.".strip()
    if listed or not turn.client:
        _offer_notes(turn, meeting)
    if turn.client:
        show_notes(turn, meeting)


@routes.on(events.Greeting, events.SessionClosed)
def offer_untold(turn: Turn, event: events.InSession) -> None:
    for meeting in meetings_in(turn.db, event.project, "near", "running"):
        _offer_brief(turn, meeting)
    for meeting in with_findings(turn.db, event.project)[:1]:
        _offer_notes(turn, meeting)


def show_notes(turn: Turn, meeting: Meeting) -> None:
    findings, meeting.told_at = findings_of(turn.db, meeting), turn.now
    if meeting.trouble and not findings and not meeting.typed:
        reply(turn, meeting.project_id, meeting.trouble, "error")
    else:
        text = notes_text(meeting, findings, turn.now)
        reply(turn, meeting.project_id, text, "card", actions=answers_to_notes("/") if findings else None)
    turn.emit_last(GateCheck(meeting.project_id))
