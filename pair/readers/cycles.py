"""Finding the runs inside the output of a command that keeps running: a watcher's cycles, and a dev server's crashes.

Pair is shown the end of that output again and again, as a stream's tail or as a screen. A `Watcher` tells what is new.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pair.phrasing import one_line
from pair.readers import programs
from pair.readers.report import Output
from pair.readers.signature import signature_of
from pair.readers.tools import crash, traceback
from pair.readers.wrappers import unwrapped

# Lines that only a watcher prints, when a cycle has ended.
_WAITS = re.compile(
    r"(?=.{0,90}?(?:[Ww]aiting|[Ww]atching) for (?:file )?changes|dotnet watch .*Waiting for a file)"
    r"|\[(?:Finished running|Command was successful|Command exited with)|(?:Completed|Failed) running '"
    r"|Watcher (?:Test|Process) (?:finished|failed)"
)
# A runner's last line, which ends a cycle once the command is known to watch.
_SUMS_UP = re.compile(
    r"Ran all test suites|(?:=++ )?\d++ (?:passed|failed|errors?)\b.* in [\d.]++s\b|DONE \d++ tests?\b"
    r"|Ran \d++ tests? across|\d++ (?:examples?|tests?), \d++ failures?|ℹ duration_ms|# duration_ms"
    r"|OK(?: \(.*\))?$|FAILED \(\w++=\d"
)
_SERVES = re.compile(
    r"(?i)(?=.{0,160}?(?:(?:listening|running|serving|started|ready|server) (?:on|at)\b.{0,30}(?:http|port|:\d{2,5})"
    r"|startup complete|ready in \d|Local: ++http|Debugger is active))"
)
_FAILED = re.compile(r"app crashed|^Failed running|Process failed|Found [1-9]|(?:Exit status:|exited with) [1-9]")
_SUCCEEDED = re.compile(r"clean exit|^Completed running|Process finished|Found 0 |Exit status: 0|was successful")
_SAYS_WATCH = re.compile(
    r"(?:^|[\s:./-])(?:watch(?:All|exec)?|pytest-watcher|entr|ptw|nodemon|guard|looponfail|continuous)(?=\s|$)"
)
_SAYS_SERVE = re.compile(
    r"(?:^|[\s:/-])(?:dev|serve|server|runserver|start|up|reload|watch|nodemon|[ug]\w*corn|flask|air)(?=[\s:.]|$)"
)
# What these print is another's output, or the answer to what the user types.
_INTERACTIVE = ("ssh", "mosh", "su", "ipython", "irb", "gdb", "lldb", "claude", "codex", "gemini", "aider", "opencode")
_REPLS = ("python", "node", "sh", "bash", "zsh", "fish")
_SOME_FILES = re.compile(r" RERUN |Ran all test suites (?:related|matching|within)|.*Filename pattern: ")
_SOME_NAMES = re.compile(r"Ran all test suites.* with tests matching|.*Test name pattern: ")
_TEST_FILE = re.compile(r" ?(?:PASS|FAIL|✓) ++(?:\|[^|]++\| )?(\S+\.[cm]?[jt]sx?)(?: |$)")

_LINES_OF_A_KEY = 6
# Output of more lines than this may have lost its start.
_WHOLE_LINES = 200
_CYCLES_AT_ONCE = 5
_CRASHES_BETWEEN_RESTARTS = 3
_TASKS = 50


class Cycle(NamedTuple):
    """One run. `task` is its label when a wrapper runs several, and `exit` is None when the watcher does not say."""

    task: str
    output: str
    exit: int | None


@dataclass
class _Task:
    """What is known of one task's output. `marks` counts the cycle endings last seen, each by the lines up to it."""

    marks: Counter[str] = field(default_factory=Counter)
    crashes: set[str] = field(default_factory=set)


def may_keep_running(command: str) -> bool:
    """Whether the output of `command` is worth reading before it ends."""
    steps = programs.working_steps(command)
    is_interactive = any(
        step.program in _INTERACTIVE or (step.program in _REPLS and not step.arguments) for step in steps
    )
    return bool(steps) and not is_interactive and not programs.is_own(command)


def says_watch(command: str) -> bool:
    return bool(_SAYS_WATCH.search(command))


