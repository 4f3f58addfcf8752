"""What a session tells the other features."""

from dataclasses import dataclass

from pair.events import InSession


@dataclass(frozen=True)
class Rested(InSession):
    """There has been no activity for 5 minutes."""


@dataclass(frozen=True)
class Woke(InSession):
    """The first activity of a session, or the first after a rest."""
