"""The paths that a racer may not touch, so that nobody wins by editing the exam."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from pathspec import GitIgnoreSpec

from pair.models.race_terms import Terms
from pair.readers.command import Step, steps_of

_TESTS = (
    *("test/", "tests/", "__tests__/", "spec/", "specs/", "testdata/", "__snapshots__/", "*.t", "*.bats", "*.feature"),
    *("test_*", "test-*", "test.*", "tests.*", "conftest.py", "*_test.*", "*_tests.*", "*_spec.*", "*_unittest.*"),
    *("*.test.*", "*.spec.*", "*-test.*", "*[a-z]Test.*", "*[a-z]Tests.*", "*[a-z]Spec.*"),
)
_INTERPRETERS = frozenset(
    {"python", "sh", "bash", "zsh", "dash", "fish", "node", "deno", "bun", "tsx", "ruby", "perl", "lua", "luajit"}
    | {"php", "Rscript", "source", "."}
)
# After one of these comes code or a module, and no file.
_NO_SCRIPT = frozenset({"-c", "-e", "-E", "-p", "-m", "--eval"})
_VALUED = frozenset({"-W", "-X", "-o", "--import", "--require"})
_RECIPES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}
_HANDS_OFF = re.compile(
    r"(?:\bnever|\bnot|n't)\s+(?:edit|modify|touch|change)\s+(?:(?:the|anything|files?|in|under)\s+)*"
    r"`?([\w*.-]+/[\w*./-]*|[\w*-]+\.[a-z]\w*)`?(?=[,.;:!]?(?:\s|$))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Protection:
    """Files are named from the project's root, so one elsewhere in its repository starts with `../`."""

    tests: frozenset[str]
    scripts: frozenset[str]
    globs: tuple[str, ...]
    allowed: tuple[str, ...]

    def covers(self, file: str) -> bool:
        return not _matches(self.allowed, file) and (
            file in self.tests or file in self.scripts or _matches(self.globs, file)
        )

    def __str__(self) -> str:
        tests = sorted(filter(self.covers, self.tests - self.scripts))
        named = tests if len(tests) <= 3 else [f"the {len(tests)} existing test files, such as {tests[0]}"]
        listed = ", ".join([*sorted(filter(self.covers, self.scripts)), *named, *self.globs])
        return f"{listed or 'nothing'} (allowed: {', '.join(self.allowed)})" if self.allowed else listed


def protection(terms: Terms, files: Collection[str], constraints: Iterable[str]) -> Protection:
    """`files` are those that exist before the round. A constraint such as "never edit db/" protects its path too."""
    scripts = {script for command in (terms.check, terms.guard or "") for script in _scripts(command)}
    named = (found.rstrip(".") for text in constraints for found in _HANDS_OFF.findall(text))
    return Protection(
        tests_among(files),
        frozenset(scripts.intersection(files)),
        tuple(dict.fromkeys([*terms.protect, *named])),
        terms.allow,
    )


def tests_among(files: Iterable[str]) -> frozenset[str]:
    return frozenset(file for file in files if _matches(_TESTS, file))


def _scripts(command: str) -> Iterator[str]:
    """Each file that the command may start. Those that do not exist are no script."""
    steps = steps_of(command)
    try:
        words = shlex.split(re.sub(r"[;&|()]", " ", command))
    except ValueError:
        words = []
    for step in steps:
        module = step.program.replace(".", "/")
        started = [
            # A step has its program's usual name, without the `bin/` that it may have been given.
            *(word for word in words if "/" in word and posixpath.basename(word) == step.program),
            *([step.program] if "/" in step.program else []),
            *([f"{module}.py", f"{module}/__main__.py"] if f"-m {step.program}" in command else []),
            *_RECIPES.get(step.program, ()),
            *_interpreted(step),
        ]
        yield from (posixpath.normpath(posixpath.join(step.folder, file)) for file in started)


def _interpreted(step: Step) -> list[str]:
    if step.program not in _INTERPRETERS:
        return []
    for before, word in pairwise(("", *step.arguments)):
        if word in _NO_SCRIPT and not step.program.endswith("sh"):
            break
        if not word.startswith("-") and word != "run" and before not in _VALUED:
            return [word]
    return []


def _matches(globs: tuple[str, ...], file: str) -> bool:
    return _compiled(globs).match_file(file.replace("\n", " "))


@lru_cache(maxsize=8)
def _compiled(globs: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([re.sub(r"^\./", "/", glob) for glob in globs])
