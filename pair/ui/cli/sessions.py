"""`pair sessions`."""

import click

from pair.errors import PairError
from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.argument("number", type=click.IntRange(1, 2**62), required=False)
@json_option
def sessions(number: int | None, as_json: bool) -> None:
    """List this project's sessions that had work in them, newest first. With a NUMBER, print that one's note."""
    from pair.ui.past_sessions import past_sessions
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        found = past_sessions(db, project.id, number) if project else []
    if number is None and as_json:
        echo_json([session.as_json() for session in found])
    elif number is None:
        click.echo("\n".join(session.as_line() for session in found) or "There is no session with work in it yet.")
    elif not found:
        raise PairError(f"This project has no session {number}. `pair sessions` lists them.")
    elif as_json:
        echo_json(found[0].as_json())
    else:
        click.echo(found[0].as_page())
