"""A change to one of the user's files, as data that can be shown before it is made."""

import difflib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from pair.atomic import replace_file
from pair.errors import PairError
from pair.privacy.masking import mask


def read(file: Path) -> str | None:
    """A file's text with its line endings and stray bytes, so that writing it back changes nothing. None if missing."""
    try:
        return file.read_bytes().decode(_encoding(file), "surrogateescape")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PairError(f"Cannot read {file}: {error.strerror}.") from error


def newline(text: str) -> str:
    """The line ending that `text` uses."""
    found = re.search(r"\r\n|\n", text)
    return found[0] if found else "\n"


def missing(path: Path) -> list[Path]:
    """What writing `path` would create: itself and the folders above it, as far as they do not exist."""
    return [each for each in (path, *path.parents) if not os.path.lexists(each)]


@dataclass(frozen=True)
class TextChange:
    """None stands for a file that does not exist."""

    path: Path
    old: str | None
    new: str | None

    def diff(self) -> list[str]:
        """Masked, since an agent's settings hold its keys."""
        names = [os.devnull if text is None else str(self.path) for text in (self.old, self.new)]
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        return [mask(line) for line in difflib.unified_diff(old, new, names[0], names[1], n=2, lineterm="")]

    def make(self) -> None:
        if read(self.path) != self.old:
            raise PairError(f"{self.path} changed while Pair was asking, so it was left alone.")
        if self.new is None:
            self.path.unlink()
            return
        # Through a symlink, as dotfile repositories use.
        file = self.path.resolve()
        data = self.new.encode(_encoding(file), "surrogateescape")
        if self.old is None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        elif not (os.access(file, os.W_OK) and file.stat().st_mode & 0o200):
            raise PairError(f"{self.path} is read-only. Make the change above by hand.")
        elif file.stat().st_nlink > 1 or file.stat().st_uid != os.getuid():
            # Replacing it would break the hard link, or change its owner.
            file.write_bytes(data)
        else:
            replace_file(file, [data])


@dataclass(frozen=True)
class LinkChange:
    """`old` and `new` are what the symlink points to, and None stands for no link."""

    path: Path
    old: Path | None
    new: Path | None

    def diff(self) -> list[str]:
        targets = (("-", self.old), ("+", self.new))
        return [f"{sign}link {self.path} -> {target}" for sign, target in targets if target]

    def make(self) -> None:
        if self.old:
            self.path.unlink()
        if self.new:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.symlink_to(self.new)


Change = TextChange | LinkChange


def _encoding(file: Path) -> str:
    raw = file.read_bytes() if file.is_file() else b""
    # Without UTF-16's mark, the answer names the byte order, which writing has to keep.
    return json.detect_encoding(raw.lstrip(b"\xff\xfe") or raw)
