"""What the daemon knows only while it runs: who is connected, and what is in their buffers.

None of it is stored. Clients send it again when they reconnect.
"""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from pair import paths
from pair.config import DEFAULT_MODEL, Config

if TYPE_CHECKING:
    from pair.engine.feature import Features

T = TypeVar("T")


class Pointing(NamedTuple):
    """What an editor's command came with: the buffer's file, a range of its lines, and the suggestion on screen."""

    file: str | None = None
    lines: tuple[int, int] | None = None
    suggestion: int | None = None


@dataclass(eq=False)
class Client:
    """One connection: a Neovim, a chat or a command."""

    id: int
    kind: str = ""
    purpose: str = "edit"
    project: int | None = None
    cwd: Path | None = None
    env: dict[str, str] | None = field(default=None, repr=False)
    # Its own name for itself, which stays the same over its connections.
    sender: str | None = None
    # The file that an editor was started on, as an absolute path.
    file: Path | None = None
    # Set while an editor that has just opened may still be picked up.
    opened_at: datetime | None = None
    # The span of message ids that it shows.
    first: int | None = None
    last: int = 0
    cursor: tuple[str | None, int] | None = None
    active_at: datetime | None = None
    status: dict[str, object] | None = None
    # The view that it shows, and what it was last sent of it.
    watching: str | None = None
    view: dict[str, object] | None = None
    # What it was last sent as its `preview` and its `scratch`.
    showing: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    pointing: Pointing = field(default_factory=Pointing)


@dataclass
class Buffer:
    """An editor's text, unmasked, which is why it stays in memory."""

    client: int
    lines: list[str]


class FeatureState:
    """Where features keep what they hold in memory, each in a class of its own, so that the engine need not know it."""

    def __init__(self) -> None:
        self._held: dict[type, Any] = {}

    def get(self, kind: type[T]) -> T:
        """The one instance of `kind`, which is made when it is first wanted. No rollback undoes a change to it."""
        if kind not in self._held:
            self._held[kind] = kind()
        return cast(T, self._held[kind])


@dataclass
class ProjectState:
    """A project's in-memory state: open buffers and running commands."""

    root: Path
    buffers: dict[str, Buffer] = field(default_factory=dict)
    # The shell commands that are running, by shell.
    running: set[str] = field(default_factory=set)
    feature_state: FeatureState = field(default_factory=FeatureState)

    def texts(self) -> dict[str, list[str]]:
        """A snapshot for a job. Edits replace a buffer's list rather than change it."""
        return {file: buffer.lines for file, buffer in self.buffers.items()}


@dataclass
class Live:
    """The daemon's in-memory state. A handler has it as `turn.live`."""

    features: "Features"
    # Pair's data folder, which a replay has its own of.
    data: Path = field(default_factory=paths.data_folder)
    config: Config = field(default_factory=Config)
    config_problems: list[str] = field(default_factory=list)
    model_down: bool = False
    # The name that `/model` chose, and the windows that servers told of, by each model's identity.
    chosen_model: str = DEFAULT_MODEL
    windows: dict[str, int] = field(default_factory=dict)
    # The day on which the allowance for unasked calls is used up.
    allowance_spent_on: date | None = None
    clients: dict[int, Client] = field(default_factory=dict)
    projects: dict[int, ProjectState] = field(default_factory=dict)
    # What features keep across all projects.
    feature_state: FeatureState = field(default_factory=FeatureState)

    def project_state(self, project: int, kind: type[T]) -> T:
        """A feature's in-memory state for a project. One that nobody has open gets a fresh value, which is not kept."""
        state = self.projects.get(project)
        return state.feature_state.get(kind) if state else kind()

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
