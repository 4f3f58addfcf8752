"""The event by which a red run reaches the `failure` machine."""

from dataclasses import dataclass

from pair.events import InSession


@dataclass(frozen=True)
class WentRed(InSession):
    """A run that may give remarks is red. `unseen` says that the user was not looking."""

    run: int
    unseen: bool
