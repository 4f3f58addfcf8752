"""The project with the user's unsaved edits in it, also where another program has since written the file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pair.engine.turn import Turn
from pair.features.editor.actions import files_of
from pair.features.editor.handlers import texts_as_saved
from pair.models.work import touches_of
from pair.workspace.change import Change
from pair.workspace.files import Files


def files_on_disk(turn: Turn, project: int) -> Files:
    return with_unsaved_buffers(turn, project, [])


def with_unsaved_buffers(turn: Turn, project: int, sessions: list[int]) -> Files:
    """The project's files. Other buffers than those with unsaved edits may be older than the disk."""
    files, unsaved = files_of(turn, project), {touch.file for touch in touches_of(turn.db, sessions) if touch.unsaved}
    return replace(files, buffers={file: lines for file, lines in files.buffers.items() if file in unsaved})


def with_unsaved_edits(turn: Turn, project: int, sessions: list[int]) -> Files:
    """For comparing. A buffer alone would seem to have taken back what an agent or a formatter wrote to its file."""
    files = with_unsaved_buffers(turn, project, sessions)
    return _Merging(files.root, files.private_in_config, files.buffers, texts_as_saved(turn, project))


@dataclass(frozen=True)
class _Merging(Files):
    # The text that each buffer's edits began from.
    as_saved: Mapping[str, list[str]]

    def unmasked(self, file: str) -> list[str] | None:
        edited, base = super().unmasked(file), self.as_saved.get(file)
        if edited is None or base is None or file not in self.buffers:
            return edited
        on_disk = Files(self.root, self.private_in_config, {}).unmasked(file)
        return edited if on_disk is None or on_disk == base else _merged(base, edited, on_disk)


def _merged(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """`base` with the changes of both. Where both changed one place, ours stands."""
    own, other = (
        [(old.start, old.stop, lines[new.start : new.stop]) for old, new in Change("", 1, base, lines).hunks()]
        for lines in (ours, theirs)
    )
    apart = [one for one in other if not any(one[0] == at or (one[0] < end and at < one[1]) for at, end, _ in own)]
    merged = list(base)
    for start, end, lines in sorted([*own, *apart], reverse=True):
        merged[start:end] = lines
    return merged
