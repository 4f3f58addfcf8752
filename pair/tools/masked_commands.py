"""Running a listed command. One that prints a file's text runs on masked copies of the open files that it names.

So it sees unsaved buffers, and no option can cut a secret loose from the label by which it is masked.
"""

import asyncio
import os
import re
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from pair.errors import PairError
from pair.phrasing import first_few
from pair.tools.allowed_commands import Listed
from pair.tools.git_reads import Git
from pair.tools.paths import inside, is_closed
from pair.tools.programs import SECONDS, Output, answer_of, located, output_of
from pair.workspace.files import Files

_COPIED_FILES = 100
_SEARCHED_FILES = 100_000
_BATCH = 1000


async def look(files: Files, listed: Listed) -> Output:
    """Run a command that is on the list of read-only ones, and return its output."""
    if listed.name.startswith("git "):
        return await (await Git.of(files)).run(listed)
    program = located(listed.name, files.root)
    if listed.name == "grep":
        return await _grep(files, program, listed)
    names = [inside(files, path) for path in (*listed.operands, *listed.paths)]
    if listed.name == "find":
        starts = (name if name == "." else f"./{name}" for name in names or ["."])
        return await output_of([program, *starts, *listed.flags], files.root)
    if listed.name in ("ls", "wc", "pwd"):
        return await output_of([program, *listed.flags, *(["--", *names] if names else [])], files.root)
    if not names:
        raise PairError("it names no file.")
    return await _on_copies(files, [program, *listed.flags], names, strict=True)


async def _on_copies(files: Files, argv: list[str], names: Sequence[str], *, strict: bool) -> Output:
    with tempfile.TemporaryDirectory(prefix="pair-look-") as folder:
        copied = await asyncio.to_thread(_copy, files, names[:_COPIED_FILES], Path(folder))
        missing = [name for name in names[:_COPIED_FILES] if name not in copied]
        if strict and missing:
            raise PairError(f"{missing[0]} does not exist, is not text, or is too large.")
        code, text = await output_of([*argv, "--", *copied], Path(folder)) if copied else Output(1, "")
    if missing:
        text += f"[not searched, being too large or not text: {first_few(missing)}]"
    if len(names) > _COPIED_FILES:
        text += f"[only the first {_COPIED_FILES} files are shown]"
    return Output(code, text)


def _copy(files: Files, names: Sequence[str], folder: Path) -> list[str]:
    copied = []
    for name in names:
        if (lines := files.lines(name)) is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
            copied.append(name)
    return copied


async def _grep(files: Files, program: str, listed: Listed) -> Output:
    patterns = [word for option in listed.options if option[0] == "-e" for word in option]
    paths = [*listed.operands, *listed.paths]
    if not patterns and not paths:
        raise PairError("it has no pattern.")
    patterns = patterns or ["-e", paths.pop(0)]
    letters = "".join(
        option[0][1:] for option in listed.options if re.fullmatch(r"-[a-zA-Z]+", option[0]) and not option[1:]
    )
    counts = [word for option in listed.options if re.match(r"-[ABCm]", option[0]) for word in option]
    named = [inside(files, path) for path in paths or ["."]]
    folders = [name for name in named if (files.root / name).is_dir()]
    if missing := [name for name in named if name not in files.buffers and not (files.root / name).exists()]:
        raise PairError(f"{missing[0]} does not exist.")
    matching = [program, "-I", *(f"-{letter}" for letter in letters if letter in "EFiwxv"), *patterns]
    try:
        async with asyncio.timeout(SECONDS):
            under = [name for name in await _files_under(files, folders) if _is_included(name, listed)]
            found = await _narrowed(files, matching, under)
    except TimeoutError:
        raise PairError(f"it took more than {SECONDS} s.") from None
    showing = [*(["-H"] if folders else []), *(f"-{letter}" for letter in letters if letter in "chHlno"), *counts]
    names = [name for name in named if name not in folders] + found
    return await _on_copies(files, [*matching, *showing], names, strict=not folders)


def _is_included(name: str, listed: Listed) -> bool:
    def globs(option: str) -> list[str]:
        return [given[0].partition("=")[2] for given in listed.options if given[0].startswith(f"--{option}=")]

    *folders, file = name.split("/")
    return (
        any(fnmatch(file, pattern) for pattern in globs("include") or ["*"])
        and not any(fnmatch(file, pattern) for pattern in globs("exclude"))
        and not any(fnmatch(folder, pattern) for folder in folders for pattern in globs("exclude-dir"))
    )


async def _narrowed(files: Files, matching: list[str], names: list[str]) -> list[str]:
    """Those of `names` that may match, found first because masking every file of a large project is too slow."""
    found: list[str] = []
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        finished = await answer_of([*matching, "-l", "-s", "--null", "--", *batch], files.root)
        if finished.code > 1 and finished.stderr:
            raise PairError("the pattern is not valid.")
        hits = set(os.fsdecode(finished.stdout).split("\0"))
        found += [name for name in batch if name in hits or name in files.buffers]
        if len(found) > _COPIED_FILES:
            break
    return found


async def _files_under(files: Files, folders: list[str]) -> list[str]:
    """The open files, without links. What git ignores is passed over, unless a folder holds nothing else."""
    git, names = await Git.of(files), []
    for folder in folders:
        known = await git.ask("ls-files", "-z", "-co", "--exclude-standard", "--", f":(literal){folder}")
        names += known.split("\0")[:_SEARCHED_FILES] if known else await asyncio.to_thread(_walked, files, folder)
    unsaved = [name for name in files.buffers if any(Path(name).is_relative_to(folder) for folder in folders)]
    return await asyncio.to_thread(_open_ones, files, names, unsaved)


def _walked(files: Files, folder: str) -> list[str]:
    names: list[str] = []
    for parent, children, leaves in os.walk(files.root / folder):
        here = Path(parent).relative_to(files.root)
        children[:] = [child for child in children if not is_closed(files, (here / child).as_posix())]
        names += [(here / leaf).as_posix() for leaf in leaves]
        if len(names) > _SEARCHED_FILES:
            break
    return names


def _open_ones(files: Files, names: list[str], unsaved: list[str]) -> list[str]:
    root = files.root.resolve()
    real = {folder for folder in {(root / name).parent for name in names} if os.path.realpath(folder) == str(folder)}
    regular = (
        name for name in names if (path := root / name).parent in real and path.is_file() and not path.is_symlink()
    )
    return sorted(name for name in {*regular, *unsaved} if not is_closed(files, name))
