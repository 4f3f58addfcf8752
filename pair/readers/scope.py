"""How two commands relate: the same, wider, or neither. When unsure, the answer is no."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from pair.readers.programs import working_steps
from pair.readers.selection import Selection, is_understood, selection_of

_FILE_FIRST = re.compile(r"([^\s:]++)(?:(::.*+)| [>›] .*+)?")
_IDS_START_WITH = {"pytest": (".py",), **dict.fromkeys(("jest", "vitest"), (".js", ".jsx", ".ts", ".tsx", ".mjs"))}
# These start a runner with options that cannot be seen.
_OPAQUE = frozenset({"make", "just", "task", "npm test", "neotest"})
_TEST_ALIAS = re.compile(r"\w?t\w?|pyt|\S*(?:test|spec|check)\S*")


class Invocation(NamedTuple):
    """A command line, and the folder it was typed in, relative to the project's root."""

    command: str
    folder: str


def same_command(a: Invocation, b: Invocation) -> bool:
    """Whether both do the same work, whatever wraps them and however they show it."""
    first, second = _selections(a), _selections(b)
    if not first and not second:
        return a.command.split() == b.command.split() and posixpath.normpath(a.folder) == posixpath.normpath(b.folder)
    return first == second


def covers(green: Invocation, red: Invocation, test_id: str | None = None) -> bool:
    """Whether `green` ran all that `red` did or, given a test that failed in `red`, at least that test."""
    greens, reds = _selections(green), _selections(red)
    if not reds:
        return same_command(green, red)
    if all(any(_as_wide(wide, narrow) for wide in greens) for narrow in reds):
        return True
    return test_id is not None and any(_ran(wide, narrow, test_id) for wide in greens for narrow in reds)


def runs_whole_file(invocation: Invocation, file: str) -> bool:
    """Whether it is known to run every test in `file`."""
    return any(
        is_understood(one) and not one.filters and any(_holds(target, file) for target in one.targets)
        for one in _selections(invocation)
    )


def leaves_out(invocation: Invocation, file: str) -> bool:
    """Whether it names the tests that it runs, and none of them is in `file`."""
    selections, module = _selections(invocation), posixpath.splitext(file)[0]
    targets = [posixpath.normpath(target) for one in selections for target in one.targets or ["."]]
    return bool(targets) and not any(target == "." or target in file or module in target for target in targets)


def may_pick_single_tests(invocation: Invocation) -> bool:
    """Whether its words may choose some tests of a file and leave others."""
    return any(
        one.filters or any(re.search(r"::|:\d", word) for word in (*one.targets, *one.rest))
        for one in _selections(invocation)
    )


def folder_of(invocation: Invocation) -> str:
    """Where its last step worked."""
    return next((one.folder for one in _selections(invocation)[::-1]), invocation.folder)


def is_opaque(invocation: Invocation) -> bool:
    """Whether an alias, a script or a task runner stands between the line and the tests that it chooses."""
    return any(one.runner in _OPAQUE or not is_understood(one) for one in _selections(invocation))


def may_be_an_alias(invocation: Invocation) -> bool:
    """Whether its words are those of someone's own way of running the tests, such as `t` or `turbo run test`."""
    return any(
        _TEST_ALIAS.fullmatch(one.runner) or ("test" in one.rest and one.runner != "git")
        for one in _selections(invocation)
    )


def in_other_packages(a: Invocation, b: Invocation) -> bool:
    """Whether they ran in packages that lie side by side, so that one id may name two tests."""
    pairs = [(first, second) for first in _selections(a) for second in _selections(b)]
    return bool(pairs) and all(_apart(*pair) for pair in pairs)


def _apart(a: Selection, b: Selection) -> bool:
    crates = [set(dict(one.filters).get("-p", ())) for one in (a, b) if one.runner == "cargo test"]
    if len(crates) == 2 and all(crates):
        return crates[0].isdisjoint(crates[1])
    # A folder such as `~/code/app` may be any other.
    known = all(_holds(".", one.folder) for one in (a, b))
    return known and not (_holds(a.folder, b.folder) or _holds(b.folder, a.folder))


@lru_cache(maxsize=64)
def _selections(invocation: Invocation) -> tuple[Selection, ...]:
    """What each step of the command selects. Cached, since each run is compared with many earlier ones."""
    return tuple(selection_of(step, invocation.folder) for step in working_steps(invocation.command))


def _as_wide(green: Selection, red: Selection) -> bool:
    if not _filters_no_more(green, red):
        return False
    # Another folder may be another package with its own configuration, so only named paths carry over.
    if green.folder != red.folder and (not red.targets or green.runner not in ("pytest", "go test")):
        return False
    return all(any(_holds(wide, narrow) for wide in green.targets) for narrow in red.targets)


def _filters_no_more(green: Selection, red: Selection) -> bool:
    return green.runner == red.runner and green.rest == red.rest and green.filters <= red.filters


def _ran(green: Selection, red: Selection, test_id: str) -> bool:
    if green.runner == "unittest":
        test = test_id.replace(".", "/")
    elif green.runner == "go test":
        return False
    elif (found := _FILE_FIRST.fullmatch(test_id)) and found[1].endswith(
        _IDS_START_WITH.get(green.runner, _IDS_START_WITH["jest"] if green.runner == "npm test" else ())
    ):
        test = found[1] + (found[2] or "")
    else:
        return False
    unfiltered = red.runner in _OPAQUE and not (green.filters or green.rest or any("=" in word for word in red.rest))
    if not (_filters_no_more(green, red) or unfiltered) or (green.runner != "pytest" and green.folder != red.folder):
        return False
    path, separator, name = test.partition("::")
    target = posixpath.normpath(posixpath.join(red.folder, path)) + separator + name
    # These take a word for any part of a path.
    words = [posixpath.relpath(wide, green.folder) for wide in green.targets if green.runner in ("jest", "vitest")]
    return any(_holds(wide, target) for wide in green.targets) or any(word in path for word in words)


def _holds(wide: str, narrow: str) -> bool:
    if wide == ".":
        return not narrow.startswith(("../", "/", "~", "$"))
    return narrow == wide or narrow.startswith((f"{wide}/", f"{wide}:", f"{wide}["))
