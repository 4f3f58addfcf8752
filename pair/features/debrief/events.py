"""What the debrief tells the other features."""

from pair.events import InSession
from pair.features.changes.left_branch import LeftWork
from pair.models.facts import Fact


class NoteRewritten(InSession):
    pass


class LeftWorkRead(InSession):
    """What the session did on a branch that it has left. `facts` are as they stood at that moment."""

    branch: str
    facts: tuple[Fact, ...]
    work: LeftWork | None
