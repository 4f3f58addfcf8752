"""The environments in which git runs, so that a repository's own config names no program for it to start."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from pair.processes.run import base_environment, capture

# A daemon that was started from git's own editor or hook has these, and they name the user's index and tree.
UNBOUND: dict[str, str | None] = dict.fromkeys(
    ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_AUTHOR_DATE")
)
_SECONDS = 20
_ALWAYS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    # Pair reads what git prints.
    "i18n.logOutputEncoding": "UTF-8",
    "color.ui": "false",
}
_FILTER_KEYS = r"^(filter|lfs\.extension)\..*\.(clean|smudge|process)$"
_HOOK_KEYS = r"^hook\..*\.event$"
_USERS_SCOPES = ("system", "global", "command")
# What `git lfs install --local` writes.
_LFS = re.compile(r"git-lfs (filter-process|(clean|smudge)( --skip)? -- %f)( --skip)?")


def for_work(settings: Mapping[str, str] = {}) -> dict[str, str]:
    """For what the user has asked for. Filters run and a partial clone fetches, since a checkout needs both."""
    inherited = base_environment().get("GIT_CONFIG_COUNT", "")
    # The user's own settings of this kind stay, such as a container's `safe.directory`.
    first, added = int(inherited) if inherited.isdecimal() else 0, {**_ALWAYS, **settings}
    environment = {"GIT_OPTIONAL_LOCKS": "0", "GIT_CONFIG_COUNT": str(first + len(added))}
    for number, (key, value) in enumerate(added.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


def for_reading(settings: Mapping[str, str] = {}) -> dict[str, str]:
    """A read that compares the files on disk also needs the settings of `unfiltered`, and must skip submodules."""
    # A partial clone fetches what it lacks, through a program that its config names.
    return {**for_work(settings), "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


async def unfiltered(root: Path, program: str = "git") -> dict[str, str]:
    """The settings that put the user's own filters, or none, in place of the repository's.

    Raises OSError when git cannot tell which those are, and TimeoutError when it is late.
    """
    entries = await _configured(root, program, _FILTER_KEYS)
    users = {key: value for scope, key, value in entries if scope in _USERS_SCOPES}
    settings: dict[str, str] = {}
    for scope, key, value in entries:
        if scope not in _USERS_SCOPES and not _LFS.fullmatch(value):
            settings |= {key: users.get(key, ""), f"{key.rpartition('.')[0]}.required": "false"}
    return settings


async def unhooked(root: Path) -> dict[str, str]:
    """The settings that turn off the hooks in git's config, which `core.hooksPath` does not. Raises as `unfiltered`."""
    return {f"{key.rpartition('.')[0]}.enabled": "false" for _, key, _ in await _configured(root, "git", _HOOK_KEYS)}


async def _configured(root: Path, program: str, keys: str) -> list[tuple[str, ...]]:
    """The scope, key and value of each setting whose key matches."""
    found = await capture([program, "config", "-z", "--show-scope", "--get-regexp", keys], root, _SECONDS)
    if found.code not in (0, 1):
        raise OSError(found.code, "git cannot read its config")
    fields = os.fsdecode(found.stdout).split("\0")
    return [(scope, *entry.partition("\n")[::2]) for scope, entry in zip(fields[::2], fields[1::2], strict=False)]
