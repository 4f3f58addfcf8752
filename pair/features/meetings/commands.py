"""What Pair says about meetings, which is the brief and the notes, and `/meeting`."""

import os
import re
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Literal

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.knowledge.events import ProposalAnswered
from pair.features.meetings.calendar_handlers import Calendars, put_off
from pair.features.meetings.events import MeetingCommanded, MeetingNeared, MeetingRead
from pair.features.meetings.record import follow
from pair.features.meetings.triggers import MEETING_NEWS, BriefOrNotes
from pair.features.meetings.wording import (
    STAND_UP,
    brief_of,
    findings_of,
    meeting_items,
    next_meeting,
    notes_text,
    with_findings,
)
from pair.features.promises.events import PromiseAnswered
from pair.features.remarks import events as gate
from pair.features.sessions.hearing import hearing_session
from pair.features.sessions.rebases import Successors
from pair.models.meeting import COMING, Meeting, latest_meetings, meetings_in, running_meeting
from pair.models.promise import Promise
from pair.models.session import live_session
from pair.privacy.cleaning import cleaned, cleaned_line
from pair.privacy.plain import plain

_STILL_WORTH_A_BRIEF = timedelta(minutes=5)
_TITLE_CHARS = 200
_START_CHARS = 1000
_ANSWERS = "/meeting accept N…|all · /meeting drop N…|all"
# A title and a path. Zoom and Teams put spaces in theirs, so a path that shows where it begins runs to the end.
_TRANSCRIPT = re.compile(
    r"""(.*?)(?<!\S)((?:(?:~|\.\.?)?/\S.*|"[^"]+|'[^']+|(?:\\ |\S)+)\.(?:vtt|srt|txt)["']?)""", re.IGNORECASE
)

routes = Routes()


def _offer(
    turn: Turn, meeting: Meeting, part: Literal["brief", "notes"], words: Callable[[], str], action: str
) -> None:
    session = hearing_session(turn, meeting.project_id)
    if session and meeting.told_at is None:
        evidence = f"{meeting.title} is in your calendar." if part == "brief" else f"The record of {meeting.title}."
        turn.emit(
            gate.Offered(
                meeting.project_id,
                session.id,
                MEETING_NEWS,
                BriefOrNotes(meeting=meeting.id, part=part),
                key=f"meeting:{meeting.id}:{part}",
                words=words(),
                evidence=evidence,
                expires=part == "brief",
                action=action,
            )
        )


def _brief(turn: Turn, meeting: Meeting, shown: int | None) -> str:
    times, successors = (
        (meeting.starts_at, meeting.previous_at),
        turn.live.project_state(meeting.project_id, Successors),
    )
    brief = brief_of(turn.db, meeting.project_id, turn.now, meeting.title, *times, successors=successors)
    return brief.text(turn.now, shown)


def _offer_brief(turn: Turn, meeting: Meeting) -> None:
    if meeting.origin == "calendar" and turn.clock < meeting.starts_at + _STILL_WORTH_A_BRIEF:
        _offer(turn, meeting, "brief", lambda: _brief(turn, meeting, 3), f"meeting brief {meeting.title}")


def _offer_notes(turn: Turn, meeting: Meeting) -> None:
    if (findings := findings_of(turn.db, meeting)) or meeting.trouble:
        text = notes_text(meeting, findings, turn.clock) + f"\n{_ANSWERS}" * bool(findings)
        _offer(turn, meeting, "notes", lambda: text, "meeting notes")


@routes.on(MeetingNeared)
def offer_brief(turn: Turn, event: MeetingNeared) -> None:
    _offer_brief(turn, turn.db.get_one(Meeting, event.meeting))


@routes.on(MeetingRead)
def give_notes(turn: Turn, event: MeetingRead) -> None:
    """The client that asked for them has them at once, which leaves the gate only their card."""
    meeting = turn.db.get_one(Meeting, event.meeting)
    if findings_of(turn.db, meeting) or not turn.client:
        _offer_notes(turn, meeting)
    if turn.client:
        _show_notes(turn, meeting)


