"""`pair last`."""

import click

from pair.errors import PairError
from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option


@click.command()
@json_option
def last(as_json: bool) -> None:
    """Print this project's last note. The exit code is 1 when there is none."""
    from pair.models.note import last_note
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        note = last_note(db, project.id) if project else None
        if project is None or note is None:
            raise PairError("There is no note for this project yet.")
        if as_json:
            echo_json(
                {
                    "project": project.name,
                    "session": note.session_id,
                    "at": json_time(note.ended_at),
                    "heading": note.heading,
                    "text": note.text,
                    "first": {
                        "step": note.step,
                        "place": note.place and note.place.as_json(project.root),
                        "code": note.code,
                    },
                }
            )
        else:
            click.echo(note.text)
