"""Changes as a model is shown them: a masked diff for each file. A private file has none, since it is never read."""

import difflib
from collections.abc import Iterable

from pair.features.changes import versions
from pair.features.changes.comparing import Pair, between
from pair.git.history import StatusLine
from pair.models.changes import Code
from pair.privacy.masking import mask
from pair.workspace.files import Files

_FILES = 40
_DIFF_CHARS = 12_000


class LastDiffs(dict[int, tuple[int, dict[str, str]]]):
    """In memory only, for the debrief: by project, the last session that changed something, and its diffs by file."""


def diffs_of(pairs: Iterable[Pair]) -> dict[str, str]:
    """By file, for the first files that were read. Whole versions are masked, since a hunk can cut a key in two."""
    diffs: dict[str, str] = {}
    for pair in pairs:
        if len(diffs) < _FILES and pair.differs and pair.texts():
            old, new = (mask(version.text or "").splitlines() for version in (pair.old, pair.new))
            lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
            if hunks := "\n".join("…" if line.startswith("@@") else line for line in lines):
                diffs[pair.path] = f"{diffs.get(pair.path, '')}\n{hunks}".strip()[:_DIFF_CHARS]
    return diffs


def diffs_since(files: Files, start: Code, status: Iterable[StatusLine]) -> dict[str, str]:
    """All that differs from `start` now, whoever changed it."""
    now = versions.code_now(files, list(status))
    paths = list(dict.fromkeys(change.file for change in between(files, start, now)))[:_FILES]
    before, after = (versions.versions_in(files, code, paths) for code in (start, now))
    return diffs_of(Pair(path, before[path], after[path]) for path in paths)
