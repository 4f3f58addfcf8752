"""Running one command on one version of the code after another, in a scratch worktree."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pair.git import worktrees
from pair.git.runner import git
from pair.git.worktrees import Worktree
from pair.processes import identity
from pair.processes.command_line import Ran, shell
from pair.processes.run import base_environment
from pair.workspace import borrowed_packages
from pair.workspace.command_paths import paths_into

_PATHS_AT_ONCE = 200
# Of what a set-up made, for one command line. Whatever git ignores is spared anyway.
_SPARED = 1000
# Whatever a set-up or a run leaves running has one of these in its environment, even after it has left its group.
_OF_SET_UP, _OF_RUN = "PAIR_SCRATCH", "PAIR_SCRATCH_RUN"


@dataclass(frozen=True)
class Version:
    """A commit, with the files `carried` as the user has them now, and then those `written`. All count from the top."""

    commit: str
    carried: tuple[str, ...] = ()
    written: Mapping[str, bytes] = field(default_factory=dict)


async def clear_away(project: Path, folder: Path) -> None:
    """End every process of the trials in `folder`, and delete it."""
    await asyncio.to_thread(identity.end_marked, _OF_SET_UP, str(folder))
    await worktrees.remove(project, folder)


class Trials:
    """`tree` is within `folder`, and at the commit `now`, which has the user's uncommitted changes."""

    def __init__(self, tree: Worktree, folder: Path, now: str, typed_in: str = "sh") -> None:
        self.tree, self.now = tree, now
        self._folder, self._typed_in = folder, typed_in
        self._top = worktrees.repository_at(tree.project).top
        self._env = borrowed_packages.environment_for(self._top, tree.top) | {_OF_SET_UP: str(folder)}
        self._spared: list[str] = []

    async def prepare(self, setup: str, cwd: Path, private: tuple[str, ...]) -> list[str]:
        """Run the set-up, borrow what is still missing for a command in the user's `cwd`, and name that."""
        # An installer must not find the user's environment active, and repoint it here.
        await self.tree.set_up(setup, {**self._env, "VIRTUAL_ENV": None}, private)
        folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(self._top)]
        borrowed = await asyncio.to_thread(borrowed_packages.borrow, self._top, self.tree.top, folders, self._env)
        self._env |= await asyncio.to_thread(borrowed_packages.imports_first, self._top, self.tree.top, self._env)
        made = [name for name in await self.names("ls-files", "--others", "--directory") if "__pycache__" not in name]
        made = sorted(made, key=lambda name: not name.endswith("/"))[:_SPARED]
        # Python trusts bytecode whose source has the same size and second, as two versions may.
        self._spared = ["!__pycache__", "!*.pyc", *("/" + re.sub(r"([\\*?\[ ])", r"\\\1", name) for name in made)]
        return borrowed

    def paths_outside(self, command: str, cwd: Path) -> list[Path]:
        """What `command`, run in `cwd` here, names in the user's own tree. Ask before anything is borrowed."""
        return paths_into(self._top, command, cwd, {**base_environment(), **self._env})

    async def git(self, *arguments: str) -> str:
        # Should a command delete this worktree's `.git`, git must not find a repository further up.
        env = {"GIT_LITERAL_PATHSPECS": "1", "GIT_CEILING_DIRECTORIES": str(self._folder)}
        return await git(self.tree.top, *arguments, env=env)

    async def names(self, command: str, *arguments: str) -> list[str]:
        return [name for name in (await self.git(command, "-z", *arguments)).split("\0") if name]

    async def move_to(self, version: Version) -> None:
        await self.git("reset", "--quiet", "--hard", version.commit)
        await self.git("clean", "-fdq", *(f"--exclude={pattern}" for pattern in self._spared))
        await worktrees.fill_submodules(self._top, self.tree.top)
        await self._carry([*version.carried, *version.written])
        for file, content in version.written.items():
            await asyncio.to_thread((self.tree.top / file).write_bytes, content)

    async def _carry(self, files: Sequence[str]) -> None:
        for first in range(0, len(files), _PATHS_AT_ONCE):
            await self.git("restore", f"--source={self.now}", "-SW", "--", *files[first : first + _PATHS_AT_ONCE])

    async def run(self, command: str, cwd: Path, seconds: float) -> Ran:
        env = {**self._env, _OF_RUN: str(self._folder), "PYTHONDONTWRITEBYTECODE": "1"}
        ran = await shell(command, cwd, seconds, env, self._typed_in)
        # A server that one version left running would answer for the next.
        await asyncio.to_thread(identity.end_marked, _OF_RUN, str(self._folder))
        return ran
