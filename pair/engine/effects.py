"""What a turn asks of the world. The engine releases these only after its commit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeVar, dataclass_transform

from pair.events import Event

if TYPE_CHECKING:
    from pair.llm.client import ModelClient

T = TypeVar("T")


class World(Protocol):
    """All that a job can reach."""

    @property
    def models(self) -> "ModelClient": ...

    @property
    def report(self) -> Callable[[Event], None]:
        """Tell the engine something before the job has ended."""

    async def ask(self, event: Event, reply: type[T], *, of_user: bool = False) -> T:
        """Report `event`, and wait until some turn resumes this job with a `reply`. The asker bounds the wait.

        A job that waits for the user is not outstanding work: their request is done, and a replay's clock moves on.
        """


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Job:
    """Slow work. It writes no rows, and reports back with the event that `run` returns.

    Each subclass is a frozen dataclass.
    """

    # A client that is owed a reply from a lane hears `done` once the project has no job left in it.
    lane: str | None = None
    # Whether its fate says if the Partner is up.
    calls_partner: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    async def run(self, world: World) -> Event | None:
        raise NotImplementedError

    def failed(self, reason: str) -> Event | None:
        """What to report when `run` raises."""
        return None


@dataclass(frozen=True)
class Send:
    client: int
    message: dict[str, object]


@dataclass(frozen=True)
class Start:
    """Starting a job cancels the one that has the same key."""

    key: str
    project: int
    job: Job
    client: int | None
    # For the programs that the job runs.
    environment: dict[str, str] | None = field(repr=False)


@dataclass(frozen=True)
class Cancel:
    key: str


@dataclass(frozen=True)
class Resume:
    """The reply to what the job with this key asked. It is dropped unless that job waits for one of its type."""

    key: str
    reply: object


@dataclass(frozen=True)
class Arm:
    """A row's deadline has been set, moved or, with None, cleared."""

    machine: str
    row_id: int
    due: datetime | None


@dataclass(frozen=True)
class Stored:
    """A message or a transition has been committed, for whoever keeps a transcript."""

    row: object


Effect = Send | Start | Cancel | Resume | Arm | Stored
