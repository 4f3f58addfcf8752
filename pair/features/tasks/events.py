"""The events between the `task` machine and the features whose work it runs."""

from pair.events import InProject
from pair.place import Place


def job_key(task: int) -> str:
    """A job started under this key is cancelled when its task stops running."""
    return f"task:{task}"


class TaskAsked(InProject):
    """Only the user's own command or yes, or a missing note, may emit this. See `Task` for the fields."""

    title: str
    authority: str
    # An instance of some `TaskKind`'s `params`, which says what kind of task it is.
    params: object


class AboutTask(InProject):
    task: int


class TaskMoved(AboutTask):
    progress: str
    evidence: str | None = None


class TaskBlocked(AboutTask):
    """The user hears of it through the gate, unless the feature has `told` them itself."""

    needs: str
    told: bool = False


class TaskApproved(AboutTask):
    """The user's own command lets a blocked task go on."""


class TaskCancelled(AboutTask):
    pass


class TaskFinished(AboutTask):
    """The result comes back through the gate, unless the feature has `told` the user itself."""

    succeeded: bool
    result: str
    evidence: str | None = None
    place: Place | None = None
    action: str = ""
    told: bool = False
    # The evidence without what repeats the result, if anything does.
    detail: str | None = None
