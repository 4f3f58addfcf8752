"""`pair doctor`."""

import os

import click

from pair.errors import PairError
from pair.install.doctor import findings
from pair.privacy.plain import plain
from pair.ui.cli.options import echo_json, json_option

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check each part of Pair and say how to mend it. It changes nothing, and exits 1 only when a check fails."""
    checks = []
    for name, finding in findings():
        checks.append({"name": name, **finding._asdict()})
        if not as_json:
            status = f"{finding.status:<4}"
            mark = status if os.environ.get("NO_COLOR") else click.style(status, fg=_COLOURS[finding.status])
            click.echo(f"{mark}  {name:<10}  {plain(finding.text)}")
            if finding.mend:
                click.echo(f"{'':<18}{plain(finding.mend)}")
    if as_json:
        echo_json({"checks": checks})
    if failed := [check["name"] for check in checks if check["status"] == "fail"]:
        raise PairError(f"Needs mending: {', '.join(failed)}.")
