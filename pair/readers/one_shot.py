"""A command by which the user ran tests, as one that runs once, asks nothing, and can be given the tests to run."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from pair.readers.command import simple_commands, steps_of
from pair.readers.cycles import says_watch
from pair.readers.programs import kind_of, working_steps
from pair.readers.scope import Invocation, folder_of
from pair.readers.selection import selection_of, without_selection

# In a command, this stands for the test files to run.
TESTS = "{tests}"

_MOST_FILES = 25
_TAKE_FILES = ("pytest", "jest", "vitest", "mocha", "ava", "rspec", "busted", "node --test", "bun test", "go test")
# Options that watch, wait for a person, or rewrite what the tests expect.
_NOT_UNATTENDED = re.compile(
    r"--watch(?:All)?(?:=true)?|--watch-\S+|--looponfail|--ui|--pdb|--trace|--inspect\S*|--continuous"
    r"|-u|--?update\S*|--snapshot-update|--force-regen|--inline-snapshot\S*"
)
_SHORT_WATCH = {"vitest": "-w", "mocha": "-w", "ava": "-w", "pytest": "-f"}
_PYTEST_WATCHERS = ("ptw", "pytest-watch", "pytest-watcher")
_WATCHERS_OWN = re.compile(r"--(?:now|clear|delay|runner|(?:ignore-)?patterns|ext|poll|wait|nobeep)(?:=.*)?|-[cn]")
_RUN_ONCE = {"vitest": ["--run"], "jest": ["--watch=false", "--watchAll=false"]}
# With these a script runs in other folders, where paths from this one name nothing.
_IN_PACKAGES = re.compile(r"(?:-[rFCw]|-ws|--(?:recursive|filter|dir|cwd|prefix)|(?:--)?workspaces?)(?:=.*)?")
_SET_UP = re.compile(r"(?:cd|source|\.|export) |clear$")
# What a shell would expand or redirect, outside single quotes.
_SHELL_SYNTAX = re.compile(r"""(?:'[^']*+'|[^'$`<>~\\])*+[$`<>~\\]""")
# A name with anything else could be read as code by some shell, or inside the user's own quotes.
_PLAIN_NAME = re.compile(r"[\w./+@,= -]+")


class TestCommand(NamedTuple):
    """`line` is typed in `folder`, in `shell`. `tool` is the runner whose output it has, if that is known."""

    line: str
    folder: str
    shell: str
    tool: str = ""

    @property
    def works_in(self) -> str:
        return folder_of(Invocation(self.line, self.folder))

    @property
    def is_go(self) -> bool:
        return any(step[:1] + step.arguments[:1] == ("go", "test") for step in steps_of(self.line))

    def on(self, tests: list[str]) -> str:
        """The line for these files, or for all tests if there are none, too many, or one with an unsafe name."""
        if not 0 < len(tests) <= _MOST_FILES or not all(map(_PLAIN_NAME.fullmatch, tests)):
            return re.sub(f" ?{re.escape(TESTS)}", " ./..." * self.is_go, self.line)
        return self.line.replace(TESTS, shlex.join(f"./{test}" if test[0] in "-@+=" else test for test in tests))


def one_shot(command: str, tool: str, watched: bool) -> str | None:
    """None for a line that does more than test, or that Pair cannot keep from watching."""
    parts = simple_commands(command)
    at = next((at for at, part in enumerate(parts) if not _SET_UP.match(part)), None)
    steps = working_steps(command)
    if at is None or len(steps) != 1 or steps_of(parts[at])[:1] == ():
        return None
    # What its output is piped to is left out, and so is `clear`.
    set_up, line = [part for part in parts[:at] if part != "clear"], re.sub(r" 2>&1$", "", parts[at])
    if _SHELL_SYNTAX.match(line):
        rewrites = any(map(_NOT_UNATTENDED.fullmatch, steps[0].arguments))
        once = None if watched or rewrites or steps[0].program == "vitest" else line
    else:
        once = _rewritten(line, tool, watched)
    return " && ".join([*set_up, once]) if once and kind_of(once)[0] == "tests" else None


def _joined(words: Iterable[str]) -> str:
    """A variable's name stays outside the quotes, or the shell would take the word for a program."""
    parts = (re.fullmatch(r"(\w+=)?(.*)", word, re.S) for word in words)
    return " ".join((part[1] or "") + shlex.quote(part[2]) for part in parts if part)


def _rewritten(line: str, tool: str, watched: bool) -> str | None:
    try:
        words = shlex.split(line)
    except ValueError:
        return None
    step = steps_of(line)[0]
    runner, arguments = selection_of(step, ".").runner, list(step.arguments)
    head = words[: len(words) - len(arguments)]
    if runner == "npm test" or (step.program in ("npm", "pnpm", "yarn") and tool in _RUN_ONCE):
        return _script(words, tool, watched)
    if words[len(head) :] != arguments:
        return None if watched else line
    if step.program in _PYTEST_WATCHERS:
        head, runner, watched = [*head[:-1], re.sub(r"[^/]+$", "pytest", head[-1])], "pytest", False
        arguments = _given_to_pytest(arguments)
    elif step[:1] + step.arguments[:1] == ("cargo", "watch"):
        runs = (word for word in arguments if re.match(r"(?:test|nextest)\b", word))
        return next((f"{_joined(head)} {word}" for word in runs if _PLAIN_NAME.fullmatch(word)), None)
    kept = [word for word in arguments if not _NOT_UNATTENDED.fullmatch(word) and word != _SHORT_WATCH.get(runner)]
    if runner not in _TAKE_FILES:
        once = line if kept == arguments else _joined([*head, *kept])
        return None if (watched and kept == arguments) or says_watch(once) else once
    verb = ["run"] if runner == "vitest" else runner.split()[1:]
    options = without_selection(runner, [word for word in kept if word not in (*verb, "--")])
    # Jest takes every word after some of its options for a value, and Go every option after a package for the test's.
    if runner == "jest":
        return f"{_joined(head)} {TESTS} {_joined(options)}".strip()
    return f"{_joined([*head, *verb, *options])} {TESTS}"


def _given_to_pytest(arguments: list[str]) -> list[str]:
    if "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    return [word for word in arguments if not _WATCHERS_OWN.fullmatch(word)]


def _script(words: list[str], tool: str, watched: bool) -> str | None:
    """A package's script hides its options, so the runner that its output showed is told not to watch."""
    name = next((at for at, word in enumerate(words) if re.fullmatch(r"t|[\w:-]*(?:test|spec)[\w:-]*", word)), None)
    if tool not in _RUN_ONCE or name is None:
        return None if watched or any(map(_NOT_UNATTENDED.fullmatch, words)) else _joined(words)
    script, after = words[: name + 1], words[name + 1 :]
    if "pnpm" in script and "run" not in script:
        # `pnpm test` takes the options after it for its own.
        script[-1:] = ["run", "test" if script[-1] == "t" else script[-1]]
    if "npm" in script:
        # The words before `--` are npm's own, such as the workspace.
        own = after.index("--") if "--" in after else len(after)
        script, after = [*script, *after[:own], "--"], after[own + 1 :]
    options = without_selection(tool, [word for word in after if word != "--" and not _NOT_UNATTENDED.fullmatch(word)])
    tests = "" if any(map(_IN_PACKAGES.fullmatch, script)) else f" {TESTS}"
    return f"{_joined(script)}{tests} {_joined(dict.fromkeys([*options, *_RUN_ONCE[tool]]))}"
