"""Now, Working and Memory, built from rows and `git status`, so that every client and `pair now` show the same."""

from collections.abc import Sequence
from datetime import datetime

from pair.config import Config
from pair.engine.feature import Features
from pair.features.views.memory import memory_view
from pair.features.views.now import now_view
from pair.features.views.view import View
from pair.features.views.working import working_view
from pair.git.history import StatusLine
from pair.models.database import Db


def view_of(
    name: str,
    db: Db,
    config: Config,
    features: Features,
    project: int | None,
    now: datetime,
    status: Sequence[StatusLine],
) -> View:
    """With no project, that of one which Pair has not met."""
    if project is None:
        return View(name, {})
    if name == "now":
        return now_view(db, config, features, project, now, status)
    if name == "memory":
        return memory_view(db, config, features, project, now)
    return working_view(db, config, project, now)
