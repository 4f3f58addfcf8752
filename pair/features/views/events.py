"""The events of the three views and of the next moves."""

from dataclasses import dataclass

from pair.events import InProject, InSession


@dataclass(frozen=True)
class ViewWatched(InProject):
    """The client shows this view from now on, or none."""

    name: str | None


@dataclass(frozen=True)
class MovesShown(InProject):
    moves: tuple[int, ...]


@dataclass(frozen=True)
class Rested(InSession):
    """There has been no activity for 5 minutes."""


@dataclass(frozen=True)
class Woke(InSession):
    """The first activity of a session, or the first after a rest."""


@dataclass(frozen=True)
class CameBack(InSession):
    """After 15 minutes or more."""
