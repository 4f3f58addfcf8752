"""Finding the marks of generated lines again, in files that were changed, deleted or renamed outside the editor."""

import os
from pathlib import Path

from pair.events import InProject
from pair.workspace.files import Files
from pair.workspace.marks import Mark, after_reload, share_in


class MarksReread(InProject):
    # By file: the marks that the job was given, and what they are now.
    found: dict[str, tuple[list[Mark], list[Mark]]]


class FileRenamed(InProject):
    file: str
    former: str


def reread_marks(project: int, files: Files, marked: dict[str, list[Mark]]) -> MarksReread:
    found = {}
    for file, before in marked.items():
        lines = files.unmasked(file) if os.path.lexists(files.root / file) else []
        if lines is not None and (after := after_reload(before, lines)) != before:
            found[file] = before, after
    return MarksReread(project, found)


def find_former_name(
    project: int, root: Path, file: str, lines: list[str], marked: dict[str, list[Mark]]
) -> FileRenamed | None:
    """A marked file that is gone counts as renamed to `file` if most of its marked lines are among `lines`."""
    missing = (other for other in marked if not os.path.lexists(root / other))
    share, former = max(((share_in(marked[other], lines), other) for other in missing), default=(0, ""))
    return FileRenamed(project, file, former) if share > 1 / 2 else None
