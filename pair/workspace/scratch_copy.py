"""Running the user's commands in a copy of their repository, with their packages borrowed and their tree left alone."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from pair import paths
from pair.errors import PairError
from pair.git import worktrees
from pair.git.runner import git, listed_files
from pair.processes import identity
from pair.processes.command_line import Ran, shell
from pair.processes.run import base_environment
from pair.readers.command import steps_of
from pair.readers.scope import Invocation
from pair.workspace import borrowed_packages, writing
from pair.workspace.command_paths import moved, paths_into
from pair.workspace.files import Files

COPY_MEGABYTES = 500
# Whatever a set-up or a run leaves running has one of these in its environment, even after it has left its group.
_OF_SET_UP, _OF_RUN = "PAIR_SCRATCH", "PAIR_SCRATCH_RUN"


class ScratchCopy:
    """One of the user's commands, moved to a copy of their repository: `tree`, in a `folder` with nothing of theirs."""

    def __init__(self, tree: worktrees.Worktree, folder: Path, theirs: Invocation) -> None:
        self.tree, self.folder = tree, folder
        self.users_top, users_cwd = worktrees.repository_at(tree.project).top, tree.project / theirs.folder
        self.command, self.cwd = moved(theirs.command, users_cwd, self.users_top, tree.top), tree.root / theirs.folder
        self._ends_in = users_cwd / next((step.folder for step in reversed(steps_of(theirs.command))), ".")
        self._env = borrowed_packages.environment_for(self.users_top, tree.top) | {_OF_SET_UP: str(folder)}

    async def prepare(self, setup: str, private: tuple[str, ...]) -> list[str]:
        """Refuse a command that names the user's own tree. Else run the set-up, borrow what it lacks, and name that."""
        top, cwd, env = self.users_top, self._ends_in.resolve(), {**base_environment(), **self._env}
        if outside := await asyncio.to_thread(paths_into, top, self.command, self.cwd, env):
            raise PairError(f"It names {outside[0]}, and so would run in your own tree. Give it with relative paths.")
        # An installer must not find the user's environment active, and repoint it here.
        await self.tree.set_up(setup, {**self._env, "VIRTUAL_ENV": None}, private)
        folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(top)]
        borrowed = await asyncio.to_thread(borrowed_packages.borrow, top, self.tree.top, folders, self._env)
        self._env |= await asyncio.to_thread(borrowed_packages.imports_first, top, self.tree.top, self._env)
        return borrowed

    async def run(self, seconds: float, typed_in: str = "sh") -> Ran:
        env = {**self._env, _OF_RUN: str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"}
        ran = await shell(self.command, self.cwd, seconds, env, typed_in)
        # A server that one run left running would answer for the next.
        await asyncio.to_thread(identity.end_marked, _OF_RUN, str(self.folder))
        return ran


async def clear_away(project: Path, folder: Path) -> None:
    """End every process that was started in the copy in `folder`, and delete it."""
    await asyncio.to_thread(identity.end_marked, _OF_SET_UP, str(folder))
    await worktrees.remove(project, folder)


@asynccontextmanager
async def copy_of(files: Files, test: Invocation) -> AsyncIterator[ScratchCopy]:
    """A copy of the files as the user sees them, unsaved buffers included, without private and ignored ones.

    It is no worktree, since a checkout would bring the private files that are committed.
    """
    top = worktrees.repository_at(files.root).top
    names = await _names_in(top)
    folder = await _new_folder(files.root)
    # It has the name of the user's own folder, which some tools go by.
    tree = worktrees.Worktree(files.root, folder / "tree" / top.name)
    filling = asyncio.create_task(asyncio.to_thread(_fill, files, top, names, tree))

    async def clear() -> None:
        await asyncio.wait([filling])
        await clear_away(files.root, folder)

    try:
        await asyncio.shield(filling)
        # Test scripts ask git for the repository's top.
        await git(tree.top, "init", "--quiet", "--template=")
        yield ScratchCopy(tree, folder, test)
    except OSError as error:
        raise PairError(f"Cannot copy {error.filename or top}: {error.strerror}.") from error
    finally:
        await asyncio.shield(clear())


def unsaved(files: Files) -> dict[str, list[str]]:
    """The buffers that differ from the disk."""
    disk = replace(files, buffers={})
    return {
        name: lines
        for name in files.buffers
        if (lines := files.unmasked(name)) not in (None, disk.unmasked(name) or [""])
    }


async def _new_folder(project: Path) -> Path:
    """A folder for one copy, named after this process. Those that a killed daemon left are cleared away first."""
    import psutil

    copies = paths.private_folder(paths.data_folder() / "copies")
    for left in copies.glob("[0-9]*-*"):
        if not psutil.pid_exists(int(left.name.partition("-")[0])):
            await clear_away(project, left)
    return Path(tempfile.mkdtemp(prefix=f"{os.getpid()}-", dir=copies))


async def _names_in(top: Path) -> list[str]:
    """The files that git does not ignore, those of submodules included."""
    names: list[str] = []
    for name in dict.fromkeys(await listed_files(top, "ls-files", "--cached", "--others", "--exclude-standard")):
        if (top / name / ".git").exists() and not (top / name).is_symlink():
            names += [str(Path(name, inner)) for inner in await _names_in(top / name)]
        else:
            names.append(name)
    return names


def _fill(files: Files, top: Path, names: list[str], tree: worktrees.Worktree) -> None:
    open_ones = [top / name for name in names if not worktrees.is_private_in(top, files.root, name, files.private)]
    regular = [path for path in open_ones if path.is_file() and path.resolve() == path]
    if sum(path.stat().st_size for path in regular) > COPY_MEGABYTES * 1_000_000:
        raise PairError(f"The repository's files are over {COPY_MEGABYTES} MB, which is too much to copy.")

    def place_for(path: Path) -> Path:
        copy = tree.top / path.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        return copy

    tree.root.mkdir(parents=True)
    for path in regular:
        shutil.copy(path, place_for(path))
    for name, lines in unsaved(files).items():
        path = (files.root / name).resolve()
        if path.is_relative_to(top):
            (writing.overwrite if place_for(path).exists() else writing.create)(place_for(path), lines)
    # Links come last, so that nothing above is written through one.
    for link in filter(Path.is_symlink, open_ones):
        target = Path(os.path.realpath(link))
        place_for(link).symlink_to(tree.top / target.relative_to(top) if target.is_relative_to(top) else target)
