"""`pair standup`."""

import click

from pair import paths
from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.option("--days", type=click.IntRange(0, 3650), metavar="N", help="Start N days ago. 0 is today alone.")
@json_option
def standup(days: int | None, as_json: bool) -> None:
    """Print what is done, open and next in every project, as Markdown to paste.

    It covers today and the last day before it on which you worked.
    """
    from datetime import date, timedelta

    from pair.models import database
    from pair.ui.standup import as_markdown, last_working_day, work_since

    today = date.today()  # noqa: DTZ011 - the user's own day
    with database.reading(paths.database_file()) as db:
        since = last_working_day(db, today) if days is None else today - timedelta(days=days)
        work = work_since(db, since)
    if as_json:
        echo_json({"since": since.isoformat(), "projects": [vars(one) for one in work]})
    else:
        click.echo(as_markdown(work, since))
