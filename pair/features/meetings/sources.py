"""Watching the calendar files, and the transcript of a meeting that is running."""

from pair.engine.contract.sources import Watch
from pair.engine.live import Live
from pair.events import Event


class _WatchedFiles(dict[Event, tuple[str, ...]]):
    pass


def watched(live: Live) -> dict[Event, tuple[str, ...]]:
    """Each event, with the paths whose change is to bring it. Handlers add and remove entries."""
    return live.feature_state.get(_WatchedFiles)


def calendars_and_transcripts(live: Live) -> list[Watch]:
    return [Watch(event, paths) for event, paths in watched(live).items()]
