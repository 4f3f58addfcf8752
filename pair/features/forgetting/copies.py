"""Finding the copies of forgotten words in a job, and striking them one row to an event.

The search reads a project's whole history, which takes too long for a transaction. Rows may change meanwhile, and new
copies may be made from old ones, so it is repeated until it finds none.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from pair.engine.contract.forget import FORGOTTEN, Rewording
from pair.engine.effects import Job, World
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.forgetting.striking import RowCopy, Target, copies_in_tables
from pair.models import database
from pair.models.database import Db
from pair.models.entry import KNOWLEDGE, Entry, connection_of, project_slots
from pair.models.knowledge import family_of, members_of
from pair.models.query_cache import clear_query_cache
from pair.models.strike import PendingStrike, Strike
from pair.processes.child import in_child_if
from pair.search import store

_SEARCH_SECONDS = 600

routes = Routes()


@dataclass(frozen=True)
class EntryCopy:
    """An entry of recall that repeats forgotten words, and what is to be left of it. With no text it goes whole."""

    slot: int
    before: tuple[str, str | None, str | None]
    text: str
    goal: str | None
    quote: str | None


class RowCopyFound(InProject):
    forgetting: int
    copy: RowCopy


class EntryCopyFound(InProject):
    copy: EntryCopy


class CopiesSearched(InProject):
    forgetting: int
    found_any: bool


class ScrubFailed(InProject):
    reason: str


class StrikeCopies(Job):
    lane = "card"

    project: int
    forgetting: int
    strikes: Sequence[Strike]
    # How the keys of this database's own sessions and lines begin.
    origin: str
    file: Path

    async def run(self, world: World) -> CopiesSearched:
        # A thread that reads many rows keeps the interpreter's lock from the engine.
        found = await asyncio.to_thread(in_child_if, database.is_large(self.file), self._search, _SEARCH_SECONDS)
        for event in found:
            world.report(event)
            await asyncio.sleep(0)
        return CopiesSearched(self.project, self.forgetting, bool(found))

    def failed(self, reason: str) -> ScrubFailed:
        return ScrubFailed(self.project, reason)

    def _search(self) -> list[RowCopyFound | EntryCopyFound]:
        targets = [target for target in map(Target.of, self.strikes) if target.words]
        with database.reading(self.file) as db:
            family = family_of(db, self.project)
            rows = copies_in_tables(connection_of(db), members_of(db, family), targets)
            return [
                *(RowCopyFound(self.project, self.forgetting, copy) for copy in rows),
                *(EntryCopyFound(self.project, copy) for copy in _copies_in_entries(db, family, self.origin, targets)),
            ]


def _copies_in_entries(db: Db, family: int, origin: str, targets: Sequence[Target]) -> Iterator[EntryCopy]:
    """Among the lines that were indexed from the other tables, and those that a strike names."""
    own = col(Entry.slot).between(*project_slots(family)) & col(Entry.id).between(origin, f"{origin}~")
    columns = select(Entry.slot, Entry.text, Entry.goal, Entry.quote).execution_options(yield_per=100)
    searches: list[tuple[ColumnElement[bool], Sequence[Target]]] = [(own & (col(Entry.project_id) == family), targets)]
    searches += [(col(Entry.slot).in_(one.strike.slots), [one]) for one in targets if one.strike.slots]
    for condition, wanted in searches:
        for slot, *texts in db.exec(columns.where(condition)):
            stored = "\n".join(filter(None, texts))
            likely = [target for target in wanted if target.words.may_be_in(stored)]
            if likely and (copy := _copy_in(db.get_one(Entry, slot), origin, likely)):
                yield copy


def _copy_in(entry: Entry, origin: str, targets: Sequence[Target]) -> EntryCopy | None:
    before = text, goal, quote = entry.text, entry.goal, entry.quote
    for words, strike in targets:
        is_spared = strike.sessions is not None and entry.session not in [f"{origin}{one}" for one in strike.sessions]
        if is_spared and entry.speaker != "pair":
            continue
        if goal and words.struck(goal) != goal:
            goal = None
        if entry.kind not in KNOWLEDGE:
            if (struck := words.struck(text)) != text:
                text = "\n".join(line for line in struck.split("\n") if line != FORGOTTEN)
        elif quote and words.struck(quote) != quote:
            quote = None
    return EntryCopy(entry.slot, before, text, goal, quote) if (text, goal, quote) != before else None


@routes.on(EntryCopyFound)
def strike_entry(turn: Turn, event: EntryCopyFound) -> None:
    copy, entry = event.copy, turn.db.get(Entry, event.copy.slot)
    if entry is None or (entry.text, entry.goal, entry.quote) != copy.before:
        return
    if copy.text.strip():
        store.amend(turn.db, entry, text=copy.text, goal=copy.goal, quote=copy.quote)
    else:
        turn.db.delete(entry)


@routes.on(RowCopyFound)
def strike_row(turn: Turn, event: RowCopyFound) -> None:
    """A text that a model has reworded from the row is to be struck in its turn."""
    before = _rewordings(turn, event.copy)
    event.copy.strike(connection_of(turn.db))
    clear_query_cache(turn.db)
    for rewording in _rewordings(turn, event.copy) - before:
        strike = Strike([rewording.text], [rewording.session])
        turn.db.add(PendingStrike(project_id=event.project, forgetting_id=event.forgetting, strike=strike))


def _rewordings(turn: Turn, copy: RowCopy) -> set[Rewording]:
    return {one for feature in turn.live.features for one in feature.forget.rewordings(turn.db, copy.table, copy.rowid)}
