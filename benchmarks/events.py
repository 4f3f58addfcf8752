"""What an event costs, from the client's write to the `ack` that follows its commit."""

import statistics
from collections import defaultdict
from pathlib import Path

from workday import DAY_EVENTS, editor_in, histories, messages, milliseconds_to_commit


def _p99(found: list[float]) -> float:
    return statistics.quantiles(found, n=100, method="inclusive")[98]


def time_events(root: Path, history: str) -> None:
    times = defaultdict(list)
    with editor_in(root) as (editor, _):
        for message in messages(root, DAY_EVENTS):
            times[message["type"]].append(milliseconds_to_commit(editor, message))
    every = [milliseconds for kind in times.values() for milliseconds in kind]
    slow = sum(milliseconds > 5 for milliseconds in every)
    print(f"with {history}: p99 {_p99(every):.1f} ms (target 5); {slow} of {len(every)} events took more than 5 ms")
    for kind, found in sorted(times.items()):
        print(f"  {len(found):5} {kind:8} median {statistics.median(found):4.1f}, p99 {_p99(found):4.1f}")


def main() -> None:
    for history, root in histories():
        time_events(root, history)


if __name__ == "__main__":
    main()
