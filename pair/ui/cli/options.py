"""Options and output that many commands share."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, ensure_ascii=False))
