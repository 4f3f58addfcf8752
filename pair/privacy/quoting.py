"""Whether a command's output may quote a private file, so that none of its text can be kept."""

import glob
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from pair.privacy.cleaning import cleaned
from pair.privacy.plain import plain
from pair.privacy.private import is_private

# A name may be glued to more, as in `--config=.npmrc`, `cat<.env` and `HEAD:.env`.
_WORD = re.compile(r"""(?:\\.|[^\s'"`<>;|&()=:,\\])++""")
_QUOTED = re.compile(r"""(?=(?:'([^'\n]{1,300}+)'|"([^"\n]{1,300}+)"))""")
_DIFFED = re.compile(r"""^(?:---|\+\+\+) "?(?:[abciow]/)?([^\t\r\n"]{1,300}+)""", re.MULTILINE)
_MATCHED = re.compile(r"^([^:\r\n]{1,300}+):", re.MULTILINE)
_WILDCARD = re.compile(r"[*?\[]")
_GLOBBED_FILES = 1_000


def _names_private(command: str, root: Path, cwd: Path, patterns: tuple[str, ...]) -> bool:
    command = plain(command)
    words = {re.sub(r"\\(.)", r"\1", word) for word in _WORD.findall(command)}
    quoted = (single or double for single, double in _QUOTED.findall(command))
    globs = filter(_is_narrow_glob, words)
    globbed = (name for word in globs for name in glob.iglob(word, root_dir=cwd))  # noqa: PTH207
    return _any_private({*words, *quoted, *islice(globbed, _GLOBBED_FILES)}, root, cwd, patterns)


def _is_narrow_glob(word: str) -> bool:
    """Whether a glob is cheap to expand. Wildcards in many folders' names, or above, could search the whole disk."""
    wild = sum(bool(_WILDCARD.search(part)) for part in word.split("/"))
    return 0 < wild <= (1 if word.startswith("/") or ".." in word else 3)


def shows_private(output: str, root: Path, cwd: Path, patterns: tuple[str, ...]) -> bool:
    """Whether `output` has a diff of a private file, or a line of one as grep shows it."""
    output = plain(output)
    # Any label ends in a colon too, as in `credentials: missing`.
    matched = (name for name in set(_MATCHED.findall(output)) if os.path.isfile(f"{cwd}/{name}"))  # noqa: PTH113
    return _any_private({*_DIFFED.findall(output), *matched}, root, cwd, patterns)


def may_quote_private(
    command: str, output: str, places: Iterable[str], root: Path, cwd: Path, patterns: tuple[str, ...]
) -> bool:
    """Whether a command's output may hold text of a private file.

    `places` are the files that the output points at, named from `root`.
    """
    return (
        any(is_private(file, patterns) for file in places)
        or _names_private(command, root, cwd, patterns)
        or shows_private(output, root, cwd, patterns)
    )


def quotable(command: str, output: str, root: Path, cwd: Path, patterns: tuple[str, ...]) -> str:
    """What may be said of `output`: all of it, masked, or nothing."""
    return "" if may_quote_private(command, output, (), root, cwd, patterns) else cleaned(output)


def _any_private(names: Iterable[str], root: Path, cwd: Path, patterns: tuple[str, ...]) -> bool:
    """Whether any of the files is private, by its name as written or by where that leads from `cwd`."""
    inside = f"{os.path.realpath(root)}/"
    for name in names:
        file = os.path.realpath(cwd / name)
        # The folders above the project say nothing of a file in it, or beside it.
        real = file.removeprefix(inside) if file.startswith(inside) else file.rpartition("/")[2]
        if is_private(name, patterns) or is_private(real, patterns):
            return True
    return False
