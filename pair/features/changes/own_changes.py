"""Telling a session's own changes from what was there already, and from what git brought or took. It blocks.

A file's net change is from the version that the session found to the one there is now. That is all the session's own
when its commits lead without a gap from the first HEAD to the present one. Otherwise a pull, a rebase, a switch or a
stash had a hand in it, and only those parts count that an own commit or an uncommitted edit has changed too.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pair.features.changes.comparing import Pair, changes_in
from pair.features.changes.moved_files import moves_among
from pair.features.changes.versions import (
    ABSENT,
    MOST_FILES,
    UNKNOWN,
    blob_name,
    current,
    in_git,
    is_generated,
    versions_in,
)
from pair.git import objects
from pair.git.objects import Edit
from pair.models.changes import Code, Version
from pair.models.code_change import CodeChange
from pair.workspace.files import Files


@dataclass
class OwnChanges:
    changes: list[CodeChange] = field(default_factory=list)
    # By file: its net change, and where that is not all the session's own, the parts that are.
    net: dict[str, Pair] = field(default_factory=dict)
    parts: dict[str, list[Pair]] = field(default_factory=dict)


def own_changes(
    files: Files,
    start: Code,
    now: Code,
    commits: Mapping[str, Sequence[str]],
    edited: Collection[str],
    dirty: Collection[str],
    *,
    is_checked_out: bool = True,
) -> OwnChanges:
    """`commits` are the session's by folder, newest first. `dirty` are the files whose uncommitted edits count.

    Where `now` is a branch that is not checked out, the disk is not read.
    """
    edits = _committed(files, now, commits)
    renamed = {path: edit.renamed_from for path, its in edits.items() for edit in its[:1] if edit.renamed_from}
    # A move that the session found, and has only committed, is not its own.
    renamed = {new: old for new, old in renamed.items() if new not in start.dirty or start.dirty.get(old) != ABSENT}
    stash_moved = start.stashes != now.stashes
    # A file that is clean now and was not may have had its edits taken back by hand.
    candidates = dict.fromkeys([*dirty, *edits, *(path for path in start.dirty if path in edited and not stash_moved)])
    paths = [
        path
        for path in sorted(candidates, key=lambda path: (path not in edited, is_generated(path)))
        if not (path in start.dirty and path in now.dirty and start.dirty[path].is_same_as(now.dirty[path]))
    ]
    read = paths[:MOST_FILES]
    found = versions_in(files, start, [renamed.get(path, path) for path in read])
    stashed = _stashed(files, start, read)
    names = {path: (blob_name(start, renamed.get(path, path)), blob_name(now, path)) for path in read}
    blobs = {(path, name) for path in read for name in names[path]}
    blobs |= {(path, blob) for path in read for run in _runs(edits.get(path, [])) for blob in run}
    git = in_git(files, now.heads, blobs)

    own, uncommitted = OwnChanges(), []
    for path in read:
        first_head, head = (git[path, name] for name in names[path])
        old = found[renamed.get(path, path)]
        new = current(files, path) if is_checked_out else now.dirty.get(path, head)
        new = head if path in now.dirty and path not in dirty else new
        runs = [(git[path, before], git[path, after]) for before, after in _runs(edits.get(path, []))]
        if path in dirty:
            uncommitted += [Pair(path, head, new)] if runs else []
            joins = runs and runs[-1][1].is_same_as(head)
            runs = [*runs[:-1], (runs[-1][0], new)] if joins else [*runs, (head, new)]
        popped = next((version for version in stashed[path] if _holds_more(new, version, old)), None)
        own.net[path] = Pair(path, popped or old, new, renamed.get(path))
        is_unbroken = len(runs) <= 1 and (runs[0][0] if runs else head).is_same_as(first_head)
        is_current = path in dirty or not runs or runs[-1][1].is_same_as(head)
        if not (is_unbroken and is_current) or (stash_moved and path in start.dirty):
            own.parts[path] = [Pair(path, before, after, renamed.get(path)) for before, after in runs]

    for move in moves_among([pair for path, pair in own.net.items() if path not in own.parts]):
        own.net = {path: pair for path, pair in own.net.items() if path != move.old_path} | {move.path: move}

    net = changes_in([*own.net.values(), *(Pair(path, UNKNOWN, UNKNOWN) for path in paths[MOST_FILES:])])
    pending = {_key(change) for change in changes_in(uncommitted)}
    in_parts = {_key(change): change for change in _changes_in_parts(own.parts)}
    for change in net:
        if change.file in own.parts:
            if not (part := in_parts.get(_key(change))):
                continue
            # Someone else may have added it, or changed the same value.
            values = (
                (change.value, change.old_value) if part.old_value in (None, change.old_value) else (change.value, None)
            )
            action = "changed" if (change.action, part.action) == ("added", "changed") else change.action
            change = change.model_copy(update={"action": action, "value": values[0], "old_value": values[1]})
        in_commits = () if _key(change) in pending else tuple(edit.commit for edit in edits.get(change.file, []))
        own.changes.append(change.model_copy(update={"commits": in_commits}))
    return own


def _key(change: CodeChange) -> tuple[str, str]:
    return change.file, change.name


def _changes_in_parts(parts: Mapping[str, Sequence[Pair]]) -> list[CodeChange]:
    """Each file's first part is compared in one call, then each second part, and so on."""
    rounds = range(max(map(len, parts.values()), default=0))
    return [change for at in rounds for change in changes_in(its[at] for its in parts.values() if at < len(its))]


def _committed(files: Files, now: Code, commits: Mapping[str, Sequence[str]]) -> dict[str, list[Edit]]:
    """By each file's present name, oldest first: the edits of those commits that the checkout is built on."""
    edits: dict[str, list[Edit]] = {}
    for folder, hashes in commits.items():
        here = objects.reachable(files.root / folder, hashes, now.heads[folder])
        for edit in objects.edits_of(files.root / folder, here[::-1]):
            source = folder + (edit.renamed_from or edit.path)
            edits[folder + edit.path] = its = [*edits.pop(source, []), edit]
            if edit.renamed_from and its[0].old_blob:
                first_name = its[0].renamed_from if its[1:] and its[0].renamed_from else source
                its[0] = its[0]._replace(renamed_from=first_name)
    return edits


def _runs(edits: Sequence[Edit]) -> list[tuple[str, str]]:
    """The first and the last blob of each series of edits in which one starts where the one before ended."""
    runs: list[tuple[str, str]] = []
    for edit in edits:
        first = runs.pop()[0] if runs and runs[-1][1] == edit.old_blob else edit.old_blob
        runs.append((first, edit.new_blob))
    return runs


def _stashed(files: Files, start: Code, paths: Collection[str]) -> dict[str, list[Version]]:
    """The versions of `paths` in the stashes that the session found. A stash's third parent has its untracked files."""
    commits = [name for stash in start.stashes for name in (stash, f"{stash}^3")]
    edits = [edit for edit in objects.edits_of(files.root, commits, with_merges=True) if edit.path in paths]
    versions = defaultdict(list)
    for (path, _), version in in_git(files, [""], {(edit.path, edit.new_blob) for edit in edits}).items():
        versions[path].append(version)
    return versions


def _holds_more(new: Version, stashed: Version, old: Version) -> bool:
    """Whether `new` is nearer to a stashed version than to the one that the session found, as after `stash pop`."""
    if stashed == ABSENT or new.text is None:
        return False
    now, in_stash, found = (set((version.text or "").splitlines()) for version in (new, stashed, old))
    return len(now ^ in_stash) < len(now ^ found)
