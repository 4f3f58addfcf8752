"""The events of the next moves."""

from dataclasses import dataclass

from pair.events import InProject


@dataclass(frozen=True)
class MovesShown(InProject):
    moves: tuple[int, ...]
