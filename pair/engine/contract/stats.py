"""What a feature adds to `pair stats`."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Protocol

from pair.models.database import Db


class Figures(Protocol):
    def lines(self) -> list[str]: ...

    def as_json(self) -> Mapping[str, object]: ...


# Given the project, or None for all, and the time from which to count.
CountFigures = Callable[[Db, int | None, datetime], Figures]
