"""Keeping up with the `calendars`, and naming those that cannot be read."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.features.meetings.events import CalendarsChanged, CalendarsRead
from pair.features.meetings.jobs import ReadCalendars
from pair.features.meetings.occurrence import Agenda
from pair.features.meetings.sources import watched
from pair.features.sessions.hearing import hearing_projects
from pair.models.session import LIVE, sessions_in

_STALE = timedelta(hours=1)
_SHOWN = 5
_JOB = "calendars"

routes = Routes()


@dataclass
class Calendars:
    """How the last reading of the `calendars` went."""

    read_at: datetime | None = None
    is_under_way: bool = False
    problems: list[str] = field(default_factory=list)
    # The sessions that have heard of a problem, each with that problem.
    told: set[tuple[int, str]] = field(default_factory=set)
    # By client: the commands that are answered once its own reading has ended.
    waiting: dict[int, list[events.Commanded]] = field(default_factory=dict)


@routes.on(events.Started, events.ConfigChanged, events.SessionStarted, CalendarsChanged)
def read(turn: Turn, event: events.Event) -> None:
    calendars, files = turn.live.feature_state.get(Calendars), watched(turn.live)
    if not turn.config.calendars:
        calendars.read_at = None
        if files.pop(CalendarsChanged(), None) or isinstance(event, events.Started):
            turn.cancel(_JOB)
            turn.emit(CalendarsRead(Agenda()))
    elif projects := hearing_projects(turn):
        calendars.read_at, calendars.is_under_way = turn.now, True
        files.setdefault(CalendarsChanged(), turn.config.calendars)
        project = event.project if isinstance(event, events.InProject) else projects[-1]
        turn.start(_JOB, project, ReadCalendars(turn.config.calendars, turn.now))


@routes.on(events.Activity)
def reread_if_stale(turn: Turn, event: events.Activity) -> None:
    """Read again after an hour: a reading reaches only two days ahead, and not every file is watched."""
    if _is_stale(turn):
        read(turn, event)


def _is_stale(turn: Turn) -> bool:
    read_at = turn.live.feature_state.get(Calendars).read_at
    return read_at is not None and abs(turn.now - read_at) > _STALE


def put_off(turn: Turn, command: events.Commanded) -> bool:
    """If the calendars are out of date, read them, run `command` again after that, and return True."""
    calendars = turn.live.feature_state.get(Calendars)
    is_known = command.project in hearing_projects(turn) and not (calendars.is_under_way or _is_stale(turn))
    if is_known or not turn.config.calendars or turn.client is None:
        return False
    calendars.waiting.setdefault(turn.client.id, []).append(command)
    turn.emit(events.Activity(command.project))
    # A reply goes to whoever started the job, and anyone may replace the shared one.
    turn.start(f"{_JOB}:{turn.client.id}", command.project, ReadCalendars(turn.config.calendars, turn.now))
    return True


@routes.on(CalendarsRead)
def answer_waiting(turn: Turn, event: CalendarsRead) -> None:
    calendars = turn.live.feature_state.get(Calendars)
    calendars.is_under_way = False
    for command in calendars.waiting.pop(turn.client.id, ()) if turn.client else ():
        turn.emit_last(command)


@routes.on(CalendarsRead)
def report(turn: Turn, event: CalendarsRead) -> None:
    """Each session hears of a fault once."""
    calendars = turn.live.feature_state.get(Calendars)
    if event.agenda and event.agenda.watched:
        watched(turn.live)[CalendarsChanged()] = tuple(event.agenda.watched)
    problems = event.agenda.problems if event.agenda else [event.fault]
    more = len(problems) - _SHOWN
    calendars.problems = [f"Calendar: {problem}" for problem in problems[:_SHOWN]]
    if more > 0:
        calendars.problems.append(f"And {more} more. `pair meeting` lists every fault.")
    told, calendars.told = calendars.told, set()
    for session in sessions_in(turn.db, *LIVE) if problems else ():
        calendars.told |= {(session.id, problem) for problem in calendars.problems}
        if news := [problem for problem in calendars.problems if (session.id, problem) not in told]:
            say(turn, session.project_id, "\n".join(news), "error", "both")
