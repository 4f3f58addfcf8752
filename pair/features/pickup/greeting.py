"""How a session opens in the chat: last time's note, and word of one that is missing."""

from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, say
from pair.engine.turn import Turn
from pair.models.note import last_note
from pair.models.session import is_ending, last_worked, live_session
from pair.times import clock

_STILL_FRESH = timedelta(minutes=30)

routes = Routes()


@routes.on(events.SessionStarted, events.SessionClosed, events.Forgot)
def greet(turn: Turn, event: events.InProject) -> None:
    """It waits for a debrief that is under way, or it would show the note before that one."""
    session = live_session(turn.db, event.project)
    if session is None or session.greeted_at or is_ending(turn.db, event.project):
        return
    session.greeted_at = turn.now
    if note := last_note(turn.db, event.project):
        repeats = note.debrief_id if turn.now - note.ended_at < _STILL_FRESH else None
        place = on_wire(turn, event.project, note.place)
        say(turn, event.project, f"Last time:\n{note.text}", "note", repeats=repeats, place=place)
    before = last_worked(turn.db, event.project)
    if before and before.state == "unnoted" and before.ended_at:
        say(
            turn,
            event.project,
            f"The note of the session that ended at {clock(before.ended_at, turn.now)} is missing. "
            "/debrief writes it, and /debrief facts does so without the model.",
            surface="both",
        )
    turn.emit(events.Greeting(event.project, session.id))
