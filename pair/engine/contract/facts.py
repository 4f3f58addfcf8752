"""What a feature is told when it is asked for the facts of a session."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pair.engine.turn import Turn
from pair.events import Event
from pair.git.history import StatusLine
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import Session


@dataclass(frozen=True)
class CoveredWork:
    """The work that a fact sheet covers."""

    session: Session
    # The ids of the sessions that it took over from, oldest first, and last its own.
    sessions: list[int]
    # What git says is uncommitted.
    status: Sequence[StatusLine]
    # The code at each place, by `file:line`.
    codes: Mapping[str, str]


FindFacts = Callable[[Db, CoveredWork], Iterable[Fact]]


class GitState(NamedTuple):
    """What the debrief has just learned from git."""

    status: Sequence[StatusLine]
    # The hashes of the session's commits, newest first.
    commits: Sequence[str]


# Slow work that a feature needs before it can give its facts. The event that it returns is handled first.
LookOutside = Callable[[GitState], Awaitable[Event | None]]
BeforeFacts = Callable[[Turn, Session], LookOutside | None]
