"""`pair states`."""

from datetime import datetime

import click

from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option

_TRANSITIONS = 8


@click.command()
@json_option
def states(as_json: bool) -> None:
    """Show each live machine's state, its next deadline and its latest transitions: why Pair did what it did."""
    from pair.daemon.features import FEATURES
    from pair.models.machine import Deadline, latest_transitions
    from pair.ui.project_data import project_data

    machines: list[object] = []
    lines = []
    with project_data() as (db, project):
        for table in sorted(FEATURES.machines, key=lambda table: (table.name != "session", table.name != "goal")):
            for row in table.current(db, project.id) if project else []:
                due = db.get(Deadline, (table.name, row.id))
                steps = latest_transitions(db, table.name, row.id, _TRANSITIONS)
                coming = f"; next: {due.trigger} at {_shown(due.due)}" if due else ""
                lines.append(f"{table.name} {row.id}: {row.state}{coming}")
                lines += [f"  {_shown(one.at)}  {one.source or 'new'} → {one.dest}  ({one.trigger})" for one in steps]
                machines.append(
                    {
                        "machine": table.name,
                        "id": row.id,
                        "state": row.state,
                        "deadline": due and {"at": json_time(due.due), "trigger": due.trigger},
                        "transitions": [
                            {"at": json_time(one.at), "from": one.source, "to": one.dest, "trigger": one.trigger}
                            for one in steps
                        ],
                    }
                )
    if as_json:
        echo_json(machines)
    else:
        click.echo("\n".join(lines) or "There has been no session in this project yet.")


def _shown(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S}"
