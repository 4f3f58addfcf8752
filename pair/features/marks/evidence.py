"""Which of a file's tests a run speaks for. Where that is in doubt, it speaks for none."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from pair.readers.definitions import begins_a_test
from pair.readers.scope import Invocation, folder_of, is_opaque, may_pick_single_tests, runs_whole_file
from pair.syntax import DefinedTest
from pair.workspace.file_names import is_named_as_tests, is_test_file, kindred_suffixes
from pair.workspace.files import Files

_WORD = re.compile(r"\w++|[^\w\s:./>›#-]")
# What follows a test's name in the id of one of its cases: pytest's parameters, a subtest, or a Go subtest.
_CASE = re.compile(r"(?<=\.py::)([\w:]++) ?[\[(].*|(?<=\.)(test\w*+) [\[(].*|(?<= )(Test\w*+)/.*")
_PYTEST_CONFIGS = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg", "conftest.py")
_PYTEST_LEAVES_OUT = re.compile(r"--ignore|collect_ignore|ignore_collect|norecursedirs|modifyitems|python_[fc]\w+s *=")
_PYTEST_PATHS = re.compile(r"^testpaths *=(\s*\[[^\]]*|.*(?:\n[ \t]+\S.*)*)", re.M)
_PYTEST_FILE = re.compile(r"(?:(?!\.|build/|dist/|venv/)[^/]++/)*+(?:test_[^/]*|[^/]*_test)\.py")
_PYTEST_CLASS = re.compile(r"\s*+class (?:Test|\w++\(.*TestCase)")
_GO_PLATFORM = re.compile(r"_(?:linux|darwin|windows|\w+bsd|js|wasm|plan9|solaris|amd64|arm|arm64|386)_test\.go$")
# A use of `t` by which a test could be skipped: `t.Skip`, or handing it to anything but an assertion.
_GO_MAY_SKIP = re.compile(r"\.Skip|(?<![\w.])(?!assert\.|require\.)[\w.]++\((?:[^()]*, ?)?t[,)]")


@dataclass(frozen=True)
class SeenRun:
    id: int
    invocation: Invocation
    tool: str
    by_neotest: bool
    started_at: datetime
    passing: list[str]
    failing: list[str]
    # As in `Reading`, but empty for a run that stopped early or has failures with no name.
    whole_files: list[str] | None
    count: int


@dataclass
class Sources:
    """The project's source files, as they are on disk."""

    files: Files
    names: list[str]
    _texts: dict[str, str] = field(default_factory=dict)
    _times: dict[str, float] = field(default_factory=dict)

    def text(self, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = "\n".join(self.files.unmasked(file) or [])
        return self._texts[file]

    def written_at(self, file: str) -> float:
        if file not in self._times:
            with suppress(OSError):
                self._times[file] = (self.files.root / file).stat().st_mtime
        return self._times.get(file, 0)

    def kindred(self, file: str) -> list[str]:
        suffixes = kindred_suffixes(file)
        return [name for name in self.names if name.endswith(suffixes)]

    def last_change_for(self, file: str) -> float:
        """When code that the tests in `file` may use was last written: any in its language, but for other tests."""
        used = (name for name in self.kindred(file) if name != file and not is_named_as_tests(name))
        return max(map(self.written_at, used), default=0)


def _words(text: str) -> tuple[str, ...]:
    """Runners join the same names with different marks."""
    return tuple(_WORD.findall(text))


def ids_by_test(
    ids: list[str], run: SeenRun, file: str, tests: list[DefinedTest], sources: Sources
) -> dict[DefinedTest, list[str]]:
    """The ids that name tests of `file`. An id ends in a test's names, after whatever says where it is."""
    by_words = {_words(" ".join(test.parts)): test for test in tests}
    lengths = sorted(set(map(len, by_words)), reverse=True)
    found = defaultdict(list)
    for id_ in ids:
        words = _words(_CASE.sub(r"\1\2\3", id_))
        for length in lengths:
            test = by_words.get(words[-length:])
            if test and _points_at(words[:-length], run, file, sources, test.parts[-1]):
                found[test].append(id_)
                break
    return dict(found)


def _points_at(where: tuple[str, ...], run: SeenRun, file: str, sources: Sources, name: str = "") -> bool:
    """Whether a path, a module or a package, or nothing at all, can only mean `file`, given a `name` that is in it."""
    if file.endswith(".go") and where == _words(_go_package(file, sources)):
        return True
    folder = folder_of(run.invocation)
    if where == _words(posixpath.relpath(file, folder)):
        return True

    def fits(other: str) -> bool:
        module = re.sub(r"(?:/(?:lib|main|mod))?\.\w+$", "", other)
        is_there = not where or where in (_words(other)[-len(where) :], _words(module)[-len(where) :])
        return is_there and PurePosixPath(other).is_relative_to(folder) and name in sources.text(other)

    others = (other for other in sources.kindred(file) if other != file and (is_test_file(other) or ".rs" in other))
    return fits(file) and not any(map(fits, others))


def _go_package(file: str, sources: Sources) -> str:
    for folder in PurePosixPath(file).parents:
        if module := re.search(r"^module\s+(\S+)", sources.text(str(folder / "go.mod")), re.M):
            return posixpath.normpath(f"{module[1]}/{PurePosixPath(file).parent.relative_to(folder)}")
    return file


def surely_ran(run: SeenRun, file: str, tests: list[DefinedTest], sources: Sources) -> list[DefinedTest]:
    """The tests that ran, whether or not the output lists them."""
    if run.whole_files == [] or may_pick_single_tests(run.invocation):
        return []
    if run.whole_files is None:
        is_whole = runs_whole_file(run.invocation, file) and _was_collected(run, file, len(tests), sources)
    else:
        is_whole = any(_points_at(_words(shown), run, file, sources) for shown in run.whole_files)
    # A script may choose single tests unseen. Go does not count those that it leaves out.
    if not is_whole or (run.tool == "go" and is_opaque(run.invocation)):
        return []
    # A failure that fits none of the file's tests, such as that of a hook or a generated title, may be any of them.
    placed = {id_ for ids in ids_by_test(run.failing, run, file, tests, sources).values() for id_ in ids}
    if any(PurePosixPath(file).stem in id_ for id_ in set(run.failing) - placed):
        return []
    return [test for test in tests if _runs_with_its_file(test, run.tool, file, sources.text(file))]


def _was_collected(run: SeenRun, file: str, tests: int, sources: Sources) -> bool:
    """Whether a run that names no file took in this one: by pytest's rules, or since its count leaves no doubt."""
    if run.tool == "pytest" and run.count >= tests and _pytest_collects(file, sources):
        return True
    asked_for = [name for name in sources.kindred(file) if is_test_file(name) and runs_whole_file(run.invocation, name)]
    defined = sum(begins_a_test(line) for name in asked_for for line in sources.text(name).split("\n"))
    return file in asked_for and run.count == defined


def _pytest_collects(file: str, sources: Sources) -> bool:
    path = PurePosixPath(file)
    for folder in path.parents:
        for config in (sources.text(str(folder / name)) for name in _PYTEST_CONFIGS):
            paths = re.findall(r"[\w./*-]+", found[1]) if (found := _PYTEST_PATHS.search(config)) else ["."]
            is_in_paths = any(path.is_relative_to(folder / one) for one in paths)
            if not is_in_paths or _PYTEST_LEAVES_OUT.search(config):
                return False
    return bool(_PYTEST_FILE.fullmatch(file))


def _runs_with_its_file(test: DefinedTest, tool: str, file: str, text: str) -> bool:
    if tool == "pytest":
        is_hidden = "__test__" in text or (test.headings and "def __init__" in text)
        return not is_hidden and all(map(_PYTEST_CLASS.match, test.headings))
    if tool == "go":
        is_built = "//go:build" not in text and not _GO_PLATFORM.search(file)
        return is_built and bool(re.match(r"func Test\w*\(t ", test.text)) and not _GO_MAY_SKIP.search(test.text)
    # A test under an `if` may never have been declared.
    return not re.search(r"^\s*+(?:if|unless)\b.*\n\s*+(?:it|test|describe)\b", text, re.M)
