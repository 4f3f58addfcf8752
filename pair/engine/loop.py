"""The one writer: it stamps the time, opens a transaction, routes the event, commits, and releases the effects."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

from sqlmodel import select

from pair.engine.effects import Arm, Effect
from pair.engine.live import Client, Live
from pair.engine.turn import Turn
from pair.events import Event
from pair.models.database import Db, is_damage, log_failure
from pair.models.machine import Deadline
from pair.models.query_cache import clear_query_cache

log = logging.getLogger(__name__)

_RETRY = timedelta(seconds=30)
# Far above any real cascade. It turns a cycle of handlers or deadlines into an error instead of a hang.
_MOST_STEPS = 10_000


class Engine:
    def __init__(
        self,
        db: Db,
        live: Live,
        release: Callable[[Effect], None],
    ) -> None:
        self._db = db
        self._live = live
        self._routes = live.features.routes
        self._lifecycles = {lifecycle.name: lifecycle for lifecycle in live.features.machines}
        self._release = release
        self.met_damage = False
        with self.reading():
            # A copy of the deadline rows, so that asking what is overdue costs no query.
            self.deadlines = {(row.machine, row.row_id): row.due for row in db.exec(select(Deadline))}

    def handle(self, event: Event, client: Client | None = None) -> set[str]:
        """Handle `event`, and return the lanes from which `client` is still owed a reply.

        Whatever a handler or the commit raises is raised here, after the rollback.
        """
        now = self.catch_up()
        return self._take_turn(Turn(self._db, self._live, now, now, client), lambda turn: turn.emit(event))

    def catch_up(self) -> datetime:
        """Handle every overdue deadline in order, each at its own time. Returns the time now."""
        now = datetime.now(UTC)
        for _ in range(_MOST_STEPS):
            overdue = [(due, key) for key, due in self.deadlines.items() if due <= now]
            if not overdue:
                break
            due, (machine, row_id) = min(overdue)
            try:
                self._take_turn(
                    Turn(self._db, self._live, due, now), partial(self._lifecycles[machine].expire, row_id=row_id)
                )
            except Exception as error:
                log_failure(log, f"The deadline of {machine} {row_id} failed, and will be tried again", error)
                self._apply(Arm(machine, row_id, now + _RETRY))
        return now

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """The rows, between turns. Nothing may wait while this is open."""
        try:
            yield self._db
            self._db.commit()
        except BaseException as error:
            self.met_damage |= is_damage(error)
            self._roll_back()
            raise

    def _take_turn(self, turn: Turn, begin: Callable[[Turn], None]) -> set[str]:
        with self.reading():
            begin(turn)
            self._follow_up(turn)
            for _ in range(_MOST_STEPS):
                if not turn.closing:
                    break
                event = next(iter(turn.closing))
                del turn.closing[event]
                turn.emit(event)
                self._follow_up(turn)
            else:
                raise RecursionError("the turn does not settle")
            turn.journal.write(self._db)
        for effect in turn.effects:
            self._apply(effect)
        return turn.owed

    def _follow_up(self, turn: Turn) -> None:
        """Depth first, so that a handler sees all that came of the handlers before it."""
        events, turn.follow_ups = turn.follow_ups, []
        for event in events:
            for handler in self._routes.hearing(event):
                handler(turn, event)
                self._follow_up(turn)

    def _apply(self, effect: Effect) -> None:
        if isinstance(effect, Arm):
            self.deadlines.pop((effect.machine, effect.row_id), None)
            if effect.due:
                self.deadlines[effect.machine, effect.row_id] = effect.due
        self._release(effect)

    def _roll_back(self) -> None:
        self._db.rollback()
        clear_query_cache(self._db)
