"""What the daemon knows only while it runs: who is connected, and what is in their buffers.

None of it is stored. Clients send it again when they reconnect.
"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pair import paths
from pair.config import Config
from pair.events import Event
from pair.place import Place
from pair.watcher.timing import Presence

if TYPE_CHECKING:
    from pair.engine.routes import Command


class Pointing(NamedTuple):
    """What an editor's command came with: the buffer's file, a range of its lines, and the suggestion on screen."""

    file: str | None = None
    lines: tuple[int, int] | None = None
    suggestion: int | None = None


@dataclass
class Drive:
    """The Partner has this editor's keyboard."""

    editor: int
    edits: int = 0


@dataclass(eq=False)
class Client:
    id: int
    kind: str = ""
    purpose: str = "edit"
    project: int | None = None
    cwd: Path | None = None
    env: dict[str, str] | None = field(default=None, repr=False)
    # The file that an editor was started on, as an absolute path.
    file: Path | None = None
    # Set while an editor that has just opened may still be picked up.
    opened_at: datetime | None = None
    # The span of message ids that it shows.
    first: int | None = None
    last: int = 0
    cursor: tuple[str | None, int] | None = None
    active_at: datetime | None = None
    status: dict[str, Any] | None = None
    # The view that it shows, and what it was last sent of it.
    watching: str | None = None
    view: dict[str, Any] | None = None
    # What it was last sent as its `preview` and its `scratch`.
    showing: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    pointing: Pointing = field(default_factory=Pointing)


@dataclass
class Buffer:
    """An editor's text, unmasked, which is why it stays in memory."""

    client: int
    lines: list[str]


@dataclass(frozen=True)
class Pointer:
    """A place that the Partner pointed at in its last answer, and that the user has not jumped to yet."""

    place: Place
    note: str
    at: datetime


@dataclass
class Desk:
    """One project's share."""

    root: Path
    buffers: dict[str, Buffer] = field(default_factory=dict)
    # Each buffer's text at its latest loads and saves, oldest first.
    earlier: dict[str, list[list[str]]] = field(default_factory=dict)
    drive: Drive | None = None
    # The shell commands that are running, by shell.
    running: set[str] = field(default_factory=set)
    # What has come so far of the answer that is being written.
    streamed: str = ""
    pointers: list[Pointer] = field(default_factory=list)
    # The last reason why the tests on save could not run.
    save_run_fault: str = ""
    presence: Presence = field(default_factory=Presence)
    # Each file's errors, as (line, text).
    diagnostics: dict[str, list[tuple[int, str]]] = field(default_factory=dict)

    def texts(self) -> dict[str, list[str]]:
        """A snapshot for a job. Edits replace a buffer's list rather than change it."""
        return {file: buffer.lines for file, buffer in self.buffers.items()}


@dataclass
class Calendars:
    """How the last reading of the `calendars` went."""

    read_at: datetime | None = None
    problems: list[str] = field(default_factory=list)
    # The sessions that have heard of a problem, each with that problem.
    told: set[tuple[int, str]] = field(default_factory=set)


@dataclass
class Live:
    commands: dict[str, "Command"]
    # Pair's data folder, which a replay has its own of.
    data: Path = field(default_factory=paths.data_folder)
    config: Config = field(default_factory=Config)
    config_problems: list[str] = field(default_factory=list)
    model_down: bool = False
    # How many kinds of moment the Watcher is too slow for, and when its self-check was last begun.
    shed_count: int = 0
    watcher_tried_at: datetime | None = None
    calendars: Calendars = field(default_factory=Calendars)
    # Each event, with the paths whose change is to bring it.
    watched: dict[Event, tuple[str, ...]] = field(default_factory=dict)
    clients: dict[int, Client] = field(default_factory=dict)
    desks: dict[int, Desk] = field(default_factory=dict)
    # By race, the environment of the user who started it. It holds their keys.
    race_environments: dict[int, dict[str, str]] = field(default_factory=dict, repr=False)

    def attached(self, project: int, *kinds: str) -> list[Client]:
        """The project's editors and chats, or those of `kinds`."""
        wanted = kinds or ("nvim", "chat")
        return [client for client in self.clients.values() if client.project == project and client.kind in wanted]

    def editor(self, project: int) -> Client | None:
        """The Neovim in which the user last worked."""
        editors = [client for client in self.attached(project, "nvim") if client.purpose == "edit"]
        return max(
            editors,
            key=lambda client: (client.active_at.timestamp() if client.active_at else 0, client.id),
            default=None,
        )
