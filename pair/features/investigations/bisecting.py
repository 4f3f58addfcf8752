"""Which version to try next, in a line of them whose newest, number 0, fails."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from pair.features.investigations.symptom import Verdict

# A stretch of versions that cannot tell is sampled, and not walked.
_UNTOLD = 8


class Span(NamedTuple):
    """The oldest version that fails this way, and the newest before it that passes or lacks the test."""

    bad: int
    before: int | None


def span_of(verdicts: Mapping[int, Verdict]) -> Span:
    good = min((at for at, verdict in verdicts.items() if verdict == "passes"), default=None)
    bad = max(at for at, verdict in verdicts.items() if verdict == "fails" and (good is None or at < good))
    absent = (at for at, verdict in verdicts.items() if verdict == "absent" and at > bad)
    return Span(bad, min(absent, default=None) if good is None else good)


def next_to_try(verdicts: Mapping[int, Verdict], count: int) -> int | None:
    """Back in doubling steps, since most failures are recent, and then by halves. None when no more can be learned."""
    bad, before = span_of(verdicts)
    if before is None and (oldest := max(verdicts)) < count - 1:
        return min(max(1, 2 * oldest), count - 1)
    tried = sorted(at for at in verdicts if bad <= at <= (before or count))
    gaps = [(newer, older) for newer, older in pairwise(tried) if older - newer > 1]
    at_edges = [gap for gap in gaps if gap[0] == bad or gap[1] == before]
    widest = sorted(gaps, key=lambda gap: gap[0] - gap[1]) if len(tried) - 2 < _UNTOLD else []
    return next(((newer + older) // 2 for newer, older in (*at_edges, *widest)), None)
