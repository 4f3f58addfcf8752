"""`pair stats` and `pair today`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from pair import paths
from pair.errors import PairError
from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.option("--days", type=click.IntRange(1, 36_500), default=7, show_default=True, help="How far to look back.")
@click.option(
    "--project",
    "folder",
    is_flag=False,
    flag_value=".",
    metavar="[DIR]",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Only this project, or that of DIR.",
)
@json_option
def stats(days: int, folder: Path | None, as_json: bool) -> None:
    """Show how much Pair spoke, how you took it, and what that has tuned."""
    from pair.daemon.features import FEATURES
    from pair.features.remarks.stats import Stats
    from pair.models import database
    from pair.ui.project_data import current_config, project_data

    config, now = current_config(), datetime.now(UTC)
    if folder is None:
        with database.reading(paths.database_file()) as db:
            found = Stats(db, config, FEATURES, None, days, now)
    else:
        with project_data(folder.resolve()) as (db, project):
            if project is None:
                raise PairError(f"There has been no session in {folder.resolve()} yet.")
            found = Stats(db, config, FEATURES, project, days, now)
    if as_json:
        echo_json(found.as_json())
    else:
        click.echo(found)


@click.command()
@json_option
def today(as_json: bool) -> None:
    """List what Pair said and did in this project today, and what it kept quiet about."""
    from pair.features.ledger.handlers import NOTHING_YET, line_of
    from pair.models.ledger import bookings_of_day
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        bookings = bookings_of_day(db, project.id, datetime.now(UTC)) if project else []
        if as_json:
            echo_json(
                [
                    {
                        "at": json_time(one.at),
                        "kind": one.kind,
                        "text": one.text,
                        "place": project and one.place and one.place.as_json(project.root),
                        "remark": one.remark_id,
                    }
                    for one in bookings
                ]
            )
        else:
            click.echo("\n".join(map(line_of, bookings)) or NOTHING_YET)
