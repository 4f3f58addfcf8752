"""Putting one commit onto the user's tree, and taking it back. Either can be asked for again after a crash.

The git that changes the tree runs detached, so no stop and no crash of the daemon leaves it half done.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pair.features.races.site import Site
from pair.git.runner import WORK_SECONDS, GitError, git, listed_files, work_environment
from pair.git.worktrees import signs_commits
from pair.processes import detached
from pair.processes.run import base_environment


async def current_ref(top: Path) -> str:
    """The branch's full name, or `HEAD` when there is none."""
    return await git(top, "rev-parse", "--symbolic-full-name", "HEAD")


async def is_changed(top: Path) -> bool:
    """Whether a tracked file is changed, staged or not."""
    return bool(await listed_files(top, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"))


class Obstacle(NamedTuple):
    reason: str
    # The commit will never fit: the user's branch has gone on, or takes only signed ones.
    moved: bool = False


@dataclass(frozen=True)
class Merge:
    site: Site
    ref: str
    base: str
    commit: str

    @property
    def branch(self) -> str:
        return f"pair-race-{self.commit[:7]}"

    @property
    def was_tried(self) -> bool:
        return detached.has_started(self.site.records / "merge")

    async def settle(self) -> None:
        """Wait for any git that is still at work on the user's tree."""
        for name in ("merge", "take-back"):
            await detached.wait(self.site.records / name)

    async def make(self) -> Obstacle | None:
        """None when the commit is on the user's branch now."""
        await self.settle()
        if await current_ref(self.site.top) != self.ref:
            return Obstacle("you are on another branch now", moved=True)
        if await self._stands():
            return None
        if await git(self.site.top, "rev-parse", "HEAD") != self.base:
            return Obstacle("your branch has moved since the round began", moved=True)
        if await is_changed(self.site.top):
            return Obstacle("you have uncommitted changes")
        if await signs_commits(self.site.top) and not await self._is_signed():
            how = f"`git cherry-pick {self.commit[:7]}` commits it with your signature"
            return Obstacle(f"git could not sign it in the background ({how})", moved=True)
        options = "--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures"
        said = await self._change("merge", ["git", "merge", *options, self.commit])
        return None if await self._stands() else Obstacle(f"git refused ({said})")

    async def take_back(self) -> Obstacle | None:
        """None when the commit is off the user's branch now. What they have changed or staged since stays as it is."""
        await self.settle()
        if not await self._stands():
            return None
        if (await current_ref(self.site.top), await git(self.site.top, "rev-parse", "HEAD")) != (self.ref, self.commit):
            return Obstacle("you have committed or switched branches since", moved=True)
        # Unlike `reset --keep`, a two-tree merge leaves what is staged alone.
        said = await self._change(
            "take-back",
            # Python's bytecode and many build tools go by a file's time in whole seconds, and would keep the winner's.
            ["sleep", "1"],
            ["git", "read-tree", "-m", "-u", self.commit, self.base],
            ["git", "update-ref", "-m", "pair race: take back", "HEAD", self.base, self.commit],
        )
        return Obstacle(f"git refused ({said})") if await self._stands() else None

    async def keep_on_branch(self) -> None:
        if not await self._branch_tip():
            await git(self.site.top, "branch", "--no-track", self.branch, self.commit)

    async def drop_branch(self) -> bool:
        """False when the user has made it their own, by a commit or a checkout."""
        if await self._branch_tip() == self.commit:
            try:
                await git(self.site.top, "branch", "-D", self.branch)
            except GitError:
                return False
        return not await self._branch_tip()

    async def _branch_tip(self) -> str:
        return await git(self.site.top, "for-each-ref", "--format=%(objectname)", f"refs/heads/{self.branch}")

    async def _is_signed(self) -> bool:
        headers = (await git(self.site.top, "cat-file", "commit", self.commit)).partition("\n\n")[0]
        return "\ngpgsig" in headers

    async def _stands(self) -> bool:
        return not await git(self.site.top, "rev-list", "-n1", self.commit, f"^{self.ref}", "--")

    async def _change(self, name: str, *lines: list[str]) -> str:
        script = f"git update-index -q --refresh; {' && '.join(map(shlex.join, lines))}"
        # The reflog tells this from a commit of the user's.
        env = {**base_environment(), **await work_environment(self.site.top), "GIT_REFLOG_ACTION": "pair race"}
        await detached.forget(self.site.records / name)
        ended = await detached.run(
            self.site.records / name, detached.Order(["/bin/sh", "-c", script], self.site.top, env, WORK_SECONDS)
        )
        return " ".join(ended.output.split())[:200]
