"""`pair now` and `pair working`, and the listing of `pair memory`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from pair.ui.cli.options import echo_json, json_option


def print_view(name: str, as_json: bool) -> None:
    import asyncio

    from pair.daemon.features import FEATURES
    from pair.engine.contract.views import Viewing
    from pair.features.views.view import View, view_of
    from pair.git.lineage import uncommitted
    from pair.privacy.plain import plain
    from pair.ui.project_data import current_config, memory_data, project_data

    config = current_config()
    with (memory_data if name == "memory" else project_data)(settings=config) as (db, project):
        root = Path(project.root) if project else Path.cwd()
        status = asyncio.run(uncommitted(root)) if project and name == "now" else []
        view = View(name, {})
        if project:
            view = view_of(name, Viewing(FEATURES, db, config, project.id, datetime.now(UTC), status))
    if as_json:
        echo_json(view.as_json(root))
    else:
        click.echo(plain("\n".join(text for text, _ in view.lines())))


@click.command()
@json_option
def now(as_json: bool) -> None:
    """Show the goal and why Pair believes it, the step, unfinished work and the next moves."""
    print_view("now", as_json)


@click.command()
@json_option
def working(as_json: bool) -> None:
    """Show background and scheduled work, and what waits for your word."""
    print_view("working", as_json)
