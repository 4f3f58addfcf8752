"""The user's uncommitted changes as hunks, any of which a version may have or leave out."""

import asyncio
import io
import re
from collections.abc import Collection
from dataclasses import dataclass

from pair.features.investigations.trials import Trials, Version
from pair.limits import BUFFER_BYTES

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# Past this many, each changed file is one hunk.
_SPLIT_FILES = 100
_WHOLE = {"A": "new file", "D": "deletion"}


@dataclass(frozen=True)
class Hunk:
    """The lines `old` give way to `new`, both counted from 0. With neither, it is all that happened to the file."""

    file: str
    kind: str
    old: range | None = None
    new: range | None = None

    @property
    def line(self) -> int:
        return max(1, self.new.start + bool(self.new)) if self.new is not None else 1


@dataclass(frozen=True)
class Uncommitted:
    head: str
    hunks: list[Hunk]
    # The lines of each file that is split into hunks, at `head` and now.
    texts: dict[str, tuple[list[bytes], list[bytes]]]

    def version(self, kept: Collection[Hunk]) -> Version:
        written = {}
        for file in self.texts.keys() & {hunk.file for hunk in kept}:
            lines, now = list(self.texts[file][0]), self.texts[file][1]
            for hunk in reversed(self.hunks):
                if hunk.file == file and hunk in kept and hunk.old is not None and hunk.new is not None:
                    lines[hunk.old.start : hunk.old.stop] = now[hunk.new.start : hunk.new.stop]
            written[file] = b"".join(lines)
        return Version(self.head, tuple(hunk.file for hunk in kept if hunk.old is None), written)


async def uncommitted(trials: Trials, head: str) -> Uncommitted:
    """Split the changes into hunks: new files first and deletions last, so that any first few are likely to run."""
    fields = await trials.names("diff-tree", "-r", "--name-status", "--no-renames", head, trials.now)
    statuses = dict(zip(fields[1::2], fields[::2], strict=True))
    modified = [file for file, status in statuses.items() if status == "M"][:_SPLIT_FILES]
    before, after = await _read(trials, head, modified), await _read(trials, trials.now, modified)
    hunks, texts = [], {}
    for file in sorted(statuses, key=lambda file: {"A": 0, "D": 2}.get(statuses[file], 1)):
        is_text = file in before and file in after
        diff = await trials.git("diff-tree", "-p", "-U0", head, trials.now, "--", file) if is_text else ""
        if found := _HEADER.findall(diff):
            texts[file] = before[file], after[file]
            hunks += [Hunk(file, "change", _lines(*header[:2]), _lines(*header[2:])) for header in found]
        else:
            hunks.append(Hunk(file, _WHOLE.get(statuses[file], "change")))
    return Uncommitted(head, hunks, texts)


def _lines(first: str, count: str) -> range:
    """A diff names an empty run by the line before it."""
    start = int(first) - (count != "0")
    return range(start, start + int(count or 1))


async def _read(trials: Trials, commit: str, files: list[str]) -> dict[str, list[bytes]]:
    """The lines of `files` at `commit`, read from the disk so that git's filters and line ends are applied."""

    def read() -> dict[str, list[bytes]]:
        paths = {file: trials.tree.top / file for file in files}
        return {
            file: io.BytesIO(path.read_bytes()).readlines()
            for file, path in paths.items()
            if not path.is_symlink() and path.is_file() and path.stat().st_size <= BUFFER_BYTES
        }

    await trials.move_to(Version(commit))
    return await asyncio.to_thread(read)
