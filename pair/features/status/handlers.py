"""The status that the chat's header and Neovim's statusline draw."""

from pair import events
from pair.engine.contract.status import Status
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, root_of
from pair.engine.turn import Turn
from pair.jobs.after_commit import AfterCommit
from pair.models.session import goal_of, is_ending, live_session
from pair.phrasing import clipped
from pair.privacy.plain import plain

_SEGMENT_CHARS = 40

routes = Routes()


@routes.on(events.ModelHeard)
def note_model(turn: Turn, event: events.ModelHeard) -> None:
    turn.live.model_down = event.down
    for project in turn.live.projects:
        turn.emit_last(events.Changed(project))


class _StatusDue(events.InProject):
    pass


@routes.on(events.Changed)
def publish_soon(turn: Turn, event: events.Changed) -> None:
    """The status takes several queries and stores nothing, so no commit waits for it."""
    if turn.live.attached(event.project):
        turn.start(f"status:{event.project}", event.project, AfterCommit(_StatusDue(event.project)))


@routes.on(_StatusDue)
def publish(turn: Turn, event: _StatusDue) -> None:
    if clients := turn.live.attached(event.project):
        status = _as_json(turn, event.project, _status(turn, event.project))
        for client in clients:
            if client.status != status:
                client.status = status
                turn.send(client, "status", **status)


def _status(turn: Turn, project: int) -> Status:
    status = Status()
    if is_ending(turn.db, project):
        status.session, status.busy = "ending", "debriefing"
    if session := live_session(turn.db, project):
        status.session, status.goal = session.state, goal_of(turn.db, session).text
    for feature in turn.live.features:
        if feature.status:
            feature.status(turn, project, status)
    return status


def _as_json(turn: Turn, project: int, status: Status) -> dict[str, object]:
    model = turn.config.model
    usable = {"useful": status.can_rate, "noise": status.can_rate, "jump": status.can_jump, "back": status.can_go_back}
    return {
        "project": plain(root_of(turn, project).name),
        "session": status.session,
        "goal": status.goal,
        "step": status.step,
        "level": status.level,
        "keys": [key for key in usable if usable[key]],
        "signs": [on_wire(turn, project, place) for place in status.signs],
        "role": status.role,
        "model": model and {"name": model.model, "state": "down" if turn.live.model_down else "ready"},
        "tests": status.tests,
        "failing": status.failing,
        "redBy": status.red_by,
        "agents": status.agents,
        "unread": status.unread,
        "busy": status.busy,
        "listening": status.listening,
        "microphone": status.microphone,
        "progress": status.progress,
        "text": _segment(status, has_model=model is not None),
    }


def _segment(status: Status, has_model: bool) -> str:
    """The text for a statusline."""
    red = f"✗ {status.failing} red" + (f" ({', '.join(status.red_by)})" if status.red_by else "")
    parts = [
        "Pair",
        "● mic on" if status.microphone else None,
        status.role.capitalize() if has_model else None,
        {"red": red, "green": "✓ green", "stale": "○ stale", None: None}[status.tests],
        f"{', '.join(status.agents)} at work" if status.agents else None,
        f"{status.unread} unread" if status.unread else None,
        clipped(status.step or status.goal or "", _SEGMENT_CHARS),
        status.progress and f"{status.progress}…",
        status.busy and f"{status.busy}…",
    ]
    return " · ".join(filter(None, parts))
