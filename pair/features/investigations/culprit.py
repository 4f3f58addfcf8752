"""Searching the uncommitted hunks and the commits for where a failure begins."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pair.features.investigations.bisecting import Span, next_to_try, span_of
from pair.features.investigations.hunks import Hunk, Uncommitted, uncommitted
from pair.features.investigations.probe import Probe
from pair.features.investigations.symptom import Verdict
from pair.features.investigations.trials import Version
from pair.workspace.file_names import is_test_file

COMMITS = 1000
CONFIRMATIONS = 2
_LEFT_OUT = 20


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    subject: str

    def __str__(self) -> str:
        return f"{self.hash[:7]} “{self.subject[:60]}”"


@dataclass(frozen=True)
class Boundary:
    """Two versions: the oldest that was seen to fail, and the one before it that passes or lacks the test."""

    failing: Version
    before: Version | None
    # None when `before` is.
    verdict: Verdict | None
    # How many versions lie between the two, none of which could tell.
    between: int = 0
    # Of `failing`, unless it is uncommitted, and of `before`.
    commit: Commit | None = None
    commit_before: Commit | None = None
    # How many commits back from HEAD the search went.
    depth: int = 0
    hunk: Hunk | None = None
    changes: Uncommitted | None = None
    # With every other uncommitted hunk in place, it passes without this one.
    is_alone: bool = False
    files: list[str] = field(default_factory=list)

    @property
    def is_exact(self) -> bool:
        return self.verdict == "passes" and not self.between and bool(self.commit or self.hunk)


class Search:
    def __init__(self, probe: Probe, head: str) -> None:
        self._probe, self._trials, self._head = probe, probe.trials, head

    async def as_committed(self) -> Boundary:
        """Search the history, running each version with the test as it was then."""
        found = await self._commits(self._trials.now, ())
        return found if found.commit else await self._hunks(found)

    async def with_todays_test(self) -> Boundary:
        """Search the history, running the test as it is now on the older code."""
        changed = await self._trials.names(
            "diff-tree", "-r", "--name-only", "--diff-filter=d", self._head, self._trials.now
        )
        carried = tuple({*self._probe.exam, *filter(is_test_file, changed)})
        found = await self._commits(self._trials.now, carried)
        return found if found.commit else replace(found, files=[file for file in changed if file not in carried])

    async def wavers(self, found: Boundary) -> bool:
        """Run both sides of `found` again, and say whether any run disagrees, as those of a flaky test would."""
        assert found.before
        for version, expected in [(found.before, "passes"), (found.failing, "fails")] * CONFIRMATIONS:
            if await self._probe.verdict(version, "checking what it found") != expected:
                return True
        return False

    async def _narrow(
        self, version: Callable[[int], Version], count: int, what: str, known: dict[int, Verdict]
    ) -> Span:
        while not self._probe.is_spent and (at := next_to_try(known, count)) is not None:
            bad, before = span_of(known)
            left = f"{before - bad} {what} left" if before else f"{at} {what} back"
            known[at] = await self._probe.verdict(version(at), f"bisecting, {left}")
        return span_of(known)

    async def _commits(self, tip: str, carried: tuple[str, ...]) -> Boundary:
        log = await self._trials.git("log", "--first-parent", f"-n{COMMITS}", "--format=%H%x00%P%x00%s", tip, "--")
        fields = (line.split("\0") for line in log.split("\n"))
        commits = [Commit(hash_, parents.split(), subject) for hash_, parents, subject in fields]
        versions, known = [Version(commit.hash, carried) for commit in commits], dict[int, Verdict]({0: "fails"})
        bad, before = await self._narrow(versions.__getitem__, len(versions), "commits", known)
        commit = None if commits[bad].hash == self._trials.now != self._head else commits[bad]
        depth = max(known) - (tip != self._head)
        if before is None:
            return Boundary(versions[bad], None, None, commit=commit, depth=depth)
        found = Boundary(
            versions[bad], versions[before], known[before], before - bad - 1, commit, commits[before], depth
        )
        return await self._within_merge(found, carried) if commit and not found.between else found

    async def _within_merge(self, found: Boundary, carried: tuple[str, ...]) -> Boundary:
        """If `found` is a merge whose other branch fails too, search on within that branch."""
        assert found.commit and found.before
        for parent in found.commit.parents[1:]:
            if await self._probe.verdict(Version(parent, carried), "trying the merged branch") == "fails":
                inner = await self._commits(parent, carried)
                if inner.before and not inner.between:
                    return inner
        files = await self._trials.names("diff-tree", "-r", "--name-only", found.before.commit, found.commit.hash)
        return replace(found, files=files)

    async def _hunks(self, found: Boundary) -> Boundary:
        changes = await uncommitted(self._trials, self._head)
        hunks, suspects = changes.hunks, changes.hunks
        everything = Version(self._trials.now)
        found_first = None

        def but_the_last(count: int) -> Version:
            return changes.version(hunks[: len(hunks) - count])

        if found.verdict == "passes" and not found.between:
            bad, before = await self._narrow(but_the_last, len(hunks) + 1, "hunks", {0: "fails", len(hunks): "passes"})
            assert before
            suspects = hunks[len(hunks) - before : len(hunks) - bad]
            if len(suspects) == 1:
                found_first = replace(found, failing=but_the_last(bad), before=but_the_last(before))
        # Hunks that need each other, or a test that is one of them, leave no passing start. So leave each out.
        for hunk in sorted(suspects, key=lambda hunk: (is_test_file(hunk.file), hunk.old is None))[:_LEFT_OUT]:
            without = changes.version({*hunks} - {hunk})
            if not self._probe.is_spent and await self._probe.verdict(without, f"leaving out {hunk.file}") == "passes":
                return Boundary(
                    everything, without, "passes", hunk=hunk, changes=changes, is_alone=True, files=[hunk.file]
                )
        if found_first:
            return replace(found_first, hunk=suspects[0], changes=changes, files=[suspects[0].file])
        return replace(found, files=list(dict.fromkeys(hunk.file for hunk in suspects)))
