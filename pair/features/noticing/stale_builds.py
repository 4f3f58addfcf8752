"""Whether a command ran something that was built before its source last changed. It blocks."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pair.readers.command import steps_of
from pair.readers.scope import Invocation

# By a source file's ending, the paths of what may be built from it.
_BUILT = {
    (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".rs", ".go", ".zig", ".swift"): r".*/[^/.]+(\.out|\.exe)?",
    (".java", ".kt", ".scala"): r".*\.jar",
    (".ts", ".tsx", ".mts"): r"(.*/)?(dist|build|out)/.*\.[cm]?js",
}
_LEADING_WORDS = 3


def words_of(command: str) -> list[str]:
    with suppress(ValueError):
        return shlex.split(command)
    return []


def is_compiled(source: str) -> bool:
    return any(map(source.endswith, _BUILT))


def runs_older_build(root: Path, run: Invocation, source: str) -> bool:
    with suppress(OSError):
        built = [path.stat().st_mtime for path in _built_from(root, run, source) if _is_built(path, root)]
        return bool(built) and max(built) < (root / source).stat().st_mtime
    return False


def _built_from(root: Path, run: Invocation, source: str) -> Iterator[Path]:
    """What the command names that may be built from `source`. For ctest, which never builds, its object files."""
    pattern = next(pattern for endings, pattern in _BUILT.items() if source.endswith(endings))
    for step in (step for step in steps_of(run.command) if step.program == "ctest"):
        options = dict(zip(step.arguments, step.arguments[1:], strict=False))
        folder = root / run.folder / step.folder / options.get("--test-dir", ".")
        if (folder / "CMakeCache.txt").is_file():
            yield from (path for path in folder.rglob("*.o") if path.stem == posixpath.basename(source))
    named = words_of(run.command)[:_LEADING_WORDS]
    yield from (root / run.folder / word for word in named if re.fullmatch(pattern, word))


def _is_built(path: Path, root: Path) -> bool:
    if not (path.is_file() and path.resolve().is_relative_to(root)):
        return False
    with path.open("rb") as file:
        return path.suffix.endswith("js") or b"\0" in file.read(64)
