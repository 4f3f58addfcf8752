"""What may run, decided by parsing the command. The model has no say in it."""

import glob
import itertools
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pair.errors import PairError
from pair.privacy.masking import MASK, mask
from pair.readers.command import Step, steps_of
from pair.readers.programs import kind_of
from pair.readers.scope import Invocation
from pair.tools.allowed_commands import Listed, as_listed, plain_words
from pair.tools.paths import inside, is_closed
from pair.workspace.files import Files

COMMAND_CHARS = 1000
_GLOB_MATCHES = 2000

_AS_ROOT = re.compile(r"\b(sudo|sudoedit|doas|pkexec|run0|runuser)\b|(?<![\w.-])su(?![\w./-])", re.IGNORECASE)
_PUBLISHES = re.compile(
    r"(?<![\w.])(git|hg|jj|svn|gh)\b.*?(?<![\w./])"
    r"(push|send-pack|d?commit|commit-tree|merge|rebase|cherry-pick|revert|pull|am|fast-import)(?![\w./-])",
    re.IGNORECASE,
)
_COMPUTED = re.compile(r"[$`*?{]|\[.")
_SHELLS = ("sh", "bash", "zsh", "dash", "fish")
# These print the contents of files that the line does not name.
_SWEEPS = re.compile(
    r"(?<![\w.-])(rg|ag|ack|rgrep)(?![\w./-])"
    r"|\b[ef]?(grep|diff)\b[^|;&]* (-[a-zA-Z]*[rR]|-d ?recurse|--(dereference-)?rec|--dir)"
    r"|\bgit\b[^|;&]* ((diff|show|grep|cat-file|archive|format-patch|whatchanged|fast-export|range-diff)(?![\w./])"
    r"|(log|reflog|stash|status)\b[^|;&]* (-[a-z]*[pucvLU]|--(patch|cc|unified|word-diff|color-words|verbose)))"
)
_CHANGES_TESTS = re.compile(r"-u|--?[\w-]*(update|write|fix|bless|accept|record|watch)[\w-]*(=.*)?", re.IGNORECASE)
_DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr")


@dataclass(frozen=True)
class KnownTest:
    """A test command just as the user ran it, in this folder."""

    folder: str


def decide(
    command: str, files: Files, tests: Sequence[Invocation], git_aliases: Mapping[str, str]
) -> Listed | KnownTest | None:
    """How `command` may run. With None it runs in a shell, and only after the user's yes.

    Raises PairError for what may not even be asked. A listed command's paths are checked as it is run.
    """
    if not command or len(command) > COMMAND_CHARS or not command.isprintable():
        raise PairError(f"a command is one line of at most {COMMAND_CHARS:,} printable characters.")
    if MASK in command or mask(command) != command:
        raise PairError("the command holds a secret, so it cannot be shown as it would run.")
    words = plain_words(command)
    if words and (listed := as_listed(words)):
        return listed
    _screen(command, git_aliases)
    known = next((test for test in tests if words and plain_words(test.command) == words and _only_tests(test)), None)
    folder = inside(files, known.folder) if known else "."
    for path in _paths_in(command, files, folder):
        inside(files, path)
    return KnownTest(folder) if known else None


def runs_tests(command: str) -> bool:
    """Whether the line runs tests, and is not meant to rewrite files as `jest -u` is."""
    arguments = [word for step in steps_of(command) for word in step.arguments]
    return kind_of(command)[0] == "tests" and not any(map(_CHANGES_TESTS.fullmatch, arguments))


def _only_tests(test: Invocation) -> bool:
    """Whether the command does nothing but test. A deploy script prints results too, and `jest -u` rewrites files."""
    steps = steps_of(test.command)
    if len(steps) != 1 or any(map(_CHANGES_TESTS.fullmatch, steps[0].arguments)):
        return False
    script = steps[0].arguments[:1] if steps[0].program in (*_SHELLS, "python", "node") else (steps[0].program,)
    return kind_of(test.command)[0] == "tests" or any("test" in Path(name).name for name in script)


def _screen(command: str, git_aliases: Mapping[str, str]) -> None:
    """Raise PairError for a forbidden line, read as bare words whatever quotes and wrappers stand around them."""
    bare = re.sub(r"""\$?['"]|\\""", "", command)
    for _ in git_aliases if re.search(r"\bgit\b", bare) else ():
        meanings = [git_aliases[word] for word in re.findall(r"[\w-]+", bare.lower()) if word in git_aliases]
        bare += "".join(f" ; git {meaning}" for meaning in dict.fromkeys(meanings) if f"git {meaning}" not in bare)
    if _AS_ROOT.search(bare):
        raise PairError("Pair never runs anything as another user.")
    if _PUBLISHES.search(bare):
        raise PairError("Pair never pushes or commits.")
    if any(map(_is_computed, steps_of(command))):
        raise PairError("what the command would run cannot be read from it.")
    if _SWEEPS.search(bare):
        raise PairError(
            "it could print private files. `grep -r`, `git diff`, `git show` and `git log -p` leave those out "
            "when they stand alone, with common options."
        )


def _is_computed(step: Step) -> bool:
    """Whether the program, or git's verb, is only known once the shell has worked it out."""
    words = [word for word in step.arguments if not word.startswith("-")]
    if step.program == "git":
        leading = step.arguments if step.arguments[:1] != tuple(words[:1]) else words[:1]
        return any(map(_COMPUTED.search, leading))
    return bool(_COMPUTED.search(step.program)) or step.program == "eval" or (step.program in _SHELLS and not words)


def _paths_in(command: str, files: Files, folder: str) -> Iterator[str]:
    """All in the line that may be a path, also inside options, quotes and globs."""
    try:
        words = shlex.split(command)
    except ValueError:
        raise PairError("the command has an unclosed quote.") from None
    base = files.root / folder
    folders = {os.path.normpath(Path(folder, step.folder)) for step in steps_of(command)}
    for word in words:
        word = re.sub(r"\$\{?HOME\}?", "~", re.sub(r"\w+://\S*", "", word))
        for piece in {word, *re.split(r"""[\s=:,;|&<>()'"`@{}]+|^-[a-zA-Z](?=[./~])""", word)} - {"", *_DEVICES}:
            if _is_program(base / piece) and not is_closed(files, piece):
                continue
            if piece.startswith("~"):
                yield piece
            elif piece.startswith("/"):
                # `/api/users` is a pattern, unless there is such a folder.
                yield from [piece] if _matches("/" + piece.lstrip("/").partition("/")[0], base) else ()
            else:
                yield from [piece] if piece == word and is_closed(files, piece) else ()
                for each in folders:
                    yield from (f"{each}/{name}".removeprefix("./") for name in _matches(piece, files.root / each))
    if any(step.program in ("cd", "pushd") and not step.arguments for step in steps_of(command)):
        yield "~"


def _matches(pattern: str, folder: Path) -> list[str]:
    """The files that `pattern` matches in a shell, where `*` passes over hidden ones, unlike in `Path.glob`."""
    return list(itertools.islice(glob.iglob(pattern, root_dir=folder), _GLOB_MATCHES))  # noqa: PTH207


def _is_program(path: Path) -> bool:
    """Whether this is a program such as `/usr/bin/python3`, which is outside the project but is no one's data."""
    return path.parent.name in ("bin", ".bin") and os.path.isfile(path) and os.access(path, os.X_OK)  # noqa: PTH113
