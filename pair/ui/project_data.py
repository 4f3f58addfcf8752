"""Reading the database directly, so that these commands work with the daemon down."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from pair import config, paths
from pair.errors import PairError
from pair.git.project import identify
from pair.models import database
from pair.models.database import Db
from pair.models.project import Project, find_project, projects_at, settle_project


def current_config() -> config.Config:
    """As the daemon has it: a broken file is reported, and the last good one stands."""
    try:
        return config.load(paths.config_file()).config
    except PairError as error:
        click.echo(f"pair: {error} Pair keeps the last good config.", err=True)
    with suppress(PairError):
        return config.load(paths.data_folder() / paths.LAST_GOOD_CONFIG).config
    return config.Config()


@contextmanager
def project_data(
    folder: Path | None = None, settings: config.Config | None = None
) -> Iterator[tuple[Db, Project | None]]:
    """The database, and the project of `folder` or the current folder if Pair knows it."""
    location = identify(folder or Path.cwd(), (settings or current_config()).session_roots)
    with database.reading(paths.database_file()) as db:
        above = (project for parent in location.root.parents for project in projects_at(db, parent))
        yield db, find_project(db, location) or (None if location.marked else next(above, None))


@contextmanager
def memory_data(settings: config.Config | None = None) -> Iterator[tuple[Db, Project | None]]:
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
