"""Writing a whole file: in a copy, or one that the user has reviewed. Nothing else writes into a project."""

import os
from contextlib import suppress
from pathlib import Path

from pair.atomic import replace_file
from pair.errors import PairError
from pair.workspace.files import line_end

_BOM = "\ufeff"


def create(file: Path, lines: list[str]) -> int:
    """Make a file that is not there. Returns how many folders that took."""
    missing = sum(not folder.exists() for folder in file.parents)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            try:
                stream.write(_joined(lines, "\n").encode())
                stream.flush()
            except OSError:
                file.unlink()
                raise
    except OSError as error:
        raise _failure(file, error) from error
    return missing


def overwrite(file: Path, lines: list[str]) -> None:
    """Replace a file's text in one step, keeping its mode, its line ends and its BOM."""
    try:
        before = file.read_bytes().decode()
        if not os.access(file, os.W_OK):
            raise PairError(f"{file.name} is read-only.")
        text = (_BOM if before.startswith(_BOM) else "") + _joined(lines, line_end(before))
        if before.removeprefix(_BOM) and not before.endswith("\n") and lines[-1]:
            text = text.removesuffix(line_end(before))
        replace_file(file, [text.encode()])
    except UnicodeDecodeError as error:
        raise PairError(f"{file.name} is not UTF-8, so Pair leaves it alone.") from error
    except OSError as error:
        raise _failure(file, error) from error


def remove(file: Path, folders_made: int) -> None:
    """Take back `create`. A folder that holds anything else stays."""
    try:
        file.unlink()
    except OSError as error:
        raise _failure(file, error) from error
    with suppress(OSError):
        for folder in file.parents[:folders_made]:
            folder.rmdir()


def _joined(lines: list[str], ending: str) -> str:
    return "" if lines == [""] else "".join(line + ending for line in lines)


def _failure(file: Path, error: OSError) -> PairError:
    return PairError(f"Cannot write {file.name}: {error.strerror}.")
