"""Whose recall the current folder has. A repository's worktrees share one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pair import paths
from pair.config import Config
from pair.git.project import identify
from pair.models import database
from pair.models.database import Db
from pair.models.project import Project, find_project, settle_project
from pair.ui.project_data import current_config, project_data


@contextmanager
def memory_data(settings: Config | None = None) -> Iterator[tuple[Db, Project | None]]:
    """As `project_data`, but a worktree where Pair has not been yet gets the main checkout, whose memory it shares."""
    with project_data(settings=settings) as (db, project):
        if project is None and (main := identify(Path.cwd(), (settings or current_config()).session_roots).main):
            project = find_project(db, main)
        yield db, project


@contextmanager
def family_data() -> Iterator[tuple[Db, int | None]]:
    """The database and the current folder's `Project.family`."""
    with memory_data() as (db, project):
        yield db, project.family if project else None


def settled_family() -> int:
    """As `family_data` has it. A project that Pair has never seen is made."""
    with family_data() as (_, family):
        if family:
            return family
    location = identify(Path.cwd(), current_config().session_roots)
    db = database.writer(paths.database_file())
    try:
        with database.explained(paths.database_file()):
            project = settle_project(db, location)
            db.commit()
    finally:
        database.close(db)
    return project.family
