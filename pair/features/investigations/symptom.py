"""One failure, and whether a run of other code shows the same one."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal, Self

from pair.readers.reading import Failure, Reading

# `absent` is for code that does not have the test, and `other` for a run that cannot tell.
Verdict = Literal["fails", "passes", "absent", "other"]

_EXCEPTION = re.compile(r"(?:\w++\.)*+(\w*(?:Error|Exception))\b")
_VALUES = re.compile(r"0x\w++|-?\d[\d.]*+")
_MISSING = re.compile(
    r"not found|No module named|Cannot find (?:module|package)|No such file|cannot load such|[Cc]an(?:'t|not) open"
)


def complaint_of(reading: Reading) -> str:
    """What a red run says is wrong, in a line."""
    said = (problem.message for problem in (*reading.failures, *reading.problems) if problem.message)
    return next(said, reading.excerpt.strip().rpartition("\n")[2].strip())


def lacks_something(complaint: str) -> bool:
    return bool(_MISSING.search(complaint))


def exception_in(message: str) -> str:
    """Empty for a failed assertion, which runners spell in more than one way."""
    found = _EXCEPTION.match(message)
    return found[1] if found and found[1] != "AssertionError" else ""


@dataclass(frozen=True)
class Symptom:
    """A test that fails or, with no `test`, a command. The values in its message may change as the code does."""

    test: Failure | None = None
    # The exception of a test, or the complaints of a command. With None, any failure of it counts.
    manners: frozenset[str] | None = None
    # What else failed along with it.
    company: frozenset[str] = frozenset()

    def as_in(self, reading: Reading) -> Self:
        """Just as it shows in `reading`. A command whose output names a failed test is known by that test."""
        failures = (failure for failure in reading.failures if self.test is None or failure.id == self.test.id)
        test = next(failures, None)
        manner = exception_in(test.message) if test else _VALUES.sub("", complaint_of(reading))
        return replace(self, test=test, manners=frozenset([manner]), company=frozenset(reading.failing))

    def judge(self, reading: Reading) -> Verdict:
        if self.test is None:
            return self._judge_command(reading)
        if failure := next((failure for failure in reading.failures if failure.id == self.test.id), None):
            return "fails" if self.manners is None or exception_in(failure.message) in self.manners else "other"
        if self.test.id in reading.passing or (reading.complete and not reading.red):
            return "passes"
        lists_all = reading.complete and reading.passed and len(reading.failures) == reading.failed
        return "passes" if lists_all and not any(map(self._holds_test, reading.failures)) else "other"

    def _judge_command(self, reading: Reading) -> Verdict:
        if not reading.red:
            return "other" if reading.interrupted or (reading.passed, reading.failed) == (0, 0) else "passes"
        complaints = {complaint_of(reading), *(problem.message for problem in reading.problems)}
        is_same = self.manners is None or any(_VALUES.sub("", said) in self.manners for said in complaints)
        return "fails" if is_same else "other"

    def _holds_test(self, failure: Failure) -> bool:
        """Whether what failed is the test's file or class, or another case of it, so that it may not have run."""
        assert self.test
        name = PurePosixPath(failure.name).name.removesuffix(".py").partition("[")[0].rpartition(".")[2]
        is_part = failure.id in self.test.id or name in re.split(r"[\W]+", self.test.id)
        return failure.id not in self.company and (is_part or failure.name.startswith("setUp"))
