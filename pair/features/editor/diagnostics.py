"""The errors that the editor shows in its buffers, which are held in memory only."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn

routes = Routes()


class Diagnostics(dict[str, list[tuple[int, str]]]):
    """Each file's errors, as (line, text)."""


@routes.on(events.Diagnosed)
def hold_diagnostics(turn: Turn, event: events.Diagnosed) -> None:
    diagnostics = turn.live.project_state(event.project, Diagnostics)
    diagnostics.pop(event.file, None)
    if event.errors:
        diagnostics[event.file] = event.errors


@routes.on(events.BufferChanged)
def follow_text(turn: Turn, event: events.BufferChanged) -> None:
    diagnostics = turn.live.project_state(event.project, Diagnostics)
    if event.file in diagnostics:
        diagnostics[event.file] = [(event.follow(line), text) for line, text in diagnostics[event.file]]
