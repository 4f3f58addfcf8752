"""What a session tells the other features."""

from datetime import timedelta

from pair.events import InProject, InSession


class Rested(InSession):
    """There has been no activity for 5 minutes."""


class Woke(InSession):
    """The first activity of a session, or the first after a rest."""

    # How long ago the session's last activity was. Zero for its first.
    away: timedelta


class BranchLeft(InSession):
    """It comes before `BranchSwitched`, while the goal and the plan are still those of `branch`."""

    branch: str


class StepGiven(InProject):
    """The user said what comes first next time. With `is_ending`, the debrief that shows it follows at once."""

    text: str
    is_ending: bool = False
