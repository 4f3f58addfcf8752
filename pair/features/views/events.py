"""The events of the three views."""

from dataclasses import dataclass

from pair.events import InProject


@dataclass(frozen=True)
class ViewWatched(InProject):
    """The client shows this view from now on, or none."""

    name: str | None
