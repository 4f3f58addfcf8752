"""The events by which `/routine` tells the `routine` machine what the user said."""

from dataclasses import dataclass
from typing import Literal

from pair.events import InProject
from pair.readers.scope import Invocation


@dataclass(frozen=True)
class RoutineAnswered(InProject):
    routine: int
    answer: Literal["accept", "decline", "forget"]


@dataclass(frozen=True)
class RoutineCorrected(InProject):
    routine: int
    steps: list[Invocation]
