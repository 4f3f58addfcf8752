"""`pair memory projects`."""

from pathlib import Path

import click

from pair import paths
from pair.ui.cli.options import echo_json, json_option


@click.command()
@json_option
def projects(as_json: bool) -> None:
    """List the projects that Pair remembers, with those whose folder is gone."""
    from pair.daemon.features import FEATURES
    from pair.features.forgetting.projects import remembered
    from pair.models import database
    from pair.models.project import projects_at
    from pair.privacy.plain import plain

    with database.reading(paths.database_file()) as db:
        rows = [
            {
                "id": project.id,
                "root": project.root,
                "gone": not Path(project.root).is_dir() or projects_at(db, Path(project.root))[0] is not project,
            }
            for project in remembered(FEATURES, db)
        ]
    if as_json:
        echo_json(rows)
        return
    lines = [f"{row['id']}  {row['root']}{'  (gone)' if row['gone'] else ''}" for row in rows]
    click.echo(plain("\n".join(lines)) or "Pair remembers no project.")
