"""Compares two versions of some files, and says by name what changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Literal

from pair.syntax.languages import language_of
from pair.syntax.outline import Definition, Name, Outline
from pair.syntax.reading import is_unreadable, read
from pair.syntax.unfinished import syntax_error_line

# The last four are said of a file, and only when there is nothing else to say of it.
Action = Literal["added", "changed", "removed", "renamed", "moved", "imports", "reordered", "comments", "layout"]

_MIN_TOKENS_TO_RENAME = 8  # Shorter definitions, such as `RETRIES = 3`, are alike by chance.
_MIN_SHARE_TO_MOVE = 0.8
_CHUNK_CHARS = 16_384


@dataclass(frozen=True)
class FileVersions:
    """A file before and after. A text is None where the file did not exist, and `old_path` is set by a rename."""

    path: str
    old: str | None
    new: str | None
    old_path: str | None = None


@dataclass(frozen=True)
class Change:
    """One thing that changed. With no `subject`, it is the file, or a part of it that has no name."""

    action: Action
    path: str
    line: int  # In the new text. For what was removed, about where it stood.
    size: int  # In lines.
    subject: Name | None = None
    value: str | None = None  # A constant's or a key's, as written, if it is short and on one line.
    old_value: str | None = None
    old_subject: Name | None = None  # Set for what was renamed or moved, as is the next.
    old_path: str | None = None


@dataclass(frozen=True, eq=False)
class _Finding:
    """A change, with what it takes to match an addition to a removal."""

    change: Change
    words: tuple[str, ...] = ()  # The definition's tokens, apart from its own name.


def compare(files: Iterable[FileVersions]) -> list[Change]:
    """What changed, by file and line. A file that was added, removed or renamed also gets a change of its own."""
    read.cache_clear()
    findings = [finding for file in files for finding in _compare_file(file)]
    changes = _without_members(_match_moves(findings))
    return sorted(changes, key=lambda change: (change.path, change.line))


def _compare_file(file: FileVersions) -> Iterator[_Finding]:
    old_text, new_text = file.old or "", file.new or ""
    language = language_of(file.path)
    is_plain = is_unreadable(old_text) or is_unreadable(new_text)
    if file.old is None or file.new is None:
        if file.old is not file.new:
            text = old_text or new_text
            size = text.count("\n") + (not text.endswith("\n"))
            yield _Finding(Change("added" if file.old is None else "removed", file.path, 1, size))
        if is_plain or language is None or language.is_data:
            return
    elif file.old_path not in (None, file.path):
        yield _Finding(Change("renamed", file.path, 1, 1, old_path=file.old_path))
    if old_text == new_text:
        return
    if is_plain:
        yield _Finding(_unread_change(file.path, old_text, new_text))
        return

    versions = _Versions(file.path, read(file.path, old_text), read(file.path, new_text))
    findings = list(versions.definition_changes())
    yield from findings
    if file.old is not None and file.new is not None:
        if unnamed := versions.edit(versions.old.root, versions.new.root, only_words=bool(findings)):
            yield _Finding(unnamed)
        elif not findings:
            yield _Finding(_text_change(versions.lesser_action(), file.path, versions.old.lines, versions.new.lines))


@dataclass(frozen=True)
class _Versions:
    """The two outlines of one file."""

    path: str
    old: Outline
    new: Outline

    @cached_property
    def has_errors(self) -> bool:
        """Python's grammar takes a wrongly indented line without complaint, and misreads what follows it."""
        language = language_of(self.path)
        return any(
            outline.error_line or (language and syntax_error_line(self.path, outline, language))
            for outline in (self.old, self.new)
        )

    def definition_changes(self) -> Iterator[_Finding]:
        # Overloads, prototypes and the branches of an `#if` share a name.
        namesakes: dict[tuple[str, ...], tuple[list[Definition], list[Definition]]] = defaultdict(lambda: ([], []))
        for side, outline in enumerate((self.old, self.new)):
            for definition in outline.definitions:
                namesakes[definition.name.parts][side].append(definition)
        for olds, news in namesakes.values():
            if olds and news:
                if change := self.namesake_change(olds, news):
                    yield _Finding(change)
            elif named := [each for each in olds or news if each.name.kind != "module"]:
                longest = max(named, key=lambda each: each.end - each.start)
                if self.was_overlooked(longest, is_new=bool(news)):
                    continue
                if news:
                    yield self.addition(longest)
                elif not self.is_under_another_key(longest):
                    yield self.removal(longest)

    def namesake_change(self, olds: list[Definition], news: list[Definition]) -> Change | None:
        """The change to the definitions of one name, which both versions have."""
        old_left = _unmatched(self.old, olds, self.new, news)
        new_left = _unmatched(self.new, news, self.old, olds)
        for old, new in zip_longest(old_left, new_left):
            if old and new and (change := self.edit(old, new)):
                if len(olds) == len(news) and old.value != new.value:
                    return replace(change, value=new.value, old_value=old.value)
                return change
            lone = None if old and new else old or new
            if lone and lone.name.kind != "module" and not self.was_overlooked(lone, is_new=bool(new)):
                return Change("changed", self.path, (new or news[0]).line, _length(lone), lone.name)
        return None

    def edit(self, old: Definition, new: Definition, only_words: bool = False) -> Change | None:
        """The change to a definition's own tokens. With `only_words`, a new shape of the tree is not enough."""
        before, after = _own_tokens(self.old, old), _own_tokens(self.new, new)
        if before == after or self.old.text_of(old) == self.new.text_of(new):
            return None
        if self.has_errors and new is not self.new.root and not self.is_surely_edited(old, new):
            return None
        if only_words and _words(before) == _words(after):
            return None
        if new.name.kind == "section" and self.only_boundary_moved(before, after):
            return None
        subject = None if new is self.new.root else new.name
        positions = new.own_positions()
        position = min(_first_difference(before, after), len(after) - 1)
        line = self.new.token_lines[positions[position]] if positions else 1
        size = _lines_changed(_own_lines(self.old, old), _own_lines(self.new, new))
        return Change("changed", self.path, line, size, subject)

    def is_surely_edited(self, old: Definition, new: Definition) -> bool:
        """Whether the text bears out an edit. After an error, a parser may give a definition its neighbor's lines."""
        old_text, new_text = "\n".join(self.old.text_of(old)), "\n".join(self.new.text_of(new))
        is_intact = old_text.encode(errors="replace") + b"\n" in self.new.source
        was_there = new_text.encode(errors="replace") + b"\n" in self.old.source
        return new.name.kind != "module" and not is_intact and not was_there

    def only_boundary_moved(self, before: list[str], after: list[str]) -> bool:
        """Whether a section just lost its end to a new heading, or gained the text of a heading that is gone."""
        shorter, longer = sorted((before, after), key=len)
        other = self.new if shorter is after else self.old
        rest = longer[len(shorter) :]
        if longer[: len(shorter)] != shorter:
            return False
        following = (each for first, each in pairwise(other.definitions) if _own_tokens(other, first) == shorter)
        return any(_own_tokens(other, each)[-len(rest) :] == rest for each in following)

    def was_overlooked(self, definition: Definition, is_new: bool) -> bool:
        """Whether a definition is in the other version too, where an error kept the parser from seeing it."""
        own, other = (self.new, self.old) if is_new else (self.old, self.new)
        if not self.has_errors:
            return False
        up_to_name = "".join(own.lines[definition.line - 1].partition(definition.name.name)[:2]).strip()
        opening = up_to_name.encode(errors="replace")
        return _count_whole(opening, other.source) >= _count_whole(opening, own.source)

    def is_under_another_key(self, old: Definition) -> bool:
        """Whether a key's lines are untouched, and only the key above them is new. That one is named instead."""
        if old.name.kind != "key":
            return False
        text = "\n".join(self.old.text_of(old)).encode(errors="replace") + b"\n"
        return self.new.source.count(text) >= self.old.source.count(text) > 0

    def addition(self, new: Definition) -> _Finding:
        change = Change("added", self.path, new.line, _length(new), new.name, value=new.value)
        return _Finding(change, _words_without_name(self.new, new))

    def removal(self, old: Definition) -> _Finding:
        line = min(old.first_line, len(self.new.lines))
        change = Change("removed", self.path, line, _length(old), old.name, old_value=old.value)
        return _Finding(change, _words_without_name(self.old, old))

    def lesser_action(self) -> Action:
        """What happened to a file in which no definition changed."""
        if self.old.tokens == self.new.tokens:
            return "layout" if _prose(self.old) == _prose(self.new) else "comments"
        if _without_imports(self.old) == _without_imports(self.new):
            return "imports"
        return "reordered" if Counter(self.old.tokens) == Counter(self.new.tokens) else "changed"


