"""What Pair knows about one command after reading it."""

from dataclasses import dataclass
from typing import Literal

from pair.place import Place

Kind = Literal["tests", "build", "other"]
Direction = Literal["lower", "higher"]


@dataclass(frozen=True)
class Failure:
    """A failed test, or an error at a place. `id` is the same from run to run; `name` is short enough for prose."""

    id: str
    name: str
    place: Place | None
    message: str


@dataclass(frozen=True)
class Measure:
    """A labelled number whose words say which way is better."""

    label: str
    value: float
    unit: str
    better: Direction


@dataclass(frozen=True)
class Reading:
    """One run. A count is None where the output cannot tell.

    `complete` is False when the run stopped early, ran no tests, or hid its result: such a run clears only the
    tests in `passing`. `idle` is True when the shell knew no such command or git had nothing to do, which is no fact
    about the work.
    """

    kind: Kind = "other"
    tool: str = ""
    red: bool = False
    interrupted: bool = False
    passed: int | None = None
    failed: int | None = None
    failures: tuple[Failure, ...] = ()
    passing: tuple[str, ...] = ()
    # One for each place that the output names.
    problems: tuple[Failure, ...] = ()
    signature: str = ""
    measures: tuple[Measure, ...] = ()
    complete: bool = True
    excerpt: str = ""
    idle: bool = False
    # What a red run that names no test and no place said was wrong.
    complaint: str = ""

    @property
    def failing(self) -> tuple[str, ...]:
        return tuple(failure.id for failure in self.failures)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(problem.place for problem in self.problems if problem.place)
