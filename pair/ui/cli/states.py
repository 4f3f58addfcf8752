"""`pair states`."""

from datetime import datetime
from typing import Any

import click

from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option

_TRANSITIONS = 8


@click.command()
@json_option
def states(as_json: bool) -> None:
    """Show each live machine's state, its next deadline and its latest transitions: why Pair did what it did."""
    machines = _machines()
    if as_json:
        echo_json(machines)
        return
    if not machines:
        click.echo("There has been no session in this project yet.")
    for machine in machines:
        deadline = machine["deadline"]
        coming = f"; next: {deadline['trigger']} at {_shown(deadline['at'])}" if deadline else ""
        click.echo(f"{machine['machine']} {machine['id']}: {machine['state']}{coming}")
        for step in machine["transitions"]:
            click.echo(f"  {_shown(step['at'])}  {step['from'] or 'new'} → {step['to']}  ({step['trigger']})")


def _machines() -> list[dict[str, Any]]:
    from pair.daemon.features import FEATURES
    from pair.models.machine import Deadline, latest_transitions
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        return [
            {
                "machine": lifecycle.name,
                "id": row.id,
                "state": row.state,
                "deadline": (due := db.get(Deadline, (lifecycle.name, row.id)))
                and {"at": json_time(due.due), "trigger": due.trigger},
                "transitions": [
                    {"at": json_time(step.at), "from": step.source, "to": step.dest, "trigger": step.trigger}
                    for step in latest_transitions(db, lifecycle.name, row.id, _TRANSITIONS)
                ],
            }
            for lifecycle in sorted(
                FEATURES.machines, key=lambda table: (table.name != "session", table.name != "goal")
            )
            for row in (lifecycle.current(db, project.id) if project else [])
        ]


def _shown(at: str) -> str:
    return f"{datetime.fromisoformat(at):%Y-%m-%d %H:%M:%S}"
