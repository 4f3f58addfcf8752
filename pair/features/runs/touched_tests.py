"""The test files that a change touches: those changed, those named after a changed file, and those that import one."""

import asyncio
import posixpath
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from pair.git import lineage
from pair.git.runner import read_git
from pair.models.database import Db
from pair.models.run import Run
from pair.models.session import live_session
from pair.models.work import touches_of
from pair.privacy.private import is_private
from pair.privacy.stored_commands import why_altered
from pair.readers.one_shot import TestCommand, one_shot
from pair.readers.packages import packages_asked_for
from pair.workspace.file_names import SUFFIX_OF_TOOL, is_named_as_tests, is_source, kindred_suffixes, subject
from pair.workspace.files import Files

# For `git grep -E`. The last two are a line of Go's imports, and one of a list of Python's.
_IMPORTS = r"""^\s*(from|import)\b|\b(from|import|require|require_relative) ?\(?["']|^\s(\w+ )?"[^ ]+"$|^    \w+,$"""
_NAME = re.compile(r"[\w-]+")
_STANDS_FOR_ITS_FOLDER = ("__init__", "index", "init")


def command_of(run: Run) -> TestCommand | None:
    """How to run tests as the user did in `run`."""
    watched = run.route == "watch"
    # A cycle of one task among several has that task's label after its command.
    if why_altered(run.command) or (watched and run.command.endswith("]")):
        return None
    line = one_shot(run.command, run.tool, watched)
    shell = run.shell or ("sh" if run.route == "run" else "")
    return TestCommand(line, run.folder, shell, run.tool) if line else None


def saved_files(db: Db, project: int) -> list[str]:
    session = live_session(db, project)
    return [touch.file for touch in touches_of(db, [session.id] if session else []) if touch.saved_at]


async def changed_files(root: Path, saved: list[str]) -> list[str]:
    """The source files that are uncommitted or, with none, those that were saved in the session. Latest first."""
    # Git's status names a new folder in place of its files.
    untracked = await read_git(root, "ls-files", "-zo", "--exclude-standard")
    names = [*(line.file for line in await lineage.uncommitted(root)), *untracked.split("\0")]
    uncommitted = dict.fromkeys(filter(is_source, names))
    files = [*(file for file in saved if file in uncommitted or not uncommitted), *uncommitted]
    return list(filter(is_source, dict.fromkeys(files)))


def is_for(command: TestCommand, file: str) -> bool:
    """Whether the file is in the command's folder and packages, and in its runner's language if that is known."""
    suffix = SUFFIX_OF_TOOL.get(command.tool)
    is_kindred = suffix is None or suffix in kindred_suffixes(file)
    path, packages = PurePosixPath(file), {PurePosixPath(name).name for name in packages_asked_for(command.line)}
    return is_kindred and path.is_relative_to(command.works_in) and bool(not packages or packages & set(path.parts))


async def touched_tests(files: Files, changed: list[str], command: TestCommand) -> list[str]:
    """As the command takes them: from its folder, and for Go by package."""
    patterns = sorted({f"*{suffix}" for file in changed if is_for(command, file) for suffix in kindred_suffixes(file)})
    if not patterns:
        return []
    listed = await read_git(files.root, "ls-files", "-zco", "--exclude-standard", "--", *patterns)
    imports = await read_git(files.root, "grep", "--untracked", "--no-color", "-zIE", "-e", _IMPORTS, "--", *patterns)
    tests = await asyncio.to_thread(_tests_of, files, changed, listed.split("\0"), imports)
    names = sorted(posixpath.relpath(test, command.works_in) for test in tests if is_for(command, test))
    if command.is_go:
        names = sorted({f"./{posixpath.dirname(name)}".rstrip("/") for name in names})
    return names


def _import_name(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.suffix == ".go" or path.stem in _STANDS_FOR_ITS_FOLDER else path.stem.split(".")[0]


def _tests_of(files: Files, changed: list[str], listed: list[str], imports: str) -> set[str]:
    """Imports are followed by the module's last name alone, so a namesake adds tests and none is lost."""
    importers: defaultdict[str, set[str]] = defaultdict(set)
    for line in imports.split("\n"):
        file, _, text = line.partition("\0")
        for name in _NAME.findall(text):
            importers[name].add(file)
    reached, waiting = set(changed), list(changed)
    while waiting:
        fresh = importers.pop(_import_name(waiting.pop()), set()) - reached
        reached |= fresh
        waiting += [file for file in fresh if not is_named_as_tests(file)]
    subjects = {subject(file) for file in changed if not is_named_as_tests(file)}
    # These reach the tests in their folder with no import.
    folders = tuple(file.removesuffix("conftest.py") for file in reached if PurePosixPath(file).name == "conftest.py")
    packages = {posixpath.dirname(file) for file in reached if file.endswith(".go")}
    tests = set(filter(is_named_as_tests, {*listed, *changed}))
    beside = {file for file in tests if file.startswith(folders) or posixpath.dirname(file) in packages}
    touched = beside | {file for file in tests if file in reached or subject(file) in subjects}
    return {file for file in touched if (files.root / file).is_file() and not is_private(file, files.private)}
