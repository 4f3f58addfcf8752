"""A running meeting's record, and the quiet cards for those of its questions that recall can answer."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from sqlmodel import col, func, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of, say
from pair.engine.turn import Turn
from pair.features.ledger.handlers import to_ledger
from pair.features.meetings import transcript
from pair.features.meetings.events import LineRecorded, LinesHeard, TranscriptChanged
from pair.features.meetings.jobs import Listened, LookedUp, TranscriptFile, look_up, read_questions
from pair.features.meetings.sources import watched
from pair.features.meetings.triggers import MEETING_NEWS, RecalledAnswer
from pair.features.recall.handlers import archive_of, note_shown
from pair.features.remarks.events import Offered
from pair.features.sessions.hearing import hearing_session
from pair.jobs.call import Call
from pair.language.sentences import sentences
from pair.language.transcript_lines import Line
from pair.models.meeting import HeardLine, Meeting, heard_in, meetings_in, running_meeting
from pair.models.message import Message
from pair.models.remark import Moment, latest_moment

_QUESTIONS_AT_ONCE = 3
_SEARCHED_CHARS = 2000
_WAYS_OUT = "/ask QUESTION · /meeting end · /meeting cancel"

routes = Routes()


def transcript_of(turn: Turn, meeting: Meeting) -> TranscriptFile | None:
    root = root_of(turn, meeting.project_id)
    return TranscriptFile(Path(meeting.transcript), root, turn.config.private) if meeting.transcript else None


def follow(turn: Turn, meeting: Meeting) -> None:
    if not meeting.recording and (file := transcript_of(turn, meeting)):
        watched(turn.live)[TranscriptChanged(meeting.project_id, meeting.id)] = (str(file.file),)
        ids = meeting.project_id, meeting.id
        job = Call(partial(read_questions, *ids, file), "meeting", lambda reason: Listened(*ids, fault=reason))
        turn.start(f"listen:{meeting.id}", meeting.project_id, job)


def claim_line(turn: Turn, project: int, text: str) -> LineRecorded | None:
    """Take a chat line during a meeting as part of its record."""
    meeting = running_meeting(turn.db, project)
    return LineRecorded(project, meeting.id, text) if meeting else None


@routes.on(LineRecorded)
def record_line(turn: Turn, event: LineRecorded) -> None:
    meeting = turn.db.get_one(Meeting, event.meeting)
    own = select(func.max(Message.id)).where(Message.project_id == event.project, col(Message.speaker) == "you")
    message = turn.db.get_one(Message, turn.db.exec(own).one())
    meeting.typed, meeting.session_id = [*meeting.typed, message.id], meeting.session_id or message.session_id
    said = sentences(transcript.typed(len(meeting.typed), message.text[:_SEARCHED_CHARS], ""))
    if questions := [line for line in said if line.is_question]:
        _look_up(turn, meeting, questions[-1])
    elif len(meeting.typed) == 1 and meeting.origin == "calendar":
        reply(turn, event.project, f"Noted for {meeting.title}, as is each line until it ends.", actions=_WAYS_OUT)


def as_line(heard: HeardLine) -> Line:
    return Line(heard.origin, heard.number, heard.text, time=heard.time, caption=heard.number)


@routes.on(LinesHeard)
def keep_heard(turn: Turn, event: LinesHeard) -> None:
    meeting = turn.db.get(Meeting, event.meeting)
    if meeting is None or meeting.state not in ("running", "transcribing"):
        return
    last = next((one for one in heard_in(turn.db, meeting.id, 1) if one.origin == event.origin), None)
    for number, (time, text) in enumerate(event.lines, last.number + 1 if last else 1):
        heard = HeardLine(
            project_id=event.project, meeting_id=meeting.id, origin=event.origin, number=number, time=time, text=text
        )
        turn.db.add(heard)
        if meeting.state == "running":
            for question in filter(lambda line: line.is_question, sentences([as_line(heard)])):
                _look_up(turn, meeting, question)


def _look_up(turn: Turn, meeting: Meeting, question: Line) -> None:
    job = Call(partial(look_up, archive_of(turn, meeting.project_id), meeting.id, question, turn.now), "meeting")
    turn.start(f"look up:{meeting.id}:{hash(question)}", meeting.project_id, job)


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for meeting in meetings_in(turn.db, None, "running"):
        follow(turn, meeting)


@routes.on(TranscriptChanged)
def listen(turn: Turn, event: TranscriptChanged) -> None:
    meeting = running_meeting(turn.db, event.project)
    if meeting and meeting.id == event.meeting:
        follow(turn, meeting)
    else:
        watched(turn.live).pop(event, None)


@routes.on(Listened)
def hear_questions(turn: Turn, event: Listened) -> None:
    meeting = running_meeting(turn.db, event.project)
    if meeting is None or meeting.id != event.meeting:
        return
    if event.fault and event.fault != meeting.trouble:
        say(turn, event.project, event.fault, "error", "both")
    meeting.trouble = event.fault
    # What was asked before Pair began to listen has had its answer.
    heard = len(event.questions) if meeting.questions is None else meeting.questions
    # Some programs write the whole file anew each time, and it is short while they do.
    meeting.questions = max(heard, len(event.questions))
    for question in event.questions[heard:][-_QUESTIONS_AT_ONCE:]:
        _look_up(turn, meeting, question)


@routes.on(LookedUp)
def answer(turn: Turn, event: LookedUp) -> None:
    session, question = hearing_session(turn, event.project), event.question
    if event.entries:
        to_ledger(turn, event.project, "recalled", f"in a meeting, for: {question.text}")
    if question.origin == "chat" and event.entries:
        if meeting := turn.db.get(Meeting, event.meeting):
            meeting.answered = [*meeting.answered, question.number]
        note_shown(turn, reply(turn, event.project, f"From memory:\n{event.text}", "card"), list(event.entries))
    elif question.origin == "chat":
        reply(turn, event.project, "Noted. Recall has no answer to that.", actions=_WAYS_OUT)
    elif event.entries and session:
        key = f"meeting:{event.meeting}:{event.entries[0]}"
        if latest_moment(turn.db, session.id, Moment.key == key, Moment.state == "said") is None:
            words = f"{question.speaker or 'Someone'} asked: {question.text}\nFrom memory:\n{event.text}"
            cause = RecalledAnswer(meeting=event.meeting, entries=list(event.entries))
            offered = Offered(event.project, session.id, MEETING_NEWS, cause, key, words, question.citation)
            turn.emit(replace(offered, action=f"recall {question.text}", quiet=True))
