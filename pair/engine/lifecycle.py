"""A machine as data: its states, edges and timeouts. The same table runs on `transitions` and draws docs/states/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Generic, TypeVar

from transitions import Machine

from pair.engine.effects import Arm, Stored
from pair.engine.turn import Turn
from pair.events import Changed
from pair.models.database import Db
from pair.models.machine import Stateful, Transition, deadline_of

R = TypeVar("R", bound=Stateful)
Action = Callable[[R, Turn], None]


@dataclass(frozen=True)
class Edge(Generic[R]):
    """With `dest` None the row stays where it is. Of a trigger's edges, the first whose guard holds is taken."""

    trigger: str
    sources: Sequence[str]
    dest: str | None
    guard: Callable[[R, Turn], bool] | None = None
    # The name of the action to take after the move. The table's feature supplies it.
    then: str | None = None


@dataclass(frozen=True)
class Timeout(Generic[R]):
    """In these states `trigger` fires at `due`, whose docstring says when that is."""

    trigger: str
    sources: Sequence[str]
    due: Callable[[R, Turn], datetime | None]


@dataclass(frozen=True)
class Lifecycle(Generic[R]):
    name: str
    row: type[R]
    # Each state with its meaning. Rows start in the first.
    states: dict[str, str]
    edges: Sequence[Edge[R]]
    # A project's rows that are of interest now, for `pair states`.
    current: Callable[[Db, int], Sequence[R]]
    timeouts: Sequence[Timeout[R]] = ()
    # By state, the name of the action to take on leaving it.
    on_exit: dict[str, str] = field(default_factory=dict)
    actions: dict[str, Action[R]] = field(default_factory=dict, init=False)

    def action(self, function: Action[R]) -> Action[R]:
        """Decorates the function that carries out the table's action of the same name."""
        self.actions[function.__name__] = function
        return function

    @cached_property
    def machine(self) -> Machine:
        on_exit = {state: self.actions[name] for state, name in self.on_exit.items()}
        # One machine with no model serves every row: `add_model` cannot decorate SQLModel rows, and would keep them.
        machine = Machine(
            model=None,
            states=[{"name": state, "on_exit": on_exit.get(state)} for state in self.states],
            initial=next(iter(self.states)),
            auto_transitions=False,
            ignore_invalid_triggers=True,
        )
        for edge in self.edges:
            after = self.actions[edge.then] if edge.then else None
            machine.add_transition(edge.trigger, list(edge.sources), edge.dest, conditions=edge.guard, after=after)
        return machine

    def create(self, turn: Turn, row: R) -> R:
        row.state = next(iter(self.states))
        turn.db.add(row)
        turn.db.flush()
        self._trace(turn, row, None, "create")
        self.schedule(turn, row)
        return row

    def fire(self, turn: Turn, row: R, trigger: str) -> bool:
        """Report what happened, and let the table decide. False when it has no edge for that now."""
        event, source = self.machine.events[trigger], row.state
        if source not in event.transitions or not event.trigger(row, row, turn):
            return False
        if row.state != source:
            self._trace(turn, row, source, trigger)
        self.schedule(turn, row)
        return True

    def schedule(self, turn: Turn, row: R) -> None:
        """Make the row's deadline the earliest timeout of its state."""
        dues = [(timeout.due(row, turn), timeout.trigger) for timeout in self.timeouts if row.state in timeout.sources]
        earliest = min(((due, trigger) for due, trigger in dues if due), default=None, key=lambda found: found[0])
        if self.timeouts:
            self._set_deadline(turn, row.id, earliest)

    def expire(self, turn: Turn, row_id: int) -> None:
        """The row's deadline has come."""
        deadline, row = deadline_of(turn.db, self.name, row_id), turn.db.get(self.row, row_id)
        if deadline is None or row is None:
            self._set_deadline(turn, row_id, None)
        elif not self.fire(turn, row, deadline.trigger):
            raise LookupError(f"{self.name} {row_id} has no way out of {row.state} by {deadline.trigger}")

    def _set_deadline(self, turn: Turn, row_id: int, due_and_trigger: tuple[datetime, str] | None) -> None:
        turn.journal.deadlines[self.name, row_id] = due_and_trigger
        turn.effects.append(Arm(self.name, row_id, due_and_trigger[0] if due_and_trigger else None))

    def _trace(self, turn: Turn, row: R, source: str | None, trigger: str) -> None:
        transition = Transition(turn.now, row.project_id, self.name, row.id, source, row.state, trigger)
        turn.journal.transitions.append(transition)
        turn.effects.append(Stored(transition))
        turn.emit_last(Changed(row.project_id))
