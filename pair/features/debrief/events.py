"""What the debrief tells the other features."""

from dataclasses import dataclass

from pair.events import InSession


@dataclass(frozen=True)
class NoteRewritten(InSession):
    pass
