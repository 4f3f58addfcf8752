"""The events between the plan and its steps."""

from dataclasses import dataclass

from pair.events import InSession


@dataclass(frozen=True)
class StepsSet(InSession):
    """The steps are now these. Proposed ones become the plan once Pair has said them."""

    texts: tuple[str, ...]
    proposed: bool = False


@dataclass(frozen=True)
class PlanEdited(InSession):
    """The user changed the plan."""


@dataclass(frozen=True)
class StepsSwapped(InSession):
    """The goal has changed, so its steps are put aside, and any that the new goal had come back."""


@dataclass(frozen=True)
class StepsFinished(InSession):
    """Each step's id, with the fact that finishes it in Pair's words."""

    facts: dict[int, str]
