"""Showing the three views: once as a card, or fresh for as long as a client watches one."""

from pair import events
from pair.engine.contract.views import Viewing
from pair.engine.routes import Routes
from pair.engine.speech import command_prefix, on_wire, reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import EntriesAdded, InProject
from pair.features.views.view import View, view_of
from pair.git import lineage
from pair.git.history import StatusLine
from pair.jobs.call import Call
from pair.wire import CardRow

_ITEMS_A_SECTION = 100

routes = Routes()


class ViewWatched(InProject):
    """The client shows this view from now on, or none."""

    name: str | None


class _StatusRead(InProject):
    status: list[StatusLine]
    # Whether the user waits for the Now view.
    asked: bool


class _Stale(events.InProject):
    pass


class _GitStatus(list[StatusLine]):
    """What git last said is uncommitted."""


def _ask_git(turn: Turn, project: int, key: str, asked: bool) -> None:
    root = root_of(turn, project)

    async def read() -> _StatusRead:
        return _StatusRead(project, await lineage.uncommitted(root), asked)

    turn.start(key, project, Call(read, "card", lambda reason: _StatusRead(project, [], asked)))


def _build(turn: Turn, project: int, name: str) -> View:
    status = turn.live.project_state(project, _GitStatus)
    viewing = Viewing(turn.live.features, turn.db, turn.config, project, turn.clock, status)
    view = view_of(name, viewing).cut_to(_ITEMS_A_SECTION)
    for event in view.shown:
        turn.emit(event)
    return view


def show_view(turn: Turn, project: int, name: str, argument: str) -> None:
    if argument:
        raise PairError(f"Say /{name} with nothing after it.")
    lines = _build(turn, project, name).lines(command_prefix(turn))
    rows: list[CardRow | None] = [
        {"place": on_wire(turn, project, item.place), "action": next(iter(item.actions), None)} if item else None
        for _, item in lines
    ]
    reply(turn, project, "\n".join(text for text, _ in lines), "card", rows=rows, topic=name)


@routes.command("now")
def now(turn: Turn, project: int, argument: str) -> None:
    """Show the goal and why Pair believes it, the step, unfinished work and the next moves."""
    if argument:
        raise PairError("Say /now with nothing after it.")
    _ask_git(turn, project, f"now:{turn.client and turn.client.id}:{turn.now.timestamp()}", asked=True)


@routes.on(ViewWatched, events.RepositoryMoved, events.Saved, events.FileWritten, events.RunStored)
def read_status(turn: Turn, event: events.InProject) -> None:
    watched = [client.watching for client in turn.live.attached(event.project, "chat", "nvim", "cli")]
    if (event.name == "now") if isinstance(event, ViewWatched) else "now" in watched:
        _ask_git(turn, event.project, f"git-status:{event.project}", asked=False)


@routes.on(_StatusRead)
def keep_status(turn: Turn, event: _StatusRead) -> None:
    turn.live.project_state(event.project, _GitStatus)[:] = event.status
    if event.asked:
        show_view(turn, event.project, "now", "")
    turn.emit_last(_Stale(event.project))


@routes.command("working")
def working(turn: Turn, project: int, argument: str) -> None:
    """Show background and scheduled work, and what waits for your word."""
    show_view(turn, project, "working", argument)


@routes.command("memory")
def memory(turn: Turn, project: int, argument: str) -> None:
    """Show knowledge, promises, routines and tuning, and where each came from."""
    show_view(turn, project, "memory", argument)


@routes.on(ViewWatched)
def watch(turn: Turn, event: ViewWatched) -> None:
    assert turn.client
    turn.client.watching, turn.client.view = event.name, None
    turn.emit_last(_Stale(event.project))


@routes.on(events.Changed, events.Commanded, events.Saved, EntriesAdded)
def note_change(turn: Turn, event: events.InProject) -> None:
    if any(client.watching for client in turn.live.clients.values()):
        turn.emit_last(_Stale(event.project))


@routes.on(_Stale)
def refresh(turn: Turn, event: _Stale) -> None:
    for client in turn.live.attached(event.project, "chat", "nvim", "cli"):
        if client.watching:
            view = _build(turn, event.project, client.watching).as_json(root_of(turn, event.project))
            if view != client.view:
                client.view = view
                turn.send(client, "view", **view)
