"""Running one command on one version of the code after another, in a scratch worktree."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pair.git import worktrees
from pair.git.runner import git
from pair.git.worktrees import Worktree
from pair.readers.scope import Invocation
from pair.workspace.scratch_copy import ScratchCopy

_PATHS_AT_ONCE = 200
# Of what a set-up made, for one command line. Whatever git ignores is spared anyway.
_SPARED = 1000


@dataclass(frozen=True)
class Version:
    """A commit, with the files `carried` as the user has them now, and then those `written`. All count from the top."""

    commit: str
    carried: tuple[str, ...] = ()
    written: Mapping[str, bytes] = field(default_factory=dict)


class Trials(ScratchCopy):
    """`tree` is within `folder`, and at the commit `now`, which has the user's uncommitted changes."""

    def __init__(self, tree: Worktree, folder: Path, theirs: Invocation, now: str) -> None:
        super().__init__(tree, folder, theirs)
        self.now = now
        self._spared: list[str] = []

    async def prepare(self, setup: str, private: tuple[str, ...]) -> list[str]:
        """Also note what that made, which must outlast each move to another version."""
        borrowed = await super().prepare(setup, private)
        made = [name for name in await self.names("ls-files", "--others", "--directory") if "__pycache__" not in name]
        made = sorted(made, key=lambda name: not name.endswith("/"))[:_SPARED]
        # Python trusts bytecode whose source has the same size and second, as two versions may.
        self._spared = ["!__pycache__", "!*.pyc", *("/" + re.sub(r"([\\*?\[ ])", r"\\\1", name) for name in made)]
        return borrowed

    async def git(self, *arguments: str) -> str:
        # Should a command delete this worktree's `.git`, git must not find a repository further up.
        env = {"GIT_LITERAL_PATHSPECS": "1", "GIT_CEILING_DIRECTORIES": str(self.folder)}
        return await git(self.tree.top, *arguments, env=env)

    async def names(self, command: str, *arguments: str) -> list[str]:
        return [name for name in (await self.git(command, "-z", *arguments)).split("\0") if name]

    async def move_to(self, version: Version) -> None:
        await self.git("reset", "--quiet", "--hard", version.commit)
        await self.git("clean", "-fdq", *(f"--exclude={pattern}" for pattern in self._spared))
        await worktrees.fill_submodules(self.users_top, self.tree.top)
        await self._carry([*version.carried, *version.written])
        for file, content in version.written.items():
            await asyncio.to_thread((self.tree.top / file).write_bytes, content)

    async def _carry(self, files: Sequence[str]) -> None:
        for first in range(0, len(files), _PATHS_AT_ONCE):
            await self.git("restore", f"--source={self.now}", "-SW", "--", *files[first : first + _PATHS_AT_ONCE])
