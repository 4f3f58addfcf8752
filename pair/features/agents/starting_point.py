"""When an agent's edit starts a session, the code is looked at too late. This puts the text before the edit back."""

from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.agents.events import AgentEdited
from pair.features.changes.jobs import SnapshotTaken
from pair.models.changes import Version, snapshot_of
from pair.models.session import live_session

# By then git has long been asked.
_EARLY = timedelta(seconds=10)

routes = Routes()


class _EarlyEdits(dict[str, Version]):
    """By file, the text before the first edit to it, of those that came as the session began."""


@routes.on(events.SessionStarted)
def start_afresh(turn: Turn, event: events.SessionStarted) -> None:
    turn.live.project_state(event.project, _EarlyEdits).clear()


@routes.on(AgentEdited, SnapshotTaken)
def put_back(turn: Turn, event: AgentEdited | SnapshotTaken) -> None:
    """The edit and the look at the code may come in either order."""
    session, early = live_session(turn.db, event.project), turn.live.project_state(event.project, _EarlyEdits)
    if session is None:
        return
    if isinstance(event, AgentEdited) and turn.now - session.started_at < _EARLY and not session.edits:
        early.setdefault(event.edit.file, event.edit.before)
    start = snapshot_of(turn.db, event.project, "start")
    if early and start and start.session_id == session.id:
        start.code = start.code.model_copy(update={"dirty": start.code.dirty | early})
