"""The one place that runs git. It takes no optional lock, runs no hook, and starts no program that a repository names.

`read_git` is for what Pair looks up unasked, and `git` for work that the user has asked for.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pair.errors import PairError
from pair.processes.run import Finished, Overrides, base_environment, capture, capture_blocking

READ_SECONDS = 20
WORK_SECONDS = 600
_ALWAYS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "submodule.recurse": "false",
    # Pair reads what git prints.
    "i18n.logOutputEncoding": "UTF-8",
    "color.ui": "false",
}
# These change no index and no ref, so git need not be asked for its hooks first.
_FIRE_NO_HOOK = {"rev-parse", "rev-list", "for-each-ref", "ls-files", "ls-tree", "diff-index", "log", "show", "config"}
_FILTER_KEYS = r"^(filter|lfs\.extension)\..*\.(clean|smudge|process)$"
_HOOK_KEYS = r"^hook\..*\.event$"
_USERS_SCOPES = ("system", "global", "command")
# What `git lfs install --local` writes.
_LFS = re.compile(r"git-lfs (filter-process|(clean|smudge)( --skip)? -- %f)( --skip)?")


class GitError(PairError):
    """Git failed, did not start, or took too long."""


async def run_git(
    folder: Path, arguments: Sequence[str], env: Overrides, seconds: float = READ_SECONDS, program: str = "git"
) -> Finished:
    """Run git and return its exit code and output. Raises GitError only when it cannot start or is late."""
    try:
        return await capture([program, *arguments], folder, seconds, env)
    except OSError as error:
        raise GitError(f"git {arguments[0]} failed in {folder}: {error}.") from error


async def git(folder: Path, *arguments: str, env: Overrides | None = None) -> str:
    """Run git for work that the user has asked for, and return its output. A failure raises GitError."""
    safe = _environment({}) if arguments[0] in _FIRE_NO_HOOK else await work_environment(folder)
    return _checked(arguments[0], await run_git(folder, arguments, {**safe, **(env or {})}, WORK_SECONDS))


async def listed_files(folder: Path, command: str, *arguments: str) -> list[str]:
    """The file names that a git command lists."""
    return [name for name in (await git(folder, command, "-z", *arguments)).split("\0") if name]


async def read_git(root: Path, *arguments: str, opens_files: bool = False) -> str:
    """Git's output, or nothing when it fails, since a project need not be a repository or have a commit."""
    try:
        finished = await run_git(root, arguments, read_environment(await without_filters(root) if opens_files else {}))
    except GitError:
        return ""
    return finished.stdout.decode(errors="replace") if finished.code == 0 else ""


def git_blocking(folder: Path, *arguments: str, env: Overrides | None = None, seconds: float = READ_SECONDS) -> str:
    """As `git`, outside the event loop. Only for reads that open no tracked file, or in a repository of Pair's."""
    return os.fsdecode(git_bytes(folder, *arguments, env=env, seconds=seconds)).removesuffix("\n")


def git_bytes(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Overrides | None = None, seconds: float = READ_SECONDS
) -> bytes:
    """As `git_blocking`, with its output as it came."""
    try:
        finished = capture_blocking(["git", *arguments], folder, seconds, {**read_environment(), **(env or {})}, stdin)
    except OSError as error:
        raise GitError(f"git {arguments[0]} failed in {folder}: {error}.") from error
    if finished.code:
        _checked(arguments[0], finished)
    return finished.stdout


async def why_refused(root: Path) -> str | None:
    """Why git will not read the repository at `root`, in its own words, such as that another user owns it."""
    try:
        finished = await run_git(root, ["rev-parse", "--git-dir"], read_environment())
    except GitError as error:
        return f"git does not run: {error.__cause__}"
    return f"git refuses {root}: {_complaint(finished).removeprefix('fatal: ')}" if finished.code else None


async def work_environment(folder: Path) -> dict[str, str]:
    """Git's variables for work: no hook runs. Filters do, and a partial clone fetches, since a checkout needs both."""
    # `core.hooksPath` does not turn off the hooks that are defined in git's config.
    hooks = await _configured(folder, "git", _HOOK_KEYS)
    return _environment({f"{key.rpartition('.')[0]}.enabled": "false" for _, key, _ in hooks})


def read_environment(settings: Mapping[str, str] = {}) -> dict[str, str]:
    """Git's variables for a read. One that opens the files on disk needs `without_filters`, and skips submodules."""
    # A partial clone fetches what it lacks, through a program that its config names.
    return {**_environment(settings), "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


async def without_filters(root: Path, program: str = "git") -> dict[str, str]:
    """The settings that put the user's own filters, or none, in place of the repository's."""
    entries = await _configured(root, program, _FILTER_KEYS)
    users = {key: value for scope, key, value in entries if scope in _USERS_SCOPES}
    settings: dict[str, str] = {}
    for scope, key, value in entries:
        if scope not in _USERS_SCOPES and not _LFS.fullmatch(value):
            settings |= {key: users.get(key, ""), f"{key.rpartition('.')[0]}.required": "false"}
    return settings


def _environment(settings: Mapping[str, str]) -> dict[str, str]:
    inherited = base_environment().get("GIT_CONFIG_COUNT", "")
    # The user's own settings of this kind stay, such as a container's `safe.directory`.
    first, added = int(inherited) if inherited.isdecimal() else 0, {**_ALWAYS, **settings}
    environment = {"GIT_OPTIONAL_LOCKS": "0", "GIT_CONFIG_COUNT": str(first + len(added))}
    for number, (key, value) in enumerate(added.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


async def _configured(root: Path, program: str, keys: str) -> list[tuple[str, ...]]:
    """The scope, key and value of each setting whose key matches the pattern `keys`."""
    found = await run_git(root, ["config", "-z", "--show-scope", "--get-regexp", keys], {}, program=program)
    # 1 means that none matches.
    fields = [] if found.code == 1 else _checked("config", found).split("\0")
    return [(scope, *entry.partition("\n")[::2]) for scope, entry in zip(fields[::2], fields[1::2], strict=False)]


def _checked(command: str, finished: Finished) -> str:
    if finished.code:
        raise GitError(f"git {command} failed: {_complaint(finished)[:400]}")
    return os.fsdecode(finished.stdout).removesuffix("\n")


def _complaint(finished: Finished) -> str:
    return " ".join(finished.stderr.decode(errors="replace").split())
