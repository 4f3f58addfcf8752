"""`pair daemon start|stop|status`."""

import sys

import click

from pair import paths
from pair.daemon import client
from pair.ui.cli.options import echo_json, json_option


@click.group()
def daemon() -> None:
    """Start, stop or ask after the daemon. Clients start it by themselves, and it leaves when it is not needed."""


@daemon.command()
@json_option
def start(as_json: bool) -> None:
    """Start the daemon if need be, and return once it answers."""
    _report(client.start(), as_json)


@daemon.command()
def stop() -> None:
    """Stop the daemon. An open Neovim or chat starts it again."""
    click.echo("The daemon has stopped." if client.stop() else "The daemon is not running.")


@daemon.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the daemon is running."""
    _report(client.status(), as_json)


@daemon.command(hidden=True)
def deliver() -> None:
    """Take over, on standard input, what a quitting Neovim had no time to send."""
    client.deliver(sys.stdin.buffer.read())


def _report(welcome: client.Json | None, as_json: bool) -> None:
    if as_json:
        found = {key: welcome and welcome[key] for key in ("pid", "version")}
        echo_json({"running": welcome is not None, **found, "socket": str(paths.socket_file())})
    elif welcome:
        click.echo(f"The daemon is running: process {welcome['pid']}, version {welcome['version']}.")
    else:
        click.echo("The daemon is not running.")
