"""What picking up the work tells the other features."""

from dataclasses import dataclass

from pair.events import InSession


@dataclass(frozen=True)
class CameBack(InSession):
    """After 15 minutes or more."""
