"""Bringing a file's last results up to date with the runs since, and placing them in its text as it is now."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pair.features.marks.evidence import SeenRun, Sources, ids_by_test, surely_ran
from pair.models.marks import LastResult
from pair.syntax import DefinedTest, tests_in
from pair.syntax.reading import digest


@dataclass(frozen=True)
class OpenFile:
    name: str
    lines: list[str]
    up_to_run: int
    results: dict[str, LastResult]


class Mark(NamedTuple):
    line: int
    result: Literal["passed", "failed", "stale"]
    neotest: bool


@dataclass(frozen=True)
class FileMarks:
    up_to_run: int
    results: dict[str, LastResult]
    marks: list[Mark]


def marks_of(files: list[OpenFile], runs: list[SeenRun], red_tests: list[str], sources: Sources) -> list[FileMarks]:
    red = set(map(digest, red_tests))
    return [_marks_of(file, [run for run in runs if run.id > file.up_to_run], red, sources) for file in files]


def _key(test: DefinedTest) -> str:
    return digest("\n".join(test.parts))


def _told_apart(file: str, text: str) -> list[DefinedTest]:
    """Of two tests with one name, no result says which it is about."""
    tests = tests_in(file, text)
    counts = Counter(test.parts for test in tests)
    return [test for test in tests if counts[test.parts] == 1]


def _marks_of(file: OpenFile, runs: list[SeenRun], red: set[str], sources: Sources) -> FileMarks:
    results = _after(runs, file, sources) if runs else file.results
    code_changed_at = sources.last_change_for(file.name) if results else 0
    marks = []
    for test in _told_apart(file.name, "\n".join(file.lines)):
        if last := results.get(_key(test)):
            is_current = last.code == test.code and code_changed_at <= last.started_at.timestamp()
            # A run that gave it no mark may still have shown that it fails no more.
            is_stale = not is_current or bool(last.failed_as and red.isdisjoint(last.failed_as))
            result: Literal["passed", "failed"] = "failed" if last.failed_as else "passed"
            marks.append(Mark(test.line, "stale" if is_stale else result, last.by_neotest))
    return FileMarks(runs[-1].id if runs else file.up_to_run, results, marks)


def _after(runs: list[SeenRun], file: OpenFile, sources: Sources) -> dict[str, LastResult]:
    """A run saw the file as it is on disk, unless that was written after it began."""
    tests = _told_apart(file.name, sources.text(file.name))
    results = {key: file.results[key] for key in map(_key, tests) if key in file.results}
    for run in runs:
        saw_this_text = sources.written_at(file.name) <= run.started_at.timestamp()
        failing, passing = (ids_by_test(ids, run, file.name, tests, sources) for ids in (run.failing, run.passing))
        unlisted = surely_ran(run, file.name, tests, sources) if saw_this_text else []
        for test in {*failing, *passing, *unlisted}:
            failed_as = tuple(map(digest, failing.get(test, ())))
            earlier = results.get(_key(test))
            # One case of a test may pass while another, which this run left out, still fails.
            if earlier and not failed_as and test not in unlisted and not passing[test][0].endswith(test.parts[-1]):
                failed_as = tuple(set(earlier.failed_as).difference(map(digest, passing[test])))
            results[_key(test)] = LastResult(test.code * saw_this_text, run.started_at, failed_as, run.by_neotest)
    return results
