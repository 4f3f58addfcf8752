"""The slow parts of recall, each on a connection of its own: searching and embedding."""

import asyncio
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import InProject
from pair.models import database
from pair.search import wording
from pair.search.commit_index import catch_up
from pair.search.meaning import embed_pending
from pair.search.search import Hit, search

_MATCHES = 5
# A thread cannot be cancelled, so it is given little at a time.
_EMBEDDED_AT_ONCE = 128


class Recalled(InProject):
    """A search is done: for that answer, or with None for `/recall`."""

    query: str
    entries: tuple[str, ...]
    text: str
    answer: int | None


@dataclass(frozen=True)
class Archive:
    """One project's entries, as a job reaches them."""

    project: int
    file: Path
    family: int
    meaning: bool
    root: Path

    async def read_history(self) -> None:
        """Bring the index of git's history up to date."""
        batches = catch_up(self.file, self.family, self.root)
        while await asyncio.to_thread(next, batches, 0):
            pass

    async def recall(self, query: str, answer: int | None = None) -> Recalled:
        if not (hits := await asyncio.to_thread(self.search, query)):
            # In a project's first seconds, the match may be in a commit that has not been read yet.
            with suppress(PairError):
                await self.read_history()
            hits = await asyncio.to_thread(self.search, query)
        return Recalled(self.project, query, tuple(hit.entry.id for hit in hits), wording.render(hits), answer)

    def search(self, query: str) -> list[Hit]:
        with closing(database.connect(self.file)) as connection, database.explained(self.file):
            return search(connection, self.family, query, _MATCHES, datetime.now(UTC), meaning=self.meaning)


class SearchFailed(InProject):
    reason: str


class Embed(Job):
    """Gives new entries their vectors. When it fails, the log says why and search goes on by words."""

    archive: Archive

    async def run(self, world: World) -> None:
        while await asyncio.to_thread(embed_pending, self.archive.file, self.archive.family, _EMBEDDED_AT_ONCE):
            pass
