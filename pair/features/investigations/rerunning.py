"""What a command line means for running it again and again, in a scratch worktree and on older code."""

import posixpath
import re
import shlex

from pair.readers.command import Step, steps_of
from pair.readers.programs import kind_of, working_steps

# These only prepare a shell, or show output.
_HARMLESS = frozenset({"cd", "source", ".", "export", "clear", "echo", "tail", "head", "grep", "rg", "cat", "less"})
_INTERPRETERS = frozenset({"python", "sh", "bash", "node", "ruby", "perl", "lua", "luajit", "php", "nvim"})
# `make test deploy` is more than a test.
_SHIPS = re.compile(r"\b(?:deploy|publish|release|upload|push|install|migrate)\b")
_SCRIPT = re.compile(r"[\w./-]+\.[a-z]{1,4}")


def reads_as_command(text: str) -> bool:
    """`pytest -x` and `./check.sh` do, and `make it stop` does not."""
    return kind_of(text)[0] != "other" or any(
        step.program.startswith("./") or (step.program in _INTERPRETERS and any(map(_SCRIPT.fullmatch, step.arguments)))
        for step in working_steps(text)[:1]
    )


def only_checks(command: str, was_read_as_tests: bool) -> bool:
    """Whether all that it does is test or build, so that running it many times needs no yes of its own."""
    steps = [step for step in steps_of(command) if step.program not in _HARMLESS]
    if re.search(r"\$\(|`|\bsudo\b", command) or any(map(_ships, steps)):
        return False
    is_test_script = was_read_as_tests and len(steps) == 1 and re.search("test|check|spec", command)
    return bool(is_test_script) or all(
        kind_of(shlex.join([step.program, *step.arguments]))[0] != "other" for step in steps
    )


def _ships(step: Step) -> bool:
    return any(_SHIPS.match(word) and "/" not in word for word in (step.program.removeprefix("./"), *step.arguments))


def files_named(command: str, folder: str) -> list[str]:
    """The words of the line that may be files, as paths from where `folder` starts."""
    return [
        posixpath.normpath(posixpath.join(folder, step.folder, word))
        for step in working_steps(command)
        for word in (step.program, *step.arguments)
        if not word.startswith("-")
    ]
