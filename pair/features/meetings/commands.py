"""`/meeting` and its verbs."""

import os
import re
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.knowledge.events import ProposalAnswered
from pair.features.meetings.calendar_handlers import Calendars, put_off
from pair.features.meetings.events import ListenAsked, MeetingStartAsked
from pair.features.meetings.handlers import brief_text, show_notes
from pair.features.meetings.record import follow
from pair.features.meetings.wording import STAND_UP, brief_of, findings_of, meeting_items, next_meeting, with_findings
from pair.features.promises.events import PromiseAnswered
from pair.features.remarks.events import GateCheck
from pair.features.sessions.rebases import Successors
from pair.language.times import spelled
from pair.machines.meeting import MEETING, has_a_record
from pair.models.meeting import (
    COMING,
    RECORDING_SUFFIXES,
    Meeting,
    latest_meetings,
    meetings_in,
    running_meeting,
    unfinished_meetings,
)
from pair.models.promise import Promise
from pair.models.session import live_session
from pair.privacy.cleaning import cleaned, cleaned_line
from pair.privacy.plain import plain

_TITLE_CHARS = 200
_START_CHARS = 1000
# A title and a path. Zoom and Teams put spaces in theirs, so a path that shows where it begins runs to the end.
_SUFFIX = "|".join(("vtt", "srt", "txt", *RECORDING_SUFFIXES))
_TRANSCRIPT = re.compile(
    rf"""(.*?)(?<!\S)((?:(?:~|\.\.?)?/\S.*|"[^"]+|'[^']+|(?:\\ |\S)+)\.(?:{_SUFFIX})["']?)""", re.IGNORECASE
)

routes = Routes()


def _file(turn: Turn, project: int, written: str) -> str:
    """An absolute path. A relative one starts from the project's folder."""
    if not written:
        raise PairError("Put the transcript's path after the command.")
    if cleaned(written) != plain(written):
        raise PairError("That path has what looks like a secret, which Pair will not store. Rename the file.")
    # A terminal escapes the path of a file that is dropped on it.
    unquoted = re.sub(r"\\(\W)", r"\1", written.strip("\"'"))
    path = os.path.expanduser(unquoted)  # noqa: PTH111 - it leaves an unknown `~name` as it is
    return os.path.normpath(root_of(turn, project) / plain(path))


def _title(written: str) -> str:
    return cleaned_line(written)[:_TITLE_CHARS]


def _list(turn: Turn, project: int, _: str) -> None:
    lines = [item.text for item in meeting_items(turn.db, project, turn.now)] or [
        "Your calendars have no meeting in the next two days."
        if turn.config.calendars
        else 'No meeting is on, and the config names no "calendars".'
    ]
    actions = "/meeting end" if running_meeting(turn.db, project) else "/meeting start [TITLE] · /meeting brief"
    lines += turn.live.feature_state.get(Calendars).problems
    reply(turn, project, "\n".join(lines), "card", actions=actions)


def _start(turn: Turn, project: int, rest: str) -> None:
    if len(rest) > _START_CHARS:
        raise PairError(f"A title and a path have at most {_START_CHARS:,} characters, and these have {len(rest):,}.")
    named = _TRANSCRIPT.fullmatch(rest)
    title, file = (named[1].strip(), _file(turn, project, named[2])) if named else (rest, None)
    turn.emit(events.Activity(project))
    turn.emit(MeetingStartAsked(project, _title(title), file))


@routes.on(MeetingStartAsked)
def begin_by_hand(turn: Turn, event: MeetingStartAsked) -> None:
    """Begin the calendar's meeting that is on or about to be, or a new one if the title names another."""
    meeting = next_meeting(meetings_in(turn.db, event.project, "near", "running"), turn.now, event.title)
    running = running_meeting(turn.db, event.project)
    if running and running is not meeting:
        raise PairError(f"{running.title} is on. /meeting end ends it.")
    meeting = meeting or _create(turn, event.project, event.title, "hand")
    MEETING.fire(turn, meeting, "begin")
    until = f" until {spelled(meeting.ends_at, turn.now)}" if meeting.ends_at else ""
    text = f"{meeting.title} is on{until}. Pair holds its remarks, and lines that you type here are the record."
    reply(turn, event.project, text, actions="/meeting end · /meeting follow FILE · /ask QUESTION")
    if event.transcript:
        _follow(turn, event.project, event.transcript)


def _create(turn: Turn, project: int, title: str, origin: str) -> Meeting:
    meeting = Meeting(project_id=project, title=title or "Meeting", origin=origin, starts_at=turn.now)
    if session := live_session(turn.db, project):
        meeting.session_id = session.id
    return MEETING.create(turn, meeting)


def _end(turn: Turn, project: int, _: str) -> None:
    meeting = running_meeting(turn.db, project)
    if meeting is None:
        raise PairError("No meeting is on. /meeting start begins one.")
    MEETING.fire(turn, meeting, "end")
    what_next = "Reading its record…" if has_a_record(meeting, turn) else "It has no record."
    reply(turn, project, f"{meeting.title} is over. {what_next}")


