"""What the noticing feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.noticing import earlier_runs, leftovers, moved_numbers, new_warnings, overlaps, same_results

FEATURE = Feature(
    routes=[
        new_warnings.routes,
        same_results.routes,
        # After those two, which compare a run with the one before it.
        earlier_runs.routes,
        moved_numbers.routes,
        overlaps.routes,
        leftovers.routes,
    ],
    after=["runs", "editor", "changes"],
    triggers=[
        new_warnings.NEW_WARNING,
        same_results.SAME_RESULT,
        moved_numbers.NUMBER_MOVED,
        overlaps.OVERLAP,
        leftovers.LEFTOVER,
    ],
    sources=[overlaps.fetches, leftovers.indexes],
)
