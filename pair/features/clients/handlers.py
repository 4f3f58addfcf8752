"""Clients coming and going: their project, what they missed, and what is wrong with the config."""

from pathlib import Path

from pair import events
from pair.engine.live import ProjectState
from pair.engine.routes import Routes
from pair.engine.speech import deliver, notify
from pair.engine.turn import Turn
from pair.models import receipt
from pair.models.message import messages_after, messages_of
from pair.models.project import Project, settle_project
from pair.models.session import LIVE, live_session, sessions_in

# Replies to commands were for one moment and one Neovim. These are worth showing late.
_KEPT_FOR_EDITORS = ("debrief", "answer", "error")

routes = Routes()


@routes.on(events.Started)
def restore_project_states(turn: Turn, event: events.Started) -> None:
    for session in sessions_in(turn.db, *LIVE):
        turn.live.projects[session.project_id] = ProjectState(Path(turn.db.get_one(Project, session.project_id).root))


@routes.on(events.Started)
def prune_receipts(turn: Turn, event: events.Started) -> None:
    receipt.prune(turn.db, turn.now)


@routes.on(events.Numbered)
def take_once(turn: Turn, event: events.Numbered) -> None:
    assert turn.client and turn.client.sender
    # A run with a long output is stored after later messages, so runs are counted apart.
    sender = turn.client.sender + ("/runs" if isinstance(event.event, events.Ran) else "")
    if receipt.take(turn.db, sender, event.request, turn.now):
        turn.emit(event.event)


@routes.on(events.Connected)
def assign_project(turn: Turn, event: events.Connected) -> None:
    assert turn.client
    turn.client.project = settle_project(turn.db, event.location).id
    turn.live.projects.setdefault(turn.client.project, ProjectState(event.location.root)).root = event.location.root


@routes.on(events.Joined)
def catch_up(turn: Turn, event: events.Joined) -> None:
    client = turn.client
    assert client
    session = live_session(turn.db, event.project)
    if event.resumed:
        missed = messages_after(turn.db, event.project, client.last)
        turn.owe("answer")
    else:
        missed = messages_of(turn.db, session.id) if session and client.kind == "chat" else []
        for problem in turn.live.config_problems:
            notify(turn, client, problem)
    for message in missed:
        if message.surface in (client.kind, "both") and (client.kind == "chat" or message.kind in _KEPT_FOR_EDITORS):
            deliver(turn, client, message)
    turn.owe("session")
    turn.emit_last(events.Changed(event.project))


@routes.on(events.ConfigChanged)
def report_config(turn: Turn, event: events.ConfigChanged) -> None:
    turn.live.model_down = False
    for project in turn.live.projects:
        turn.emit_last(events.Changed(project))
        for client in turn.live.attached(project):
            for problem in turn.live.config_problems:
                notify(turn, client, problem)


@routes.on(events.Left, events.SessionClosed)
def drop_project_state(turn: Turn, event: events.InProject) -> None:
    in_use = any(client.project == event.project for client in turn.live.clients.values())
    if not in_use and live_session(turn.db, event.project) is None:
        turn.live.projects.pop(event.project, None)
