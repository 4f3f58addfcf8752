"""Which handlers hear which events, and the one table of commands behind `/name` and `:Pair name`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pair.engine.turn import Turn
from pair.events import Event

E = TypeVar("E", bound=Event)
Handler = Callable[[Turn, E], None]
# It gets the project and the text after the name, and may raise PairError to refuse.
Action = Callable[[Turn, int, str], None]


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    help: str
    action: Action
    choices: tuple[str, ...] = ()
    # A whole chat line that stands for the command; its group, if it has one, is the argument.
    shortcut: re.Pattern[str] | None = None

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()


@dataclass
class Routes:
    """A module's handlers and commands. The daemon's wiring joins them, in the order in which they run."""

    handlers: list[tuple[type[Event], Handler[Any]]] = field(default_factory=list)
    commands: dict[str, Command] = field(default_factory=dict)
    _by_type: dict[type[Event], list[Handler[Any]]] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Iterable["Routes"]) -> "Routes":
        whole = cls()
        for part in parts:
            whole.handlers += part.handlers
            whole.commands |= part.commands
        return whole

    def on(self, *kinds: type[Event]) -> Callable[[Handler[E]], Handler[E]]:
        def register(handler: Handler[E]) -> Handler[E]:
            self.handlers += [(kind, handler) for kind in kinds]
            return handler

        return register

    def command(
        self, name: str, arguments: str = "", choices: Iterable[str] = (), shortcut: str | None = None
    ) -> Callable[[Action], Action]:
        """The action's docstring is the command's help."""

        def register(action: Action) -> Action:
            pattern = re.compile(shortcut) if shortcut else None
            summary = " ".join((action.__doc__ or "").split())
            self.commands[name] = Command(name, arguments, summary, action, tuple(choices), pattern)
            return action

        return register

    def hearing(self, event: Event) -> list[Handler[Any]]:
        if type(event) not in self._by_type:
            found = [handler for kind, handler in self.handlers if isinstance(event, kind)]
            self._by_type[type(event)] = list(dict.fromkeys(found))
        return self._by_type[type(event)]
