"""Reading what an agent's tool did to a file: which lines it wrote, and what changed by name. It blocks."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pair.agents.agent import may_write
from pair.features.changes.comparing import Pair, changes_in
from pair.features.changes.versions import ABSENT, UNKNOWN, current, masked_version, version_of
from pair.models.changes import Version
from pair.models.code_change import CodeChange
from pair.readers.command import steps_of
from pair.workspace.change import Change
from pair.workspace.files import Files, split
from pair.workspace.marks import Mark

_FILE_NAME = re.compile(r"[\w./@+-]{1,300}")
_OUTPUT = re.compile(r"\.(log|out|tmp|bak|diff|patch)$")
_MOST_NAMED = 50


@dataclass(frozen=True)
class FileEdit:
    file: str
    changes: list[CodeChange]
    # Masked, for a session that began too late to see it.
    before: Version
    digest: str
    # The file's text now, unmasked, or None if Pair does not read it, and the lines of it that the agent wrote.
    lines: list[str] | None = field(repr=False)
    written: list[Mark]
    # The lines of the text before that it took out.
    removed: list[Mark]


def files_named(command: str) -> list[str]:
    """The files that a shell command may write or remove, as `sed -i` and `cat > FILE` do, from where it starts."""
    steps = steps_of(command) if may_write(command) else []
    # What git brings into a file is nobody's new work.
    if any(step.program == "git" for step in steps):
        return []
    names = [word for word in _FILE_NAME.findall(command) if "." in word.strip(".") and not _OUTPUT.search(word)]
    named = (posixpath.join(step.folder, name) for name in names[:_MOST_NAMED] for step in steps[:_MOST_NAMED])
    return list(dict.fromkeys(named))[:_MOST_NAMED]


def read_edit(
    files: Files, file: str, original: str | None, replaced: Sequence[tuple[str, str]], seen: Version | None
) -> FileEdit | None:
    """The text before is the payload's `original`, or was `seen` before the call, or comes of undoing `replaced`."""
    after = current(files, file)
    if original is not None and after.text is not None:
        before = version_of(split(original)) if original else ABSENT
    elif seen and not seen.is_same_as(after):
        before = seen
    elif replaced and after.text is not None:
        before = _undone(after.text, replaced)
    else:
        before = seen or UNKNOWN
    if before.is_same_as(after):
        return None
    lines = split(after.text) if after.text is not None else None if after.exists else []
    written, removed = [], []
    if lines and (before.text is not None or not before.exists):
        old = split(before.text) if before.text else []
        hunks = Change(file, 1, old, lines).hunks()
        removed = [Mark.of(index + 1, old[index]) for run, _ in hunks for index in run]
        written = [Mark.of(index + 1, lines[index]) for _, run in hunks for index in run]
    changes = changes_in([Pair(file, before, after)])
    return FileEdit(file, changes, masked_version(before), after.digest, lines, written, removed)


def _undone(text: str, replaced: Sequence[tuple[str, str]]) -> Version:
    """Unknown when a new text is not there exactly once, since the user's own lines might be taken for it."""
    for old, new in reversed(replaced):
        if text.count(new) != 1:
            return UNKNOWN
        text = text.replace(new, old)
    return version_of(split(text)) if text.strip() else ABSENT
