"""The events of the `race` machine: what the user asks of it, and what its jobs report."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pair.events import Event, InProject, Ran
from pair.features.races.merging import Obstacle
from pair.features.races.site import Site
from pair.models.race_rubric import Attempt, Checked


class RaceStopAsked(InProject):
    race: int


class Measure(NamedTuple):
    """The user's commit, checked in an untouched worktree."""

    commit: str
    check: Checked
    guarded: bool
    litter: list[str]


class Stepped(Event):
    """A job of the race has ended. `site` says which race, and which of its jobs."""

    site: Site


class Faltered(Stepped):
    reason: str


class Baselined(Stepped):
    measure: Measure
    protected: str
    warnings: Sequence[str]


class Overtaken(Stepped):
    """The user's own commits have met the goal."""

    measure: Measure


class Briefed(Stepped):
    ref: str
    base: str
    brief: str
    # How many of the unaddressed notes it holds.
    notes: int
    # Taken anew when the user has committed.
    measure: Measure | None


class Raced(Stepped):
    attempts: Sequence[Attempt]


class HandedOver(Stepped):
    racer: str
    folder: Path


class Judged(Stepped):
    attempts: Sequence[Attempt]


class MergeTried(Stepped):
    obstacle: Obstacle | None
    by_pair: bool


class Proved(Stepped):
    check: Checked
    # The same run, as the session's.
    ran: Ran


class TornDown(Stepped):
    # The winner's, if one is left.
    branch: str | None
    trouble: str = ""
