"""Scratch worktrees, outside the user's tree. Nothing here runs a hook or touches the user's files or index.

A daemon that is killed cannot tear down, so `add` and `remove` both clear whatever is left at their folder.
"""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pair import paths
from pair.errors import PairError
from pair.git.runner import GitError, git, listed_files, why_refused
from pair.privacy.private import is_private
from pair.privacy.quoting import quotable
from pair.processes.command_line import Ran, shell
from pair.processes.run import Overrides
from pair.repository import Repository, repository_of

SETUP_SECONDS = 1800
_PATHS_AT_ONCE = 200
_PAIR = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Pair"), ("EMAIL", "pair@localhost"))
}


class SetupError(PairError):
    """The project's `--setup` command failed in a scratch worktree."""


def repository_at(root: Path) -> Repository:
    if repository := repository_of(root):
        return repository
    raise PairError(f"{root} is not in a git repository.")


async def head(root: Path) -> str:
    try:
        return await git(repository_at(root).top, "rev-parse", "--verify", "HEAD^{commit}")
    except GitError as error:
        raise PairError(await why_refused(root) or f"{root} has no commit yet.") from error


def folder_for(data: Path, name: str) -> Path:
    return data / "worktrees" / name


@dataclass(frozen=True)
class Worktree:
    # The user's project, which may be a folder within its repository.
    project: Path
    top: Path

    @property
    def root(self) -> Path:
        """The project's folder within this worktree, where commands run."""
        return self.top / self.project.relative_to(repository_at(self.project).top)

    async def set_up(self, command: str, env: Overrides | None = None, private: tuple[str, ...] = ()) -> None:
        """Run the project's `--setup`, if it has one."""
        if command:
            code, output = await shell(command, self.root, SETUP_SECONDS, env)
            said = (
                await asyncio.to_thread(quotable, command, output, self.root, self.root, private) if code != 0 else ""
            )
            confirm_setup(command, Ran(code, said))


def confirm_setup(command: str, ran: Ran) -> None:
    if ran.code != 0:
        fate = "did not finish in time" if ran.code is None else f"exited {ran.code}"
        last = ran.output.strip().rpartition("\n")[2][:200]
        raise SetupError(f"The setup `{command}` {fate}" + (f": {last}" if last else "."))


async def add(project: Path, folder: Path, commit: str) -> Worktree:
    """Make a worktree at `commit`, on no branch."""
    top = repository_at(project).top
    if folder.is_relative_to(top):
        raise PairError(f"Pair's data folder is inside {top}, so it cannot hold worktrees. Move PAIR_HOME.")
    await remove(project, folder)
    paths.private_folder(folder.parent)
    try:
        await git(top, "worktree", "add", "--quiet", "--detach", str(folder), commit)
        await fill_submodules(top, folder)
    except BaseException:
        await remove(project, folder)
        raise
    return Worktree(project, folder)


async def fill_submodules(top: Path, scratch: Path) -> None:
    """Put each submodule of `scratch` at its commit. They are cloned from the user's at `top`, so nothing is fetched.

    One that the user has not checked out stays empty, as theirs is.
    """
    if not (scratch / ".gitmodules").is_file():
        return
    for entry in await listed_files(scratch, "ls-tree", "-r", "HEAD"):
        about, _, name = entry.partition("\t")
        _, kind, commit = about.split()
        theirs, ours = top / name, scratch / name
        if kind != "commit" or not (theirs / ".git").exists():
            continue
        if not (ours / ".git").exists():
            await git(scratch, "clone", "--quiet", "--shared", "--no-checkout", "--template=", str(theirs), str(ours))
        try:
            await git(ours, "checkout", "--quiet", "--force", "--detach", commit)
        except GitError as error:
            raise GitError(f"The submodule {name} lacks {commit[:7]}, which `git fetch` in it may bring.") from error
        await fill_submodules(theirs, ours)


async def remove(project: Path, folder: Path) -> None:
    """Delete `folder`, and git's record of each worktree in it, however far either had come."""
    await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, _remove, project, folder))


