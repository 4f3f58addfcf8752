"""Reading what a session changed on a branch that it has left, from its commits and from a stash made on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pair.features.changes import loose_ends
from pair.features.changes.own_changes import own_changes
from pair.features.changes.versions import in_git
from pair.git import objects
from pair.models.changes import Code, FoundEnd
from pair.models.code_change import CodeChange
from pair.workspace.files import Files, shown, split


@dataclass(frozen=True)
class LeftWork:
    head: str
    # The session's commits that the branch has.
    commits: list[str]
    changes: list[CodeChange]
    made: list[FoundEnd]
    # The commit of the stash that holds the rest. Empty when there is none.
    stash: str
    # The masked lines of each changed file, as it was left.
    lines: dict[str, list[str]]
    # The same as the session found them.
    lines_before: dict[str, list[str]]


def read_left_work(files: Files, start: Code, branch: str, commits: Sequence[str]) -> LeftWork | None:
    """None when the branch is gone, as after a rename. It blocks."""
    if not (head := objects.tip_of(files.root, branch)):
        return None
    stash = objects.stashes_by_branch(files.root).get(branch)
    # A stash's third parent has its untracked files.
    parts = [stash, f"{stash}^3"] if stash and stash not in start.stashes else []
    blobs = {(edit.path, edit.new_blob) for edit in objects.edits_of(files.root, parts, with_merges=True)}
    dirty = {path: version for (path, _), version in in_git(files, [""], blobs).items()}
    left = Code(heads=start.heads | {"": head}, dirty=dirty, stashes=start.stashes)
    own = own_changes(files, start, left, {"": commits}, (), dirty, is_checked_out=False)
    changed = {change.file for change in own.changes}
    lines = {path: shown(split(pair.new.text)) for path, pair in own.net.items() if pair.new.text and path in changed}
    here = objects.reachable(files.root, commits, head)
    before = {path: shown(split(text)) for path in lines if (text := own.net[path].old.text)}
    return LeftWork(head, here, own.changes, loose_ends.made_in(own), parts[0] if parts else "", lines, before)
