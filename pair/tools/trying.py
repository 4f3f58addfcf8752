"""Running the user's tests on code as it is proposed, in a scratch copy, and saying what that shows."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from pair.errors import PairError
from pair.phrasing import counted, first_few
from pair.readers.reading import Failure, Reading
from pair.readers.scope import Invocation, covers
from pair.repository import repository_of
from pair.tools.policy import KnownTest, decide
from pair.tools.programs import LATE, Output
from pair.tools.run_reports import RunReport, report_of
from pair.workspace.change import Change
from pair.workspace.files import Files
from pair.workspace.scratch_copy import copy_of

RUN_SECONDS = 180
# How often a change that broke something goes back to the model, before the user gets it as it is.
RETURNS = 2
ON_REQUEST = "/try runs your tests on it"


@dataclass(frozen=True)
class UserTests:
    """The test commands that the user has run in a project, latest first, and their set-up for scratch copies."""

    commands: Sequence[Invocation] = ()
    setup: str = ""
    tries_changes: bool | Literal["ask"] = "ask"


class Verdict(NamedTuple):
    """What is known of a change, in words for the user. If it broke something, `breakage` tells the model what."""

    words: str
    breakage: str = ""
    was_tried: bool = True


def not_tried(reason: str) -> Verdict:
    return Verdict(f"not tried: {reason.rstrip('.')}", was_tried=False)


def with_changes(files: Files, changes: Sequence[Change]) -> Files:
    """The files as they would be once `changes`, each to a file of its own, were taken."""
    buffers = dict(files.buffers)
    for change in changes:
        lines = (files.unmasked(change.file) or [""]) if change.old else []
        if (located := change.located_in(lines)) is None:
            raise PairError(f"{change.file} has changed since the model read it.")
        buffers[change.file] = located.restored(lines).applied_to(lines) or [""]
    return replace(files, buffers=buffers)


async def run_in_copy(files: Files, test: Invocation, setup: str) -> Output:
    """Run a command on a fresh copy of `files`. Its output names the project's own paths, and not the copy's."""
    async with copy_of(files, test) as copy:
        try:
            async with asyncio.timeout(RUN_SECONDS):
                await copy.prepare(setup, files.private)
        except TimeoutError:
            raise PairError(f"The set-up `{setup}` took more than {RUN_SECONDS} s.") from None
        code, text = await copy.run(RUN_SECONDS)
    text = text.replace(str(copy.tree.top), str(copy.users_top))
    return Output(LATE, f"{text}\n[stopped after {RUN_SECONDS:g} s]") if code is None else Output(code, text)


@dataclass
class Trier:
    """Tries the changes of one request. `on_run` hears the command and its folder before each trial.

    A trial runs a model's code, which text in the repository can steer. So unless the user has allowed all trials, each
    needs their yes, which `allows` gets for the command. Without that, `otherwise` is why the change was not tried.
    """

    tests: UserTests
    on_run: Callable[[str, str], None] = lambda command, folder: None
    allows: Callable[[str], Awaitable[bool]] | None = None
    otherwise: str = ON_REQUEST
    _before: tuple[Files, Invocation, RunReport] | None = field(default=None, init=False)

    async def try_changes(self, files: Files, changes: Sequence[Change]) -> Verdict:
        try:
            return await self.compare(files, await asyncio.to_thread(with_changes, files, changes))
        except PairError as error:
            return not_tried(str(error))

    async def compare(self, before: Files, after: Files) -> Verdict:
        """Run the tests on both versions, so that only what the change did is put down to it."""
        changed = [name for name, lines in after.buffers.items() if lines != before.buffers.get(name)]
        try:
            test = await asyncio.to_thread(self._test_for, after, changed)
            if self.tests.tries_changes == "ask" and not (self.allows and await self.allows(test.command)):
                return not_tried(self.otherwise)
            self.on_run(*test)
            if self._before is None or self._before[:2] != (before, test):
                self._before = before, test, await self._run(before, test)
            without = self._before[2]
            if without.code == LATE:
                raise PairError(f"`{test.command}` takes more than {RUN_SECONDS:g} s.")
            with_it = await self._run(after, test)
        except PairError as error:
            return not_tried(str(error))
        texts = ["\n".join(line for name in changed for line in each.unmasked(name) or []) for each in (before, after)]
        return _verdict(f"`{test.command}`", without, with_it, *texts)

    def _test_for(self, files: Files, changed: list[str]) -> Invocation:
        """Of the commands that may run unasked, the latest that was run above a changed file, or a wider one."""
        if not self.tests.tries_changes:
            raise PairError('"tryChanges" is off.')
        allowed = []
        for test in self.tests.commands:
            with suppress(PairError):
                if isinstance(decide(test.command, files, [test], {}), KnownTest):
                    allowed.append(test)
        if not allowed:
            raise PairError("Pair has seen you run no plain test command here.")
        if repository_of(files.root) is None:
            raise PairError("the project is not in a git repository.")
        near = [test for test in allowed if any(Path(name).is_relative_to(test.folder) for name in changed)]
        chosen, *earlier = near or allowed
        for test in earlier:
            if covers(test, chosen) and not covers(chosen, test):
                chosen = test
        return chosen

    async def _run(self, files: Files, test: Invocation) -> RunReport:
        output = await run_in_copy(files, test, self.tests.setup)
        return await asyncio.to_thread(report_of, test, output, files)


def _verdict(command: str, without: RunReport, with_it: RunReport, old_text: str, new_text: str) -> Verdict:
    """`old_text` and `new_text` are those of the changed files."""
    before, after = without.reading, with_it.reading
    if with_it.code == LATE:
        return Verdict(f"{command} does not end with this", with_it.text)
    if not _ran_tests(without) and not _ran_tests(with_it):
        return not_tried(f"{command} passes no test in a scratch copy, with this or without")
    new = [failure for failure in after.failures if failure.id not in before.failing]
    # A run that stopped early does not show whether a test passed before.
    is_known = without.code == 0 or _lists_all(before)
    if broken := [failure for failure in new if is_known or failure.id in before.passing]:
        return Verdict(f"{_named(broken, 'fails', 'fail')} with this, and did not before", with_it.text)
    if with_it.code and (without.code == 0 or not _ran_tests(with_it)):
        return Verdict(f"{command} fails with this, and ran before", with_it.text)
    if _lists_all(before) and _lists_all(after) and (lost := _count(before) - _count(after)) > 0:
        words = f"{command} runs {counted(lost, 'test')} fewer with this"
        return Verdict(words, f"{words}.\n{with_it.text}")

    def now_passes(failure: Failure) -> bool:
        """A test that is no longer reported may also have been removed or skipped."""
        name = failure.name.partition("[")[0].rpartition("::")[2]
        is_still_there = name in new_text or name not in old_text
        is_clear = _lists_all(after) and after.skipped <= before.skipped and failure.id not in after.failing
        return failure.id in after.passing or (is_clear and is_still_there)

    mended = list(filter(now_passes, before.failures))
    facts = [f"{_named(mended, 'passes', 'pass')} with this"] if mended else []
    if with_it.code == 0 and not mended:
        count = f" ({counted(after.passed, 'test')})" if after.passed else ""
        return Verdict(f"{command} passes with this{count}" + ("" if without.code else ", and without it"))
    if still := [failure for failure in after.failures if failure not in new]:
        facts.append(_named(still, "still fails", "still fail"))
    if new:
        facts.append(f"{_named(new, 'fails', 'fail')}, and may have before")
    elif with_it.code == 0 or (after.failures and _lists_all(after)):
        facts.append(f"nothing else broke in {command}")
    else:
        facts.append(f"{command} still fails, and does not show whether anything else broke")
    return Verdict("; ".join(facts))


def _ran_tests(run: RunReport) -> bool:
    return run.code == 0 or bool(run.reading.passed) or (bool(run.reading.failures) and run.reading.complete)


def _lists_all(reading: Reading) -> bool:
    return reading.complete and reading.passed is not None and len(reading.failures) == (reading.failed or 0)


def _count(reading: Reading) -> int:
    return (reading.passed or 0) + (reading.failed or 0)


def _named(failures: Sequence[Failure], of_one: str, of_several: str) -> str:
    return f"{first_few([failure.name for failure in failures])} {of_several if failures[1:] else of_one}"