async def snapshot(project: Path, private: tuple[str, ...]) -> str:
    """A commit on top of HEAD, on no branch, of the user's uncommitted and untracked files but for the private ones.

    It is HEAD itself when there are none.
    """
    top, base = repository_at(project).top, await head(project)
    tracked, untracked = await changes(top, base)
    files = [file for file in (*tracked, *untracked) if not is_private_in(top, project, file, private)]
    return await commit_files(top, base, files, "Uncommitted changes")


def is_private_in(top: Path, root: Path, file: str, private: tuple[str, ...]) -> bool:
    """Whether `file`, named from the repository's `top`, is private. Patterns may count from the project's `root`."""
    inside = (top / file).is_relative_to(root)
    return is_private(file, private) or (inside and is_private(str((top / file).relative_to(root)), private))


async def changes(top: Path, base: str) -> tuple[list[str], list[str]]:
    """The files known to git that may differ from `base`, and the untracked files. Nested repositories are left out."""
    tracked = await listed_files(top, "diff-index", "--name-only", "--no-renames", "--ignore-submodules", base, "--")
    untracked = await listed_files(top, "ls-files", "--others", "--exclude-standard")
    return tracked, [file for file in untracked if not file.endswith("/")]


async def commit_files(top: Path, base: str, files: Sequence[str], message: str) -> str:
    """Commit `files` as they are on disk, on top of `base` and through an index of its own. `base` if none differs."""
    if not files:
        return base
    with tempfile.TemporaryDirectory(prefix="pair-index-") as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        await git(top, "read-tree", base, env=index)
        for first in range(0, len(files), _PATHS_AT_ONCE):
            some = files[first : first + _PATHS_AT_ONCE]
            await git(top, "update-index", "--add", "--remove", "--replace", "--", *some, env=index)
        tree = await git(top, "write-tree", env=index)
    if tree == await git(top, "rev-parse", f"{base}^{{tree}}"):
        return base
    arguments = "commit-tree", "--no-gpg-sign", "-p", base, "-m", message, tree
    try:
        return await git(top, *arguments)
    except GitError:
        # The user has told git no name.
        return await git(top, *arguments, env=_PAIR)


async def signs_commits(top: Path) -> bool:
    return await git(top, "config", "--type=bool", "--default=false", "commit.gpgsign") == "true"


async def signed(top: Path, commit: str) -> str:
    """`commit` made again with the user's signature, if they sign theirs and git can do so. Else `commit` itself."""
    with contextlib.suppress(GitError):
        if await signs_commits(top):
            message = await git(top, "log", "-n1", "--format=%B", commit, "--")
            arguments = "--gpg-sign", "-p", f"{commit}^", "-m", message, f"{commit}^{{tree}}"
            # A question for the passphrase must not be drawn over whatever that terminal shows now.
            return await git(top, "commit-tree", *arguments, env={"GPG_TTY": None})
    return commit


def made_under(project: Path, prefix: Path) -> list[Path]:
    """The worktrees whose paths begin like `prefix`, those of which only git's record is left included."""
    recorded = (folder for folder in _records(project).values() if folder.parent == prefix.parent.resolve())
    found = {folder.name for folder in (*recorded, *prefix.parent.glob("*"))}
    return [prefix.with_name(name) for name in sorted(found) if name.startswith(prefix.name)]


def _records(project: Path) -> dict[Path, Path]:
    """Git's record of each linked worktree, and that worktree's folder."""
    repository, records = repository_of(project), {}
    for link in repository.common_folder.glob("worktrees/*/gitdir") if repository else ():
        with contextlib.suppress(OSError):
            records[link.parent] = (link.parent / os.fsdecode(link.read_bytes()).strip()).parent.resolve()
    return records


def _remove(project: Path, folder: Path) -> None:
    """Remove by hand: `git worktree remove` refuses a half-made one, and `prune` would take the user's own too."""
    _delete(folder)
    for record, named in _records(project).items():
        if named.is_relative_to(folder.resolve()):
            _delete(record)
            with contextlib.suppress(OSError):
                record.parent.rmdir()


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and not folder.is_symlink():
        # Build tools leave read-only folders.
        for parent, folders, _ in os.walk(folder):
            for inner in (Path(parent, name) for name in (".", *folders)):
                with contextlib.suppress(OSError):
                    if not inner.is_symlink():
                        inner.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)
