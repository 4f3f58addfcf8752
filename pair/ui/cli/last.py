"""`pair last`."""

from pathlib import Path

import click

from pair.errors import PairError
from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list every change and all that is open.")
@json_option
def last(everything: bool, as_json: bool) -> None:
    """Print this branch's last note, or else the project's. The exit code is 1 when there is none."""
    import asyncio

    from pair.features.debrief.listing import in_full
    from pair.features.debrief.wording import describe
    from pair.git import history
    from pair.models.facts import LOOSE_ENDS
    from pair.models.note import last_note
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        note = last_note(db, project.id, asyncio.run(history.branch(Path(project.root)))) if project else None
        if project is None or note is None:
            raise PairError("There is no note for this project yet.")
        if as_json:
            echo_json(
                {
                    "project": project.name,
                    "session": note.session_id,
                    "branch": note.branch,
                    "at": json_time(note.ended_at),
                    "heading": note.heading,
                    "text": note.text,
                    "first": {
                        "step": note.step,
                        "place": note.place and note.place.as_json(project.root),
                        "code": note.code,
                    },
                    "changes": [
                        {
                            "text": describe(fact),
                            "action": change.action,
                            "kind": change.kind,
                            "name": change.name or None,
                            "value": change.value,
                            "oldValue": change.old_value,
                            "oldName": change.old_name or None,
                            "committed": bool(change.commits),
                            "place": fact.place and fact.place.as_json(project.root),
                        }
                        for fact in note.facts.facts
                        if (change := fact.change)
                    ],
                    "looseEnds": [
                        {
                            "text": fact.text,
                            "kind": fact.detail,
                            "place": fact.place and fact.place.as_json(project.root),
                        }
                        for fact in note.facts.of(*LOOSE_ENDS)
                    ],
                }
            )
        else:
            click.echo(in_full(note) if everything else note.text)
