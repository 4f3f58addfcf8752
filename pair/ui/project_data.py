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
from pair.models.project import Project, find_project, projects_at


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
