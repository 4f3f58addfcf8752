"""A project's files as the user sees them: the editor's buffer first, then the disk. Private files read as absent."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pair import limits
from pair.place import Place
from pair.privacy.masking import mask
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.private import is_private, read_text

CODE_CHARS = 300
_ALIKE = 0.8
_ALIKE_WITHIN_LINES = 200


def line_end(text: str) -> str:
    """The line end of `text`, as Neovim decides it: where they are mixed, a carriage return is part of its line."""
    return "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"


def split(text: str) -> list[str]:
    end = line_end(text)
    return text.removeprefix("\ufeff").removesuffix(end).split(end)


def shown(lines: list[str]) -> list[str]:
    """`lines` as a model reads them: masked and clipped. They are masked whole, since a key block spans lines."""
    text = mask("\n".join(line.replace("\n", " ") for line in lines))
    return [plain(line)[:CODE_CHARS] for line in text.split("\n")] if lines else []


@dataclass(frozen=True)
class Files:
    root: Path
    private_in_config: tuple[str, ...]
    buffers: dict[str, list[str]]

    @cached_property
    def private(self) -> tuple[str, ...]:
        return patterns_in(self.root, self.private_in_config)

    def lines(self, file: str) -> list[str] | None:
        """The file's lines, masked."""
        unmasked = self.unmasked(file)
        return None if unmasked is None else shown(unmasked)

    def unmasked(self, file: str) -> list[str] | None:
        """The lines as an editor holds them. They are for changing the file, and never to be stored or sent."""
        if is_private(file, self.private):
            return None
        if file in self.buffers:
            return self.buffers[file]
        text = read_text(self.root, file, self.private, limits.BUFFER_BYTES)
        return None if text is None else split(text)

    def codes(self, places: list[Place]) -> dict[str, str]:
        """The code at each place that has some, by `file:line`."""
        texts = {file: self.lines(file) or [] for file in {place.file for place in places}}
        return {
            str(place): texts[place.file][place.line - 1].strip()
            for place in places
            if 0 < place.line <= len(texts[place.file])
        }

    def find(self, place: Place, code: str) -> Place | None:
        """Where `code`, once at `place`, is now. None when the file is gone."""
        if place.file not in self.buffers and not (self.root / place.file).is_file():
            return None
        lines = [line.strip() for line in self.lines(place.file) or []]
        if not lines:
            return place
        nearest_first = sorted(range(len(lines)), key=lambda index: abs(index + 1 - place.line))
        near = [lines[index] for index in nearest_first[:_ALIKE_WITHIN_LINES]]
        wanted = [code] if code in lines else difflib.get_close_matches(code, near, n=1, cutoff=_ALIKE)
        found = (index + 1 for index in nearest_first if code and lines[index] in wanted)
        return Place(place.file, next(found, min(place.line, len(lines))))
