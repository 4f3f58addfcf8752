"""The paths by which a command line reaches into a folder: finding them, and leading them into a copy of it."""

import glob
import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from pair.errors import PairError
from pair.readers.command import steps_of

# What stands between a path and the rest of its word, as in `--root=PATH`, `-IPATH` and `PATH::test`.
_AROUND_PATHS = re.compile(r"[=:,{}]|^(?:-\w|[@$])(?=[/~])")
_GIT_READS = frozenset({"diff", "status", "grep", "ls-files", "rev-parse", "log", "show", "describe"})


def moved(command: str, folder: Path, top: Path, scratch: Path) -> str:
    """`command`, typed in `folder`, with its paths into the repository at `top` leading into `scratch` instead."""
    spellings = [str(top)]
    if top.is_relative_to(home := Path.home().resolve()):
        spellings += [f"{start}/{top.relative_to(home)}" for start in ("~", "$HOME", "${HOME}")]
    own_tree = re.compile(rf"""(?<![\w./-])(?:{"|".join(map(re.escape, spellings))})(?![^\s/'":;&|)])""")
    if own_tree.search(command) and shlex.quote(str(scratch)) != str(scratch):
        raise PairError(f"It names {top}, and so would run in your own tree. Give it with relative paths.")
    command = own_tree.sub(lambda _: str(scratch), command)
    for step in steps_of(command):
        cwd = Path(posixpath.normpath(scratch / folder.relative_to(top) / step.folder))
        if step.program == "git" and next(iter(step.arguments), "") not in _GIT_READS:
            raise PairError("It runs git, and a worktree shares your branches and stashes. Give the test alone.")
        if not cwd.is_relative_to(scratch) or step.folder.startswith(("~", "$")):
            raise PairError(f"It moves to {step.folder}, which may be outside a scratch worktree.")
    return command


def paths_into(top: Path, command: str, cwd: Path, env: Mapping[str, str | None]) -> list[Path]:
    """The real paths under `top` that `command` names, through quotes, variables, patterns and symbolic links."""
    variables = {name: value for name, value in env.items() if value} | {"PWD": str(cwd)}
    folders = {cwd, *(cwd / step.folder for step in steps_of(command))}
    found: set[Path] = set()
    for word in _words(command):
        whole = Template(word).safe_substitute(variables)
        for piece in filter(None, {whole, *_AROUND_PATHS.split(whole)}):
            for path in (os.path.join(folder, os.path.expanduser(piece)) for folder in folders):  # noqa: PTH111, PTH118
                found.update(Path(os.path.realpath(match)) for match in (path, *glob.glob(path)))  # noqa: PTH207
    return sorted(path for path in found if path.is_relative_to(top))


def _words(text: str) -> Iterator[str]:
    """With the words of each quoted word, which may be a command for `sh -c`."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();<>|&`")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = text.split()
    for word in words:
        yield word
        if word != text:
            yield from _words(word)