def _count_whole(words: bytes, source: bytes) -> int:
    """How often some words occur, other than as the start of a longer name."""
    return sum(not re.match(rb"\w", rest) for rest in source.split(words or b"\n")[1:])


def _own_tokens(outline: Outline, definition: Definition) -> list[str]:
    return [outline.tokens[position] for position in definition.own_positions()]


def _own_lines(outline: Outline, definition: Definition) -> list[str]:
    numbers = {outline.token_lines[position] for position in definition.own_positions()}
    return [outline.lines[number - 1] for number in numbers]


def _unmatched(own: Outline, ours: list[Definition], other: Outline, theirs: list[Definition]) -> list[Definition]:
    """Those of our definitions that have no twin among theirs."""
    twins = Counter(tuple(_own_tokens(other, definition)) for definition in theirs)
    left = []
    for definition in ours:
        tokens = tuple(_own_tokens(own, definition))
        twins[tokens] -= 1
        if twins[tokens] < 0:
            left.append(definition)
    return left


def _words(tokens: list[str]) -> list[str]:
    """The tokens that were written, without those that mark the shape of the tree."""
    return [token for token in tokens if not token.startswith("\0")]


def _words_without_name(outline: Outline, definition: Definition) -> tuple[str, ...]:
    name = definition.name.name
    words = _words(outline.tokens[definition.start : definition.end])
    name_words = name.split() if definition.name.kind == "section" else [name]
    return tuple(word for word in words if word not in name_words and word.partition('"')[2] != name)


