"""Reading the versions of a project's files: on disk, in a buffer, in a commit, or as a snapshot kept them.

Everything here blocks. Private, generated and binary files are known to exist and to differ, and are never read.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256

from pair.git import objects
from pair.git.history import StatusLine
from pair.git.nested import repositories_in
from pair.models.changes import Code, Version
from pair.privacy.masking import mask
from pair.privacy.private import is_private
from pair.workspace.files import Files, split

ABSENT = Version(exists=False)
# A version that is known to have been different, and no more.
UNKNOWN = Version()

# Past these, a file is only named.
MOST_FILES = 200
_FILE_BYTES = 400_000
_SNAPSHOT_CHARS = 2_000_000
_MOST_DIRTY = 20_000

_GENERATED_NAME = re.compile(
    r"(^|/)(vendor|dist|__snapshots__)/|(^|/)(go\.sum|.*-lock\.(json|yaml))$"
    r"|\.(lock|lockb|snap|ambr|map|svg|ipynb|min\.js|min\.css|pb\.go|pb\.cc|pb\.h)$|_pb2(_grpc)?\.pyi?$"
)
# What tools leave in a project that does not ignore it.
_LITTER = re.compile(r"(^|/)(node_modules/|__pycache__/|\.venv/|\.DS_Store$|\.coverage$)|\.(pyc|sw[op])$|~$")
_GENERATED_HEADER = re.compile(r"@generated\b|\bDO NOT EDIT\b|(?i:\bauto-?generated (by|file|from)\b)")
_HEADER_CHARS = 400


def is_generated(path: str) -> bool:
    return bool(_GENERATED_NAME.search(path))


def _may_read(files: Files, path: str) -> bool:
    return not (is_generated(path) or is_private(path, files.private) or (files.root / path).is_symlink())


def version_of(lines: list[str] | None, stamp: str = "") -> Version:
    if lines is None:
        return Version(stamp=stamp)
    text = "\n".join(lines) + "\n"
    is_read = len(text) <= _FILE_BYTES and not _GENERATED_HEADER.search(text[:_HEADER_CHARS])
    digest = sha256(text.encode(errors="replace")).hexdigest()[:24]
    return Version(text=text if is_read else None, digest=digest, stamp=stamp)


def current(files: Files, path: str, *, read: bool = True) -> Version:
    """As the user has it now: in one of `files.buffers`, or else on disk."""
    stamp = ""
    if path not in files.buffers:
        try:
            found = os.lstat(files.root / path)
        except OSError:
            return ABSENT
        stamp = f"{found.st_size}:{found.st_mtime_ns}"
    return version_of(files.unmasked(path) if read and _may_read(files, path) else None, stamp)


def repository_holding(path: str, folders: Iterable[str]) -> str:
    return max((folder for folder in folders if path.startswith(folder)), key=len, default="")


def in_git(
    files: Files, folders: Collection[str], wanted: Collection[tuple[str, str]]
) -> dict[tuple[str, str], Version]:
    """The version for each path and the name of its blob, which is an id or `COMMIT:./FILE`."""
    by_folder = defaultdict(list)
    for path, name in wanted:
        by_folder[repository_holding(path, folders)].append((path, name))
    found = dict.fromkeys(wanted, ABSENT)
    for folder, pairs in by_folder.items():
        blobs = objects.find_blobs(files.root / folder, {name for _, name in pairs if name})
        there = [(path, name, blobs[name]) for path, name in pairs if name in blobs]
        readable = {(path, blob) for path, _, blob in there if blob.size <= _FILE_BYTES and _may_read(files, path)}
        contents = objects.read_blobs(files.root / folder, list({blob for _, blob in readable}))
        for path, name, blob in there:
            is_text = (path, blob) in readable and b"\0" not in contents[blob.id]
            found[path, name] = version_of(
                split(contents[blob.id].decode(errors="replace")) if is_text else None, blob.id
            )
    return found


def blob_name(code: Code, path: str) -> str:
    folder = repository_holding(path, code.heads)
    return f"{code.heads[folder]}:./{path.removeprefix(folder)}" if code.heads[folder] else ""


def versions_in(files: Files, code: Code, paths: Collection[str]) -> dict[str, Version]:
    """As `code` has them. A file that has since become private is no longer read."""
    committed = in_git(files, code.heads, {(path, blob_name(code, path)) for path in paths if path not in code.dirty})
    found = {path: version for (path, _), version in committed.items()}
    for path in code.dirty.keys() & paths:
        version = code.dirty[path]
        found[path] = version if _may_read(files, path) else version.model_copy(update={"text": None})
    return found


def code_now(files: Files, status: Sequence[StatusLine], first: Collection[str] = ()) -> Code:
    """The project as it is, unmasked. If there are too many files to read, those in `first` are read first."""
    heads, stashes = {}, dict[str, str]()
    for folder in ("", *(f"{name}/" for name in repositories_in(files.root))):
        heads[folder], its_stashes = objects.head_and_stashes(files.root / folder)
        stashes |= its_stashes
    paths, untracked_folders = dict.fromkeys(files.buffers), defaultdict(list)
    for line in status:
        if line.file[-1:] in ("/", ""):
            folder = repository_holding(line.file, heads)
            untracked_folders[folder].append(line.file.removeprefix(folder))
        elif f"{line.file}/" not in heads:
            paths |= dict.fromkeys(filter(None, (line.file, line.renamed_from)))
    for folder, names in untracked_folders.items():
        paths |= dict.fromkeys(folder + name for name in objects.untracked_in(files.root / folder, names))
    ordered = sorted(
        (path for path in paths if not _LITTER.search(path)), key=lambda path: (path not in first, is_generated(path))
    )[:_MOST_DIRTY]
    dirty = {path: current(files, path, read=rank < MOST_FILES) for rank, path in enumerate(ordered)}
    return Code(heads=heads, dirty=dirty, stashes=tuple(stashes))


def masked_version(version: Version) -> Version:
    return for_storing(Code(heads={}, dirty={"": version}), None).dirty[""]


def for_storing(code: Code, earlier: Code | None) -> Code:
    """`code` masked and bounded. A file that is as in `earlier` is not masked again."""
    dirty, room = {}, _SNAPSHOT_CHARS
    for path, version in code.dirty.items():
        known = earlier and earlier.dirty.get(path)
        room -= len(version.text or "")
        if version.text is None or room < 0:
            text = None
        else:
            text = known.text if known and known.text and known.digest == version.digest else mask(version.text)
        dirty[path.encode(errors="replace").decode()] = version.model_copy(
            update={"text": text, "is_masked": text is not None and text != version.text}
        )
    return code.model_copy(update={"dirty": dirty})
