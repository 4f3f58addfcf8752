"""Which of a session's changes matter most: by their kind and size, the goal, and where the user spent their time."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from pair.features.changes.versions import is_generated
from pair.models.code_change import CodeChange
from pair.models.work import Touch
from pair.search.terms import terms
from pair.workspace.file_names import is_test_file

_BY_KIND = {
    "function": 6,
    "class": 6,
    "constant": 5,
    "module": 4,
    "test": 3,
    "suite": 2,
    "key": 2,
    "section": 1,
    None: 0,
}
_MINOR = ("imports", "reordered", "comments", "layout")


def ranked(changes: Sequence[CodeChange], goal: str, touches: Iterable[Touch]) -> list[CodeChange]:
    """The weightiest first. Code comes before its tests, docs and generated files, and layout comes last."""
    goal_terms, edits = set(terms(goal)), _edits_at(changes, touches)

    @cache
    def shared_with_goal(name: str) -> set[str]:
        return goal_terms.intersection(terms(name))

    def weight(change: CodeChange) -> tuple[int, float]:
        points = _BY_KIND[change.kind] + math.log2(1 + min(change.size, 60)) / 2 + 2 * math.log2(1 + edits[change])
        points += 4 * min(2, len(shared_with_goal(change.name) | shared_with_goal(change.file)))
        points += 3 * (change.old_value is not None) + (change.action == "added")
        return _tier(change), -points

    return sorted(changes, key=weight)


def _tier(change: CodeChange) -> int:
    if change.action in _MINOR:
        return 5 + _MINOR.index(change.action)
    if is_generated(change.file):
        return 4
    if not change.is_code:
        return 3
    if change.kind in ("test", "suite"):
        return 1
    return 2 if is_test_file(change.file) else 0


def _edits_at(changes: Sequence[CodeChange], touches: Iterable[Touch]) -> Counter[CodeChange]:
    """How many of the user's edits each has had. An edit counts for the nearest change that begins at or above it."""
    by_file: dict[str, dict[int, CodeChange]] = defaultdict(dict)
    for change in changes:
        by_file[change.file].setdefault(change.line, change)
    counts: Counter[CodeChange] = Counter()
    for touch in touches:
        by_line = by_file[touch.file]
        starts = sorted(by_line)
        above = (bisect_right(starts, edited.line) for edited in touch.changed_lines())
        counts.update(by_line[starts[count - 1]] for count in above if count)
    return counts
