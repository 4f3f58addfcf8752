"""Finding the sequences of commands that recur over sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from pair.readers.scope import Invocation

SESSIONS = 3
MOST_STEPS = 20

Steps = tuple[Invocation, ...]


class Streak(NamedTuple):
    """Commands that succeeded one after another in a session, and when each ended."""

    session: int
    steps: list[Invocation]
    times: list[datetime]


class Recurring(NamedTuple):
    steps: Steps
    # When it was last run in each session.
    sessions: dict[int, datetime]


def recurring(streaks: list[Streak]) -> list[Recurring]:
    """Every sequence that enough sessions have, the longest first. None repeats a step, so a loop is one round."""
    found = [Recurring(steps, seen) for steps, seen in _tracker(streaks).items() if len(seen) >= SESSIONS]
    return sorted(found, key=lambda one: (-len(one.steps), min(one.sessions.values())))


def may_grow(steps: Steps, streaks: list[Streak], current: Streak) -> bool:
    """Whether the user may be part of the way through a longer sequence that earlier sessions have."""
    if tuple(current.steps[-len(steps) :]) != steps:
        return False
    earlier = _tracker(streak for streak in streaks if streak.session != current.session)
    return any(longer[:-1] == steps and len(seen) >= SESSIONS - 1 for longer, seen in earlier.items())


def awaited(streaks: list[Streak], session: int) -> frozenset[Invocation]:
    """The commands that could complete a sequence in `session`. After any other there is no need to look again."""
    seen = {(streak.session, pair) for streak in streaks for pair in pairwise(streak.steps)}
    counts = Counter(pair for _, pair in seen)
    return frozenset(pair[1] for pair, count in counts.items() if count >= SESSIONS - 1 and (session, pair) not in seen)


def _tracker(streaks: Iterable[Streak]) -> dict[Steps, dict[int, datetime]]:
    seen: dict[Steps, dict[int, datetime]] = defaultdict(dict)
    for streak in streaks:
        for steps, first in _windows(streak.steps):
            seen[steps][streak.session] = streak.times[first]
    return seen


def _windows(steps: list[Invocation]) -> Iterator[tuple[Steps, int]]:
    for first in range(len(steps)):
        for last in range(first + 1, min(first + MOST_STEPS, len(steps))):
            if steps[last] in steps[first:last]:
                break
            yield tuple(steps[first : last + 1]), first