def _without_imports(outline: Outline) -> list[str]:
    tokens = list(outline.tokens)
    for parent in (outline.root, *outline.definitions):
        for child in parent.children:
            if child.name.kind == "imports":
                tokens[child.start : child.end] = [""] * (child.end - child.start)
    return list(filter(None, tokens))


def _prose(outline: Outline) -> list[bytes]:
    spans = sorted(outline.comments + outline.docstrings)
    return [word for start, end in spans for word in re.findall(rb"[^\s#/*'\"]+", outline.source[start:end])]


def _length(definition: Definition) -> int:
    return definition.last_line - definition.first_line + 1


def _first_difference(old: Sequence[str], new: Sequence[str]) -> int:
    return next((index for index, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), 0)


def _lines_changed(old: list[str], new: list[str]) -> int:
    return max(1, len(set(new).difference(old)), len(set(old).difference(new)), abs(len(new) - len(old)))


def _text_change(action: Action, path: str, old: list[str], new: list[str]) -> Change:
    """A change to a file as a whole, measured between its first and last differing lines."""
    start = _first_difference(old, new)
    same_at_end = _first_difference(old[start:][::-1], new[start:][::-1])
    size = _lines_changed(old[start : len(old) - same_at_end], new[start : len(new) - same_at_end])
    return Change(action, path, min(start + 1, len(new)), size)


def _unread_change(path: str, old: str, new: str) -> Change:
    """A change found without splitting the texts into lines. Its size is only how many lines came or went."""
    start = 0
    while old[start : start + _CHUNK_CHARS] == new[start : start + _CHUNK_CHARS]:
        start += _CHUNK_CHARS
    start += _first_difference(old[start : start + _CHUNK_CHARS], new[start : start + _CHUNK_CHARS])
    return Change("changed", path, new.count("\n", 0, start) + 1, max(1, abs(new.count("\n") - old.count("\n"))))


def _match_moves(findings: list[_Finding]) -> list[Change]:
    """Join a removal and an addition that are one definition, under a new name or in a new place."""
    candidates: dict[tuple[object, ...], list[_Finding]] = defaultdict(list)
    for finding in findings:
        change, subject = finding.change, finding.change.subject
        if subject and change.action in ("added", "removed"):
            if subject.kind not in ("key", "section"):
                candidates["moved", subject.kind, subject.parts].append(finding)
                candidates["moved", subject.kind, subject.name].append(finding)
            if len(finding.words) >= _MIN_TOKENS_TO_RENAME:
                candidates["renamed", subject.kind, change.path, subject.within, finding.words].append(finding)

    changes = {finding: finding.change for finding in findings}
    matched: set[_Finding] = set()
    for (action, *_), group in candidates.items():
        if sorted(each.change.action for each in group) != ["added", "removed"] or matched.intersection(group):
            continue
        new, old = sorted(group, key=lambda each: each.change.action)
        shared = (Counter(old.words) & Counter(new.words)).total()
        if shared < _MIN_SHARE_TO_MOVE * max(len(old.words), len(new.words)):
            continue
        matched.update(group)
        del changes[old]
        changes[new] = replace(
            new.change,
            action="moved" if action == "moved" else "renamed",
            old_subject=old.change.subject,
            old_path=old.change.path,
            old_value=old.change.old_value,
        )
    return list(changes.values())


def _without_members(changes: list[Change]) -> list[Change]:
    """Let a class that came or went stand for its members. New tests, though, stand for the suite that holds them."""
    came: set[tuple[str | None, tuple[str, ...]]] = set()
    went: set[tuple[str | None, tuple[str, ...]]] = set()
    hold_new_tests: set[tuple[str | None, tuple[str, ...]]] = set()
    for change in changes:
        if change.subject and change.action != "changed":
            (went if change.action == "removed" else came).add((change.path, change.subject.parts))
            if change.old_subject:
                went.add((change.old_path, change.old_subject.parts))
            if change.action == "added" and change.subject.kind == "test":
                hold_new_tests.update(_around(change.path, change.subject))

    def is_implied(change: Change, subject: Name) -> bool:
        if change.action == "added" and (change.path, subject.parts) in hold_new_tests:
            return True
        if change.action == "changed" or (change.action == "added" and subject.kind == "test"):
            return False
        if change.action == "moved" and change.old_subject and not went & _around(change.old_path, change.old_subject):
            return False
        return bool((went if change.action == "removed" else came) & _around(change.path, subject))

    return [change for change in changes if not (change.subject and is_implied(change, change.subject))]


def _around(path: str | None, name: Name) -> set[tuple[str | None, tuple[str, ...]]]:
    """The full names of the definitions around one, each with its file."""
    return {(path, name.within[: count + 1]) for count in range(len(name.within))}
