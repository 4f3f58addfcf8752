"""What Pair knows about one command after reading it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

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
class Crash:
    """How a program died. `place` is the root cause's innermost frame in the project, under `depth` other frames."""

    what: str
    place: Place | None = None
    depth: int = 0


@dataclass(frozen=True)
class Measure:
    """A labelled number whose words say which way is better."""

    label: str
    value: float
    unit: str
    better: Direction
    # A time or a rate among a program's words, which nothing marks as a measurement.
    is_casual: bool = False


@dataclass(frozen=True)
class Warned:
    """A compiler's or a linter's warning."""

    place: Place
    message: str
    # The same from run to run, wherever its line moves.
    key: str
    # Whether its tool gives it at every run, and not only when it compiles the file.
    is_repeated: bool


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
    # Those that were skipped or expected to fail, as far as the summary says.
    skipped: int = 0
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
    crash: Crash | None = None
    warnings: tuple[Warned, ...] = ()
    # The same for the same output, which for a test runner leaves its times aside. Empty for none, and green tests.
    digest: str = ""
    # For a watcher's cycle that left tests out, the files that it ran in full.
    only_files: tuple[str, ...] | None = None
    # The files in which the output shows that no test was skipped. None if it speaks of neither files nor skips.
    whole_files: tuple[str, ...] | None = None
    # The folders of the packages that a test run says it went through. Empty if it names none.
    packages: tuple[str, ...] = ()

    @property
    def failing(self) -> tuple[str, ...]:
        return tuple(failure.id for failure in self.failures)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(problem.place for problem in self.problems if problem.place)


class Definition(NamedTuple):
    """Where a test is defined, and how many marks there skip it or expect it to fail."""

    file: str
    skip_marks: int


@dataclass(frozen=True)
class TestedCode:
    """The code that a run ran on, as far as it bears on what fails in that run or has failed before."""

    # By test id. None for a test that was looked for and is not there.
    definitions: dict[str, Definition | None] = field(default_factory=dict)
    # The masked code at each failure's place, by `file:line`.
    codes: dict[str, str] = field(default_factory=dict)
    # `HEAD` when it is detached. None outside a repository and during a rebase.
    branch: str | None = None
    # Branches on which something failed, and that have commits which this code lacks.
    lacks: frozenset[str] = frozenset()
    stashed_at: datetime | None = None
    # For a run whose command hides what it chose: how many tests the project defines, and those it surely left out.
    tests: int = 0
    not_rerun: frozenset[str] = frozenset()
    # Tests of packages that the run did not enter, where a test with the same id is another test.
    in_other_packages: frozenset[str] = frozenset()