@routes.on(events.Greeting, events.SessionClosed)
def offer_untold(turn: Turn, event: events.InSession) -> None:
    for meeting in meetings_in(turn.db, event.project, "near", "running"):
        _offer_brief(turn, meeting)
    for meeting in with_findings(turn.db, event.project)[:1]:
        _offer_notes(turn, meeting)


def _show_notes(turn: Turn, meeting: Meeting) -> None:
    findings, meeting.told_at = findings_of(turn.db, meeting), turn.now
    if meeting.trouble and not findings and not meeting.typed:
        reply(turn, meeting.project_id, meeting.trouble, "error")
    else:
        text = notes_text(meeting, findings, turn.now)
        reply(turn, meeting.project_id, text, "card", actions=_ANSWERS if findings else None)
    turn.emit_last(gate.GateCheck(meeting.project_id))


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
    turn.emit(MeetingCommanded(project, "start", _title(title), file))


def _follow(turn: Turn, project: int, rest: str) -> None:
    meeting, session = running_meeting(turn.db, project), live_session(turn.db, project)
    if meeting is None:
        raise PairError("No meeting is on. /meeting start begins one, and /meeting notes FILE reads a past one.")
    meeting.transcript, meeting.questions = _file(turn, project, rest), None
    meeting.session_id = meeting.session_id or (session.id if session else None)
    follow(turn, meeting)
    reply(turn, project, f"{Path(meeting.transcript).name} is part of the record, with all that is added to it.")


def _show_brief(turn: Turn, project: int, rest: str) -> None:
    meeting = next_meeting(meetings_in(turn.db, project, "running", *COMING), turn.now, _title(rest))
    if meeting and (rest or meeting.starts_at < turn.now + timedelta(days=1)):
        meeting.told_at = None if meeting.state == "scheduled" else turn.now
        text = _brief(turn, meeting, None)
    else:
        successors = turn.live.project_state(project, Successors)
        text = brief_of(turn.db, project, turn.now, _title(rest) or STAND_UP, successors=successors).text(
            turn.now, None
        )
    reply(turn, project, text, "card")
    turn.emit_last(gate.GateCheck(project))


def _notes(turn: Turn, project: int, rest: str) -> None:
    if rest:
        file = _file(turn, project, rest)
        turn.emit(MeetingCommanded(project, "notes", _title(Path(file).name), file))
    elif waiting := with_findings(turn.db, project):
        _show_notes(turn, waiting[0])
    else:
        reply(turn, project, "No notes wait for you. /meeting notes FILE reads a transcript.")


def _answer(turn: Turn, project: int, rest: str, accepts: bool) -> None:
    """The numbers are those of the notes that the user last saw, even if a later meeting has ended since."""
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
    "end": lambda turn, project, _: turn.emit(MeetingCommanded(project, "end")),
    "cancel": lambda turn, project, rest: turn.emit(MeetingCommanded(project, "cancel", _title(rest))),
    "follow": _follow,
    "brief": _show_brief,
    "notes": _notes,
    "accept": lambda turn, project, rest: _answer(turn, project, rest, accepts=True),
    "drop": lambda turn, project, rest: _answer(turn, project, rest, accepts=False),
}


@routes.command("meeting", "[start|end|cancel|follow|brief|notes|accept|drop …]", choices=_VERBS)
def meeting_command(turn: Turn, project: int, argument: str) -> None:
    """List the next meetings; start or end one, follow its transcript, show its brief, or answer its notes."""
    verb, *rest = argument.split(maxsplit=1) or [""]
    if verb and verb.lower() not in _VERBS:
        raise PairError(f"After /meeting comes one of: {', '.join(_VERBS)}.")
    if verb.lower() in ("", "brief") and put_off(turn, events.Commanded(project, "meeting", argument)):
        return
    _VERBS.get(verb.lower(), _list)(turn, project, "".join(rest))
