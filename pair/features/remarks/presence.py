"""Noting when the user types, moves and saves, so that the gate can tell a pause or a break."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.remarks.events import GateCheck
from pair.presence import Presence

routes = Routes()


def presence_in(turn: Turn, project: int) -> Presence:
    return turn.live.project_state(project, Presence)


@routes.on(events.Pressed, events.Edited, events.CursorMoved, events.Composing)
def note_keys(turn: Turn, event: events.InProject) -> None:
    presence = presence_in(turn, event.project)
    presence.pressed_at = turn.now
    # Keys on the command line or in a terminal are typing too, and the editor would draw nothing among them.
    if not isinstance(event, events.CursorMoved):
        presence.typed_at = turn.now
    if isinstance(event, events.Typed | events.Edited | events.CursorMoved):
        presence.in_editor_at = turn.now
    if isinstance(event, events.Pressed) and event.insert != presence.insert:
        presence.insert = event.insert
        turn.emit_last(GateCheck(event.project))


@routes.on(events.Saved, events.RunStored, events.Landed)
def note_boundary(turn: Turn, event: events.InProject) -> None:
    presence_in(turn, event.project).boundary_at = turn.now
    turn.emit_last(GateCheck(event.project))


@routes.on(events.Joined)
def note_arrival(turn: Turn, event: events.Joined) -> None:
    """A client that comes back to a new daemon may be in the middle of a word."""
    presence = presence_in(turn, event.project)
    presence.typed_at = presence.pressed_at = turn.now
    turn.emit_last(GateCheck(event.project))


@routes.on(events.Left)
def note_departure(turn: Turn, event: events.Left) -> None:
    if not turn.live.attached(event.project, "nvim"):
        presence_in(turn, event.project).insert = False
