"""The events between the `task` machine and the features whose work it runs."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pair.events import InProject
from pair.place import Place


def job_key(task: int) -> str:
    """A job started under this key is cancelled when its task stops running."""
    return f"task:{task}"


@dataclass(frozen=True)
class TaskAsked(InProject):
    """Only the user's own command or yes, or a missing note, may emit this. See `Task` for the fields."""

    kind: str
    title: str
    authority: str
    recovery: Literal["repeat", "resume", "inspect"]
    limit_seconds: float | None
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class AboutTask(InProject):
    task: int


# From the machine. A feature hears those of every kind, and acts on its own.


@dataclass(frozen=True)
class TaskRuns(AboutTask):
    """Start its job: for the first time, after a crash, or after the user's `/approve`."""

    kind: str


@dataclass(frozen=True)
class TaskEnded(AboutTask):
    """It has completed, failed or been cancelled. Clear away what it made."""

    kind: str


# To the machine, from jobs or handlers.


@dataclass(frozen=True)
class TaskMoved(AboutTask):
    progress: str
    evidence: str | None = None


@dataclass(frozen=True)
class TaskBlocked(AboutTask):
    """The user hears of it through the gate, unless the feature has `told` them itself."""

    needs: str
    told: bool = False


@dataclass(frozen=True)
class TaskApproved(AboutTask):
    """The user's own command lets a blocked task go on."""


@dataclass(frozen=True)
class TaskCancelled(AboutTask):
    pass


@dataclass(frozen=True)
class TaskFinished(AboutTask):
    """The result comes back through the gate, unless the feature has `told` the user itself."""

    succeeded: bool
    result: str
    evidence: str | None = None
    place: Place | None = None
    action: str = ""
    told: bool = False
