"""Watching git's HEAD, to notice commits and branch switches whichever program made them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pair.engine.contract.sources import Watch
from pair.engine.live import Live
from pair.events import RepositoryMoved
from pair.repository import repository_of


@dataclass
class _HeadFiles:
    """The files that change when HEAD moves, and the project root that they were found for."""

    root: Path | None = None
    paths: tuple[str, ...] = ()


def git_heads(live: Live) -> Iterator[Watch]:
    for project, state in live.projects.items():
        files = state.feature_state.get(_HeadFiles)
        # A project may be moved, or become a repository, while it is open.
        if files.root != state.root and (repository := repository_of(state.root)):
            files.root = state.root
            files.paths = tuple(
                f"{repository.git_folder}/{name}" for name in ("HEAD", "logs/HEAD", "reftable/tables.list")
            )
        yield Watch(RepositoryMoved(project), files.paths, fires_when_new=True)
