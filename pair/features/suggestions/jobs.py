"""Checking a change against the files as they are now, and then readying it for the editor or writing it."""

import asyncio
import os
from dataclasses import replace
from typing import NamedTuple

from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import Event, InProject
from pair.features.suggestions.events import AboutSuggestion, ChangeRefused
from pair.tools.paths import inside
from pair.workspace import writing
from pair.workspace.change import Change
from pair.workspace.files import Files, shown
from pair.workspace.marks import lines_not_in


class _ChangedError(PairError):
    """The lines are no longer what the model read."""


class ChangeReady(AboutSuggestion):
    """`change` is unmasked: it goes to the editor and nowhere else."""

    change: Change


class FileKept(AboutSuggestion):
    lines: list[str]
    folders_made: int
    # The lines that the user wrote or changed in its scratch buffer.
    typed: frozenset[int]


class ChangeFailed(AboutSuggestion):
    reason: str


class _Take(Job):
    lane = "change"

    project: int
    suggestion: int
    files: Files
    change: Change

    async def run(self, world: World) -> Event:
        try:
            return await asyncio.to_thread(self._take)
        except _ChangedError:
            return ChangeRefused(self.project, self.suggestion, "changed")

    def failed(self, reason: str) -> ChangeFailed:
        return ChangeFailed(self.project, self.suggestion, reason)

    def _take(self) -> Event:
        raise NotImplementedError


class ReadyChange(_Take):
    def _take(self) -> ChangeReady:
        return ChangeReady(self.project, self.suggestion, _for_editor(self.files, self.change))


class KeepFile(_Take):
    # What the user made of the proposed file, if they wrote it from its scratch buffer.
    lines: list[str] | None

    def _take(self) -> FileKept:
        proposed, lines = set(self.change.new), self.lines or self.change.new
        folders_made = _write(self.files, replace(self.change, new=lines))
        # A line that the user typed may hold a secret.
        stored = [line if line in proposed else masked for line, masked in zip(lines, shown(lines), strict=True)]
        return FileKept(self.project, self.suggestion, stored, folders_made, lines_not_in(self.change.new, lines))


class Piece(NamedTuple):
    suggestion: int
    change: Change
    is_whole_file: bool
    folders_made: int


class PiecesUndone(InProject):
    """By suggestion: the files put back, and the unmasked changes for the editor. `left` says what stays, and why."""

    task: int
    on_disk: dict[int, str]
    in_editor: dict[int, Change]
    left: list[str]


class UndoPieces(Job):
    lane = "change"

    project: int
    task: int
    files: Files
    # The last taken comes first.
    pieces: list[Piece]

    async def run(self, world: World) -> PiecesUndone:
        return await asyncio.to_thread(self._undo)

    def failed(self, reason: str) -> PiecesUndone:
        return PiecesUndone(self.project, self.task, {}, {}, [reason])

    def _undo(self) -> PiecesUndone:
        result = PiecesUndone(self.project, self.task, {}, {}, [])
        for piece in self.pieces:
            back = piece.change.reversed()
            try:
                if piece.is_whole_file and not os.path.lexists(self.files.root / back.file):
                    result.left.append(f"{back.file} has been moved or deleted since, so Pair removed nothing.")
                elif piece.is_whole_file:
                    _write(self.files, replace(back, first=1), piece.folders_made)
                    result.on_disk[piece.suggestion] = back.file
                else:
                    result.in_editor[piece.suggestion] = _for_editor(self.files, back)
            except _ChangedError:
                result.left.append(f"{back.file} has changed since, so it stays as it is.")
            except PairError as error:
                result.left.append(str(error))
        return result


def _lines_now(files: Files, file: str) -> list[str] | None:
    """None when there is no such file."""
    if inside(files, file) != file:
        raise _ChangedError
    lines = files.unmasked(file)
    if lines is None and os.path.lexists(files.root / file):
        raise _ChangedError
    return lines


def _for_editor(files: Files, change: Change) -> Change:
    # An editor shows a file that is not there as one empty line.
    lines = _lines_now(files, change.file) or [""]
    located = replace(change, old=change.old or [""]).located_in(lines)
    if located is None or (not change.old and lines != [""]):
        raise _ChangedError
    return located.restored(lines)


def _write(files: Files, change: Change, folders_made: int = 0) -> int:
    """Make a change to a whole file, on disk. Returns how many folders it made."""
    lines, path = _lines_now(replace(files, buffers={}), change.file) or [], files.root / change.file
    if files.buffers.get(change.file, lines) not in (lines, lines or [""]):
        raise PairError(f"Neovim's {change.file} has unsaved changes or is out of date. Save or reload it first.")
    if lines == change.new:
        # It was written before, by a daemon that died before it could say so.
        return 0
    if len(lines) != len(change.old) or not change.stands_in(lines):
        raise _ChangedError
    new = change.restored(lines, on_disk=True).new
    if not lines:
        return writing.create(path, new)
    if new:
        writing.overwrite(path, new)
    else:
        writing.remove(path, folders_made)
    return 0
