"""Changes to the code in words: `RETRIES in src/ws.py is now 5 (was 3)`, or `Added parse() and 4 more in src/`."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from pair.models.code_change import CodeChange, spelled
from pair.models.facts import Fact
from pair.models.note_body import Line
from pair.phrasing import listed
from pair.workspace.file_names import is_test_file

_NAMED = 3
_NAMES_CHARS = 80
_LINE_CHARS = 140
_VERBS = {
    "imports": "changed the imports of",
    "reordered": "reordered",
    "comments": "changed comments in",
    "layout": "reformatted",
}
_HAS_RUN = {True: (", which has run", ", which have run"), False: (", not run yet", ", not run yet"), None: ("", "")}


def change_lines(facts: Sequence[Fact], room: int) -> list[Line]:
    """Those of `facts`, which stand in order of weight, that fit in `room` lines."""
    rows = [[group] for group in _grouped(worth_telling(facts), room)]
    # The first lines are the weightiest, so the last ones take a second clause first.
    for at in reversed(range(room)):
        if len(rows) > room and not rows[at + 1][1:] and _go_together(rows[at][0], rows[at + 1][0]):
            rows[at : at + 2] = [rows[at] + rows[at + 1]]
    lines = []
    for row in rows[:room]:
        text = _joined(row)
        starts_with_name = row[0][0].author or (_has_value(_change(row[0][0])) and not row[0][1:])
        cites = tuple(fact.id for group in row for fact in group)
        lines.append(Line(text=text if starts_with_name else text[0].upper() + text[1:], cites=cites))
    return lines


def _joined(row: Sequence[Sequence[Fact]]) -> str:
    """One or two clauses. The second does not repeat the first one's file."""
    first, *rest = map(_clause, row)
    where = _where([_change(fact) for fact in row[0]])
    if where in first and where == _where([_change(fact) for fact in row[-1]]):
        rest = [clause.replace(where, " there", 1) for clause in rest]
    return ", and ".join([first, *rest])


def _go_together(one: Sequence[Fact], other: Sequence[Fact]) -> bool:
    """Code goes with code, and docs with docs, while the line stays short."""
    return _change(one[0]).is_code == _change(other[0]).is_code and len(_clause(one) + _clause(other)) <= _LINE_CHARS


def _change(fact: Fact) -> CodeChange:
    assert fact.change
    return fact.change


def worth_telling(facts: Sequence[Fact]) -> list[Fact]:
    """A file is not told beside its own definitions, nor are imports and comments beside real changes."""
    with_names = {_change(fact).file for fact in facts if _change(fact).name}
    told = [
        fact
        for fact in facts
        if _change(fact).name or _change(fact).file not in with_names or _change(fact).action in ("renamed", "moved")
    ]
    return [fact for fact in told if _change(fact).action not in ("imports", "comments")] or told


def _has_value(change: CodeChange) -> bool:
    return change.action == "changed" and change.value is not None


def _grouped(facts: Sequence[Fact], room: int) -> list[list[Fact]]:
    """One group for each clause. A new value and a new name each get their own while there is room."""
    groups: defaultdict[object, list[Fact]] = defaultdict(list)
    # Where not all fit, one line is left for the rest.
    singles_left = room if len(facts) <= room else max(1, room - 1)
    for fact in facts:
        change = _change(fact)
        is_test = change.kind == "test"
        if singles_left and (_has_value(change) or change.action in ("renamed", "moved")):
            groups[fact.id].append(fact)
            singles_left -= 1
        else:
            groups[
                fact.author,
                fact.is_unread,
                change.action,
                is_test,
                is_test and change.has_run,
                bool(change.name),
                change.is_code,
                is_test_file(change.file),
            ].append(fact)
    return list(groups.values())


def _clause(group: Sequence[Fact]) -> str:
    """The user's own changes have no subject, and an agent's have its name."""
    author, what = group[0].author, _what(group)
    if not author:
        return what
    if _has_value(change := _change(group[0])) and not group[1:]:
        was = f" (was {change.old_value})" if change.old_value else ""
        what = f"set {change.label} in {change.file} to {change.value}{was}"
    return f"{author} {what}{', which you have not read yet' if group[0].is_unread else ''}"


def _what(group: Sequence[Fact]) -> str:
    changes = [_change(fact) for fact in group]
    first, is_alone = changes[0], len(changes) == 1
    if is_alone and _has_value(first):
        was = f" (was {first.old_value})" if first.old_value else ""
        return f"{first.label} in {first.file} is now {first.value}{was}"
    if is_alone and first.action == "renamed" and first.name:
        return f"renamed {spelled(first.kind, first.old_name)} to {first.label} in {first.file}"
    if is_alone and first.action in ("renamed", "moved") and first.old_file not in ("", first.file):
        return (
            f"moved {first.label} from {first.old_file} to {first.file}"
            if first.name
            else f"moved {first.old_file} to {first.file}"
        )
    if is_alone and first.action == "added" and first.value:
        return f"added {first.label} = {first.value} in {first.file}"
    names = _listed(
        list(dict.fromkeys(change.label for change in changes)), sum(fact.unnamed for fact in group), bool(first.name)
    )
    verb = _VERBS.get(first.action, first.action)
    if first.kind == "test":
        ran = _HAS_RUN[first.has_run][not is_alone] if first.action == "added" else ""
        return f"{verb} the {'test' if is_alone else 'tests'} {names}{_where(changes)}{ran}"
    return f"{verb} {names}{_where(changes) if first.name else ''}"


def _listed(names: list[str], unnamed: int, are_definitions: bool) -> str:
    if len(names) + unnamed > _NAMED or (names[1:] and len("".join(names)) > _NAMES_CHARS):
        shown = names[:2] if len("".join(names[:2])) <= _NAMES_CHARS else names[:1]
        names = [*shown, f"{len(names) + unnamed - len(shown):,} more{'' if are_definitions else ' files'}"]
    return listed(names)


def _where(changes: Sequence[CodeChange]) -> str:
    """The file, the two files, or the folder that they share."""
    files = list(dict.fromkeys(change.file for change in changes))
    if len(files) <= 2:
        return f" in {' and '.join(files)}"
    folder = posixpath.commonpath(files)
    return f" in {folder}/" if folder else f" in {len(files)} files"
