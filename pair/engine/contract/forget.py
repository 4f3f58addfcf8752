"""What a feature does when the user forgets an entry, a session or a project.

A row with a foreign key to the session goes by itself, and forgotten words are struck from every table. A feature
needs a `Forget` only for rows that outlast sessions, and for words of its own that other rows may repeat.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pair.events import Event
from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.machine import Row
from pair.models.session import Session
from pair.models.strike import Strike

# What stands in a row in place of words that were struck.
FORGOTTEN = "[forgotten]"

R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class SessionRows:
    """A session that is to be forgotten, and the rows that the features say go with it."""

    session: Session
    rows: Sequence[Row]

    def of(self, table: type[R]) -> list[R]:
        by_id = {row.id: row for row in self.rows if isinstance(row, table)}
        return [by_id[row_id] for row_id in sorted(by_id)]


@dataclass(frozen=True)
class Copies:
    """The words by which copies of what is forgotten are known."""

    # Struck from Pair's copies, but not from what the user did or said in other sessions.
    words: Sequence[str] = ()
    # Struck from the rows of all sessions.
    everywhere: Sequence[str] = ()


@dataclass(frozen=True)
class Rewording:
    """A text that a model may have worded anew, so that it is struck when any of its `sources` is."""

    session: int
    text: str
    sources: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Forget:
    # The rows that go with the session, of the feature's own tables or of those that it builds on. It only reads.
    rows: Callable[[Db, Session], Iterable[Row]] = lambda db, session: ()
    # Sentences for the question that comes first, without their full stops. Those of a lower rank come earlier.
    warning: Callable[[SessionRows], Iterable[str]] = lambda going: ()
    rank: int = 0
    # The events that stop what is under way.
    stop: Callable[[SessionRows], Iterable[Event]] = lambda going: ()
    # Called just before the rows are deleted. It changes the rows that stay.
    erase: Callable[[Db, SessionRows], Copies] = lambda db, going: Copies()
    # Given a family (a project with its worktrees) and its entries that were forgotten, alone or with a session:
    # deletes what was made from them. An entry that the user named comes first.
    entries_gone: Callable[[Db, int, Sequence[Entry]], Iterable[Strike]] = lambda db, family, gone: ()
    # Those in one row, given its table's name and its id. It is asked before words are struck from the row, and after.
    rewordings: Callable[[Db, str, int], Iterable[Rewording]] = lambda db, table, row: ()
    # Its tables whose rows can exist without any session. A project that has such a row counts as remembered.
    without_session: Sequence[type[Row]] = ()
    # The events that stop what is under way in a project that is forgotten whole.
    stop_project: Callable[[Db, int], Iterable[Event]] = lambda db, project: ()