def files_run(cycle: str) -> tuple[str, ...] | None:
    """The test files that a cycle ran in full, if it says that it left some tests out."""
    output = Output(cycle)
    if output.find(_SOME_NAMES):
        return ()
    return tuple(found[1] for _, found in output.find(_TEST_FILE)) if output.find(_SOME_FILES) else None


class Watcher:
    """Follows one command for as long as it runs, in bounded memory."""

    def __init__(self, command: str) -> None:
        self._watches = says_watch(command)
        self._may_serve = programs.kind_of(command)[0] == "other"
        self._says_serve = self._serves = self._may_serve and bool(_SAYS_SERVE.search(command))
        self._has_tasks = False
        self._tasks: defaultdict[str, _Task] = defaultdict(_Task)

    def new_cycles(self, ending: str) -> list[Cycle]:
        """The runs in `ending`, the last part of the command's output, that no earlier call gave."""
        tasks = unwrapped(ending)[:_TASKS]
        self._has_tasks |= len(tasks) > 2
        if len(self._tasks) > 2 * _TASKS:
            self._tasks.clear()
        return [
            Cycle(label if self._has_tasks else "", output, code)
            for label, text in tasks
            for output, code in self._new_in(self._tasks[label], Output(text))
        ]

    def _new_in(self, task: _Task, output: Output) -> Iterator[tuple[str, int | None]]:
        lines = output.lines
        waits = {at for at, _ in output.find(_WAITS)}
        self._watches |= bool(waits) or "Watch Usage" in output.text
        sums = {at for at, _ in output.find(_SUMS_UP)} if self._watches else set()
        ready = {at for at, _ in output.find(_SERVES)} if self._may_serve else set()
        self._serves |= bool(ready)
        marks = sorted(waits | sums | ready)
        for start, at in _new_spans(task, lines, marks):
            had_crashed, is_close = bool(task.crashes), at - start <= _LINES_OF_A_KEY
            task.crashes.clear()
            code = 1 if _FAILED.search(lines[at]) else 0 if _SUCCEEDED.search(lines[at]) else None
            # A watcher's word on a summary or a crash that was just seen is no second run.
            is_echo = at in waits and ((start in sums and is_close) or (had_crashed and code == 1))
            if at not in waits | sums:
                if (had_crashed or self._says_serve) and not (start in ready and is_close and not had_crashed):
                    yield lines[at], 0
            elif not is_echo and "CANCELLED" not in lines[at]:
                yield "\n".join(lines[start + 1 : at + 1]), code
        if self._serves and not sums:
            yield from _new_crash(task, Output.of(lines[marks[-1] + 1 :] if marks else lines))


def _new_spans(task: _Task, lines: list[str], marks: list[int]) -> list[tuple[int, int]]:
    """The marks that were not there at the last look, each with the line of the mark before it."""
    # A screen and the finished command's output differ in their blanks, such as an empty line at the start.
    keys = {at: one_line(" ".join(lines[max(0, at - _LINES_OF_A_KEY) : at + 1])) for at in marks[-_WHOLE_LINES:]}
    seen, task.marks = task.marks, Counter(keys.values())
    new: list[tuple[int, int]] = []
    for start, at in reversed(list(pairwise([-1, *marks]))[-_CYCLES_AT_ONCE:]):
        is_cut = at < _LINES_OF_A_KEY and len(lines) > _WHOLE_LINES
        if is_cut or task.marks[keys[at]] <= seen[keys[at]]:
            break
        seen[keys[at]] += 1
        new.insert(0, (start, at))
    return new


def _new_crash(task: _Task, since: Output) -> Iterator[tuple[str, int]]:
    """A server's crash since it last started. One that fails at every request does not make a run each time."""
    reports = (reader.read(since) for reader in (traceback, crash) if any(clue in since.text for clue in reader.CLUES))
    report = next(filter(None, reports), None)
    if report and report.crash and report.crash.message and len(task.crashes) < _CRASHES_BETWEEN_RESTARTS:
        signature = signature_of([report.crash.message])
        if signature not in task.crashes:
            task.crashes.add(signature)
            yield "\n".join(since.lines[max(0, report.at - _LINES_OF_A_KEY) :]), 1
