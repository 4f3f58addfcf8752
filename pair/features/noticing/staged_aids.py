"""Finding the debugging aids that a session has staged or committed, and the change that takes one out."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from pair.errors import PairError
from pair.features.changes.comparing import Pair
from pair.features.changes.loose_ends import described, locate, new_in
from pair.features.changes.versions import MOST_FILES, in_git, versions_in
from pair.git import objects
from pair.git.history import commits_since
from pair.models.changes import Code, FoundEnd
from pair.place import Place
from pair.syntax.reading import digest
from pair.syntax.removing import without_aid
from pair.workspace.change import Change
from pair.workspace.files import Files, shown

_AIDS = ("debug_print", "breakpoint", "focused_test")
_MOST = 10
_COMMITS = 5


@dataclass(frozen=True)
class Leftover:
    # With its line as the user has the file now.
    end: FoundEnd
    # Empty while it is only staged.
    commit: str
    # Of its line.
    digest: str
    is_removable: bool


async def leftovers_in(files: Files, start: Code, mark: str | None, since: datetime) -> list[Leftover]:
    """Those that are staged or came with the latest own commits, are new since `start`, and are still in the file."""
    # In this order, what is committed meanwhile is in one of the two.
    staged = await asyncio.to_thread(objects.staged_edits, files.root)
    made = await commits_since(files.root, mark, since, None)
    return await asyncio.to_thread(_leftovers, files, start, staged, [commit.hash for commit in made.commits])


def _leftovers(files: Files, start: Code, staged: list[objects.Edit], commits: list[str]) -> list[Leftover]:
    # In the middle of a merge, what is staged is mostly the other side's.
    if objects.operation_under_way(files.root):
        return []
    edits = [*staged, *objects.edits_of(files.root, commits[:_COMMITS])][:MOST_FILES]
    blobs = in_git(files, [""], {(edit.path, blob) for edit in edits for blob in (edit.old_blob, edit.new_blob)})
    found: dict[tuple[str, str], tuple[FoundEnd, str]] = {}
    for edit in edits:
        pair = Pair(edit.path, blobs[edit.path, edit.old_blob], blobs[edit.path, edit.new_blob])
        if ends := [end for end in new_in(pair) if end.kind in _AIDS]:
            [at_start] = versions_in(files, start, [edit.renamed_from or edit.path]).values()
            own = {end.key for end in new_in(pair._replace(old=at_start))}
            for end in described(pair, [end for end in ends if end.key in own]):
                found.setdefault((end.file, end.key), (end, edit.commit))
    leftovers = []
    for (file, key), line in locate(files, list(found)[:_MOST]).items():
        if line and (lines := files.unmasked(file)):
            end, commit = found[file, key]
            moved, is_removable = end.model_copy(update={"line": line}), without_aid(file, lines, line) is not None
            leftovers.append(Leftover(moved, commit, digest(lines[line - 1].strip()), is_removable))
    return leftovers


def removal_of(files: Files, place: Place, line_digest: str) -> Change:
    """The change to the one line that still has that digest or, among several, to that at `place`. It blocks."""
    lines = files.unmasked(place.file) or []
    alike = [number for number, line in enumerate(lines, 1) if digest(line.strip()) == line_digest]
    line = alike[0] if len(alike) == 1 else place.line
    after = without_aid(place.file, lines, line) if line in alike else None
    if after is None:
        raise PairError(f"{place} is no longer as I saw it, so I have left it alone.")
    return Change.between(place.file, shown(lines), shown(after))
