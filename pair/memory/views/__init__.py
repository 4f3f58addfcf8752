"""Now, Working and Memory, built from rows alone, so that they are the same in every client and with no daemon."""

from datetime import datetime

from pair.config import Config
from pair.memory.views.memory import memory_view
from pair.memory.views.now import now_view
from pair.memory.views.view import View
from pair.memory.views.working import working_view
from pair.models.database import Db

_BUILDERS = {"now": now_view, "working": working_view, "memory": memory_view}


def view_of(name: str, db: Db, config: Config, project: int | None, now: datetime) -> View:
    """With no project, that of one which Pair has not met."""
    return _BUILDERS[name](db, config, project, now) if project else View(name, {})
