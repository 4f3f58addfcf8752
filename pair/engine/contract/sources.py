"""Sources: files outside Pair whose changes a feature wants to hear of. The daemon polls them about once a second."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pair.engine.live import Live
from pair.events import Event


class Watch(NamedTuple):
    """`event` is handled when one of `paths` is written, made or deleted."""

    event: Event
    paths: Sequence[str]
    # Whether a path that is new to the daemon counts as changed. Otherwise the feature has just read it itself.
    fires_when_new: bool = False


# Lists what to watch now. It is called at every poll, so it must be cheap.
Source = Callable[[Live], Iterable[Watch]]
