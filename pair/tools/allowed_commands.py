"""The read-only commands that go ahead unasked, each with the only options that it may have."""

import re
import shlex
from dataclasses import dataclass

# Words that no shell would expand or split further. `$` may only end a quoted pattern.
_WORD = r"""(?:[\w@%+=:,./^~-]|'[^']*'|"(?:[^"\\$`]|\\[^$`]|\$(?="))*")++"""
_PLAIN = re.compile(rf" *{_WORD}(?: +{_WORD})* *")

_DIFFS = (
    r"-[psuwb]|-U\d+|--(patch|no-patch|stat|shortstat|numstat|name-only|name-status|no-color|unified=\d+|color=never)"
)
_COMMITS = rf"{_DIFFS}|--(oneline|decorate|abbrev-commit|(format|pretty|date)=.*)"

# Options that stand alone, and those that take the next word. Short ones that may be joined match as a run.
_OPTIONS: dict[str, tuple[str, str]] = {
    "pwd": ("", ""),
    "ls": (r"-[1aAdFhlprRSt]+", ""),
    "wc": (r"-[clmw]+", ""),
    "cat": (r"-n", ""),
    "head": (r"-n?\d+", "-n"),
    "tail": (r"-n?\d+", "-n"),
    "grep": (r"-[cEFhHiIlnorRsvwx]+|-[ABCm]\d+|--(include|exclude|exclude-dir)=.+", "-[ABCme]"),
    "find": (r"-(not|o|a|prune|print|empty)", r"-(i?name|i?path|type|maxdepth|mindepth)"),
    "git status": (r"-[sb]+|-u(no|all)?|--(short|branch|porcelain)", ""),
    "git diff": (rf"{_DIFFS}|--(cached|staged)", ""),
    "git show": (_COMMITS, ""),
    "git log": (
        rf"{_COMMITS}|-n?\d+|-[SG].+|--(all|graph|reverse|no-merges|(max-count|since|until|author|grep)=.+)",
        r"-[nSG]|--(since|until|author|grep)",
    ),
    "git blame": (r"-[sw]|-L[\d,+]+", "-L"),
    "git branch": (r"-[arv]+|--(all|list|show-current)", ""),
    "git ls-files": (r"-[cmo]|--(cached|modified|others|exclude-standard)", ""),
}


@dataclass(frozen=True)
class Listed:
    name: str
    options: tuple[tuple[str, ...], ...]
    """Each with its value, if that is a word of its own."""
    operands: tuple[str, ...]
    paths: tuple[str, ...] = ()
    """What came after `--`."""

    @property
    def flags(self) -> list[str]:
        return [word for option in self.options for word in option]


def plain_words(command: str) -> list[str] | None:
    """The words of a line that needs no shell: no operator, redirection, substitution, variable or glob."""
    return shlex.split(command) if _PLAIN.fullmatch(command) else None


def as_listed(words: list[str]) -> Listed | None:
    if words[:2] == ["git", "--no-pager"]:
        words = ["git", *words[2:]]
    count = 2 if words[0] == "git" else 1
    name, rest = " ".join(words[:count]), iter(words[count:])
    if name not in _OPTIONS or name.split() != words[:count]:
        return None
    alone, valued = _OPTIONS[name]
    options: list[tuple[str, ...]] = []
    operands: list[str] = []
    for word in rest:
        if word == "--":
            break
        if not word.startswith("-"):
            operands.append(word)
        elif re.fullmatch(alone, word):
            options.append((word,))
        elif re.fullmatch(valued, word) and (value := next(rest, "--")) != "--":
            options.append((word, value))
        else:
            return None
    listed = Listed(name, tuple(options), tuple(operands), tuple(rest))
    # `git branch NAME` makes one.
    return None if name in ("pwd", "git branch") and (listed.operands or listed.paths) else listed
