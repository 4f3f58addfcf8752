"""From pairs of file versions to the changes between them, read by syntax and safe to store. Everything here blocks."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from pair import syntax
from pair.features.changes.versions import MOST_FILES, UNKNOWN, current, is_generated, versions_in
from pair.git import objects
from pair.models.changes import Code, Version
from pair.models.code_change import CodeChange
from pair.phrasing import clipped
from pair.privacy.cleaning import cleaned_line
from pair.privacy.masking import MASK, mask
from pair.privacy.plain import plain
from pair.processes.child import ChildFailedError, in_child
from pair.syntax.reading import is_docs
from pair.workspace.files import Files

_NAME_CHARS = 80
_VALUE_CHARS = 40
# About two seconds of parsing. The files past it are only named.
_PARSED_CHARS = 3_000_000


class Pair(NamedTuple):
    """A file before and after."""

    path: str
    old: Version
    new: Version
    old_path: str | None = None

    @property
    def differs(self) -> bool:
        return bool(self.old_path) or not self.old.is_same_as(self.new)

    def texts(self) -> syntax.FileVersions | None:
        """None when either version was not read. If one has been masked, both are, or a secret would seem changed."""
        if any(version.exists and version.text is None for version in (self.old, self.new)):
            return None
        is_masked = self.old.is_masked or self.new.is_masked
        old, new = (
            mask(version.text) if version.text and is_masked and not version.is_masked else version.text
            for version in (self.old, self.new)
        )
        return syntax.FileVersions(self.path, old, new, self.old_path)


def changes_in(pairs: Iterable[Pair]) -> list[CodeChange]:
    readable, only_named, room = {}, [], _PARSED_CHARS
    for pair in (pair for pair in pairs if pair.differs):
        texts = pair.texts()
        room -= len(texts.old or "") + len(texts.new or "") if texts else 0
        # Where masking has made them alike, a secret changed.
        if texts and room >= 0 and (texts.old != texts.new or pair.old_path):
            readable[pair.path] = texts
        else:
            only_named.append(pair)
    try:
        found = in_child(partial(syntax.compare, list(readable.values()))) if readable else []
    except ChildFailedError:
        found = []
        only_named += [Pair(path, UNKNOWN, UNKNOWN) for path in readable]

    @cache
    def masked(path: str) -> str:
        return mask(f"{readable[path].old or ''}\n{readable[path].new or ''}")

    def shown(change: syntax.Change, value: str | None) -> str | None:
        """Whether a value is a secret may depend on the lines around it."""
        is_safe = value and len(value) <= _VALUE_CHARS and MASK not in value and change.subject
        return (
            plain(value) if value and is_safe and _survives(value, readable[change.path], masked(change.path)) else None
        )

    changes = []
    for change in found:
        value, old_value = shown(change, change.value), shown(change, change.old_value)
        changes.append(
            CodeChange(
                action=change.action,
                file=safe_name(change.path, None),
                line=max(change.line, 1),
                kind=change.subject and change.subject.kind,
                name=safe_name(change.subject.label) if change.subject else "",
                value=value,
                old_value=old_value if value else None,
                old_name=safe_name(change.old_subject.label) if change.old_subject else "",
                old_file=safe_name(change.old_path or "", None),
                size=change.size,
                is_code=change.action not in ("comments", "layout") and not is_docs(change.path),
            )
        )
    return changes + [_named(pair) for pair in only_named]


def _survives(value: str, texts: syntax.FileVersions, masked: str) -> bool:
    return masked.count(value) == f"{texts.old or ''}\n{texts.new or ''}".count(value) > 0


def _named(pair: Pair) -> CodeChange:
    action: syntax.Action = "added" if not pair.old.exists else "removed" if not pair.new.exists else "changed"
    # Running the tests writes files of its own, such as caches and reports.
    is_code = not is_docs(pair.path) and action == "changed" and not is_generated(pair.path)
    return CodeChange(action=action, file=safe_name(pair.path, None), is_code=is_code)


def safe_name(name: str, most_chars: int | None = _NAME_CHARS) -> str:
    """A name from the code, masked and on one line, or with no `most_chars` a path, which must stay whole."""
    name = name.encode(errors="replace").decode()
    return clipped(cleaned_line(name), most_chars) if most_chars else plain(name)


def between(files: Files, old: Code, new: Code) -> list[CodeChange]:
    """All that differs between two states of the code, whoever changed it."""
    paths = [*new.dirty, *old.dirty]
    for folder in old.heads.keys() & new.heads:
        for edit in objects.edits_between(files.root / folder, old.heads[folder], new.heads[folder]):
            paths += [folder + path for path in (edit.path, edit.renamed_from) if path]

    def is_untouched(path: str) -> bool:
        """A file that is never read, and has been committed since, can only be compared with the disk."""
        return path in old.dirty and old.dirty[path].is_same_as(new.dirty.get(path) or current(files, path, read=False))

    unsure = [path for path in dict.fromkeys(paths) if not is_untouched(path)]
    before, after = (versions_in(files, code, unsure[:MOST_FILES]) for code in (old, new))
    return changes_in(Pair(path, before.get(path, UNKNOWN), after.get(path, UNKNOWN)) for path in unsure)