def _cancel(turn: Turn, project: int, rest: str) -> None:
    unfinished, title = unfinished_meetings(turn.db, project), _title(rest)
    nearest = (
        one for state in ("running", "transcribing", "reading", "near") for one in unfinished if one.state == state
    )
    meeting = next_meeting(unfinished, turn.now, title) if title else next(nearest, None)
    if meeting is None:
        raise PairError("No such meeting is on or about to be. /meeting lists the next, and takes cancel TITLE.")
    MEETING.fire(turn, meeting, "cancel")
    reply(turn, project, f"Pair sits out {meeting.title}, and takes no notes of it. Your calendar is unchanged.")


def _to_record(turn: Turn, project: int, how_else: str = "") -> Meeting:
    """The running meeting. Now that it gets a record, it belongs to a session, and is forgotten with that."""
    meeting, session = running_meeting(turn.db, project), live_session(turn.db, project)
    if meeting is None:
        raise PairError(f"No meeting is on. /meeting start begins one{how_else}.")
    meeting.session_id = meeting.session_id or (session.id if session else None)
    return meeting


def _follow(turn: Turn, project: int, rest: str) -> None:
    meeting = _to_record(turn, project, ", and /meeting notes FILE reads a past one")
    meeting.transcript, meeting.questions = _file(turn, project, rest), None
    follow(turn, meeting)
    how = "and is transcribed when the meeting ends" if meeting.recording else "with all that is added to it"
    reply(turn, project, f"{Path(meeting.transcript).name} is part of the record, {how}.")


def _show_brief(turn: Turn, project: int, rest: str) -> None:
    meeting = next_meeting(meetings_in(turn.db, project, "running", *COMING), turn.now, _title(rest))
    if meeting and (rest or meeting.starts_at < turn.now + timedelta(days=1)):
        meeting.told_at = None if meeting.state == "scheduled" else turn.now
        text = brief_text(turn, meeting, None)
    else:
        successors = turn.live.project_state(project, Successors)
        brief = brief_of(turn.db, project, turn.now, _title(rest) or STAND_UP, successors=successors)
        text = brief.text(turn.now, None)
    reply(turn, project, text, "card")
    turn.emit_last(GateCheck(project))


def _notes(turn: Turn, project: int, rest: str) -> None:
    if rest:
        # A file that was read before keeps its meeting, so that nothing in it is proposed twice.
        file = _file(turn, project, rest)
        same = Meeting.transcript == file, col(Meeting.state).in_(("transcribing", "reading", "noted"))
        earlier = latest_meetings(turn.db, project, 1, *same)
        meeting = earlier[0] if earlier else _create(turn, project, _title(Path(file).name), "file")
        meeting.transcript, meeting.ended_at = file, meeting.ended_at or turn.now
        if meeting.state == "transcribing" or (meeting.recording and meeting.state == "reading"):
            raise PairError(f"{meeting.title} is being transcribed already. /working shows how far it is.")
        MEETING.fire(turn, meeting, "read")
    elif waiting := with_findings(turn.db, project):
        show_notes(turn, waiting[0])
    else:
        reply(turn, project, "No notes wait for you. /meeting notes FILE reads a transcript.")


def _answer(turn: Turn, project: int, rest: str, accepts: bool) -> None:
    """Accept or drop findings, by their numbers in the notes that the user last saw, even if later ones exist."""
    seen = latest_meetings(turn.db, project, 20, Meeting.state == "noted", col(Meeting.told_at).is_not(None))
    meeting = max(seen, key=lambda one: one.told_at or turn.now, default=None)
    if not (findings := findings_of(turn.db, meeting) if meeting else {}):
        raise PairError("The notes that you last saw have nothing left to answer. /meeting notes shows any others.")
    waiting = {str(number): row for number, row in findings.items()}
    numbers = list(waiting if rest.lower() == "all" else dict.fromkeys(rest.replace(",", " ").split()))
    if not numbers or not waiting.keys() >= set(numbers):
        raise PairError(f"Say `all`, or some of these numbers: {' '.join(waiting)}.")
    for row in map(waiting.__getitem__, numbers):
        if isinstance(row, Promise):
            turn.emit(PromiseAnswered(project, row.id, "accept" if accepts else "drop"))
        else:
            turn.emit(ProposalAnswered(project, row.id, accepts))
            if not accepts:
                reply(turn, project, f"The {row.kind} is not kept: {row.text}")


_VERBS: dict[str, Callable[[Turn, int, str], None]] = {
    "start": _start,
    "end": _end,
    "cancel": _cancel,
    "follow": _follow,
    "listen": lambda turn, project, _: turn.emit(ListenAsked(project, _to_record(turn, project).id)),
    "brief": _show_brief,
    "notes": _notes,
    "accept": lambda turn, project, rest: _answer(turn, project, rest, accepts=True),
    "drop": lambda turn, project, rest: _answer(turn, project, rest, accepts=False),
}


@routes.command("meeting", "[start|end|cancel|follow|listen|brief|notes|accept|drop …]", choices=_VERBS)
def meeting_command(turn: Turn, project: int, argument: str) -> None:
    """List the next meetings; start or end one, follow its transcript, listen, show its brief, or answer its notes."""
    verb, *rest = argument.split(maxsplit=1) or [""]
    if verb and verb.lower() not in _VERBS:
        raise PairError(f"After /meeting comes one of: {', '.join(_VERBS)}.")
    if verb.lower() in ("", "brief") and put_off(turn, events.Commanded(project, "meeting", argument)):
        return
    _VERBS.get(verb.lower(), _list)(turn, project, "".join(rest))
