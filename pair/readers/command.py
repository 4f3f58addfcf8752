"""A shell line taken apart into the programs it starts, with wrappers and redirections out of the way."""

import posixpath
import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from pair.limits import COMMAND_CHARS


class Step(NamedTuple):
    """One program. `folder` is where earlier `cd`s led; `then` is the operator that follows it."""

    program: str
    arguments: tuple[str, ...]
    folder: str
    variables: tuple[str, ...]
    through_pair: bool
    then: str


_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*+)"
    r"|(?P<redirect>(?:\d?>>?[&|]?|&>>?|\d?<{1,3}&?)(?!\())"
    r"|(?P<operator>&&|\|\||\|&|[|;&\n()])"
    r"""|(?P<word>(?:[$<>]\([^)]*+\)|"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|[^\s|;&()<>])++)"""
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*+|py")
_KEYWORDS = frozenset({"{", "}", "!", "if", "then", "else", "elif", "fi", "while", "until", "do", "done"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "fish"})
_ALIASES = {"py.test": "pytest", "gmake": "make", "gradlew": "gradle", "mvnw": "mvn", "nodejs": "node"}

# The words that start a wrapper, and those of its options that take a value.
_WRAPPERS: dict[str, str] = {
    **dict.fromkeys(("command", "exec", "builtin", "noglob", "nohup", "unbuffer", "caffeinate", "stdbuf"), ""),
    **dict.fromkeys(("bundle exec", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pipx run"), ""),
    **dict.fromkeys(("pair run", "bunx", "pnpx", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "cross-env"), ""),
    **dict.fromkeys(("npx", "npm exec"), "-p --package"),
    **dict.fromkeys(("uv run", "uvx"), "--with --python -p --extra --group --package --project --env-file --from"),
    **dict.fromkeys(("conda run", "micromamba run", "pixi run"), "-n -p -e"),
    "coverage run": "--source --rcfile --include --omit",
    "env": "-u",
    "nice": "-n",
    "sudo": "-u -g",
    "time": "-f -o",
    "timeout": "-s -k",
    "xvfb-run": "-s -n",
}
_PYTHON_OPTIONS = ["-W", "-X"]
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn"})
_RUN_BY_NAME = frozenset({"jest", "vitest", "mocha", "ava", "tsc", "eslint", "playwright"})


@lru_cache(maxsize=256)
def steps_of(command: str) -> tuple[Step, ...]:
    steps: list[Step] = []
    words: list[str] = []
    folders, redirected = ["."], False
    for token in _TOKEN.finditer(command[:COMMAND_CHARS].replace("\\\n", " ") + "\n"):
        if token["word"] and not redirected:
            words.append(_unquoted(token["word"]))
        redirected = bool(token["redirect"])
        if not (operator := token["operator"]):
            continue
        operator = {"|&": "|", "\n": ";", ")": ";"}.get(operator, operator)
        if found := _steps(words, folders[-1], operator):
            steps += found
            if found[0].program in ("cd", "pushd"):
                folders[-1] = _joined(folders[-1], found[0].arguments[-1] if found[0].arguments else "~")
        elif steps and operator in ("|", "&&", "||", "&"):
            steps[-1] = steps[-1]._replace(then=operator)
        if token[0] == "(":
            folders.append(folders[-1])
        elif token[0] == ")" and len(folders) > 1:
            folders.pop()
        words = []
    return tuple(steps)


def split_at_semicolons(text: str) -> list[str]:
    """The commands that `;` or a line's end parts, outside quotes and parentheses."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] in (";", "\n") and depth <= 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def simple_commands(text: str) -> list[str]:
    """What stands between the line's operators, as it is written."""
    parts, start = [], 0
    for token in _TOKEN.finditer(text + "\n"):
        if token["operator"]:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return list(filter(None, parts))


def _joined(folder: str, further: str) -> str:
    return posixpath.normpath(posixpath.join(folder, further))


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if any(mark in word for mark in "'\"\\") else word
    except ValueError:
        return word


def _steps(words: list[str], folder: str, then: str) -> list[Step]:
    words, variables, wrappers = _unwrapped(words)
    through_pair = "pair run" in wrappers
    if not words:
        return []
    program, arguments = _program(words[0]), words[1:]
    if program in _SHELLS and len(arguments) > 1 and re.fullmatch(r"-[a-z]{0,4}c", arguments[0]):
        inner = [
            step._replace(folder=_joined(folder, step.folder), through_pair=through_pair or step.through_pair)
            for step in steps_of(arguments[1])
        ]
        return [*inner[:-1], *(step._replace(then=then) for step in inner[-1:])]
    if program in _PACKAGE_MANAGERS and arguments:
        arguments = arguments[1:] if arguments[0] in ("run", "run-script") and arguments[1:] else arguments
        if program != "npm" and arguments[0] in _RUN_BY_NAME:
            program, arguments = arguments[0], arguments[1:]
        elif arguments[0] in ("t", "test"):
            program, arguments = "npm", ["test", *arguments[1:]]
    return [Step(program, tuple(arguments), folder, tuple(variables), through_pair, then)]


def _program(word: str) -> str:
    """A program's usual name. A script of the project keeps its path, since `./test` is not `test`."""
    folder, name = posixpath.split(word)
    if _PYTHON.fullmatch(name):
        return "python"
    if name in _ALIASES:
        return _ALIASES[name]
    if not folder or posixpath.basename(folder) in ("bin", ".bin", "sbin"):
        return name
    return posixpath.join(".", posixpath.normpath(word))


def _unwrapped(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The program with its arguments, the variables set for it, and the wrappers around it."""
    variables: list[str] = []
    wrappers: list[str] = []
    while words:
        program = _program(words[0])
        wrapper = next((name for name in (" ".join([program, *words[1:2]]), program) if name in _WRAPPERS), None)
        if _ASSIGNMENT.match(words[0]):
            variables.append(words[0])
            words = words[1:]
        elif words[0] in _KEYWORDS:
            words = words[1:]
        elif wrapper and words[:2] != ["command", "-v"]:
            inner = _after_options(words[len(wrapper.split()) :], _WRAPPERS[wrapper].split())
            if not (inner := inner[1:] if wrapper == "timeout" else inner):
                break
            words = inner
            wrappers.append(wrapper)
        elif (
            program == "python"
            and "-m" in words[1:-1]
            and not _after_options(words[1 : words.index("-m")], _PYTHON_OPTIONS)
        ):
            words = words[words.index("-m") + 1 :]
        else:
            break
    return words, variables, wrappers


def _after_options(words: list[str], valued: list[str]) -> list[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in valued else 1
    return words[at:]
