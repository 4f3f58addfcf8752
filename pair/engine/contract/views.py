"""What a feature adds to the Now, Working and Memory views."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pair.config import Config
from pair.events import Event
from pair.git.history import StatusLine
from pair.models.database import Db
from pair.models.session import Session, last_worked, latest_session, live_session
from pair.place import Place

if TYPE_CHECKING:
    from pair.engine.feature import Features

# An action that ends so needs more words from the user before it can run.
MORE = " …"


@dataclass(frozen=True)
class Item:
    text: str
    # Where it came from, or why Pair believes it.
    evidence: str = ""
    # The commands that act on it, without the slash. The first is its one action.
    actions: tuple[str, ...] = ()
    place: Place | None = None
    mark: str = "·"
    # Masked lines, from `place` on.
    code: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    """Items under a title. Several features may add to the same title."""

    title: str
    # Lower ranks come first, within a title and among titles. The hundreds tell the titles of a view apart.
    rank: int
    items: Sequence[Item]
    # Emitted when a client is shown the view.
    shown: Event | None = None
    # The `goal` of the Now view's JSON.
    goal: dict[str, object] | None = None
    # Of the sections that tell of one topic, a view has only the first that has items.
    topic: str = ""


@dataclass(frozen=True)
class Viewing:
    """What a view is built from. There is no turn, since `pair now` also works with no daemon."""

    features: "Features"
    db: Db
    config: Config
    project: int
    now: datetime
    # What git says is uncommitted.
    status: Sequence[StatusLine]

    def session(self) -> Session:
        """The session whose unfinished work the Now view shows. That view is only built if there is one."""
        db, project = self.db, self.project
        session = live_session(db, project) or last_worked(db, project) or latest_session(db, project)
        assert session
        return session


FindSections = Callable[[Viewing], Iterable[Section]]
