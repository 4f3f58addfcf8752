"""`pair memory forget`. The daemon does the work, since it holds rows and deadlines of its own."""

import os
import sys
from pathlib import Path

import click

from pair import paths
from pair.errors import PairError


@click.command()
@click.argument("what", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask before a session or the project is forgotten.")
def forget(what: tuple[str, ...], yes: bool) -> None:
    """Forget an entry, a session or a project, down to the bytes of the data folder.

    WHAT is an entry's number or id, `session [DATE|ID]`, or `project [NUMBER|FOLDER]` as `pair memory projects`
    lists them.
    """
    from pair.daemon import client

    is_elsewhere = what[0].lower() == "project" and len(what) == 2
    if is_elsewhere and not what[1].isdecimal():
        what = (what[0], os.path.realpath(what[1]))
    # A project that is named can be forgotten from any folder, even one that could be no project.
    with client.greeted(paths.data_folder() if is_elsewhere else Path.cwd()) as connection:
        reply = connection.command(" ".join(["forget", *what, *["--yes"] * yes]))[-1]
        if confirmation := reply.get("actions"):
            if not sys.stdin.isatty():
                raise PairError(f"{reply['text']} Add --yes to go ahead.")
            if not click.confirm(f"{reply['text']} Go ahead?"):
                raise PairError("Nothing was forgotten.")
            reply = connection.command(confirmation)[-1]
    if reply["kind"] == "error":
        raise PairError(reply["text"])
    click.echo(reply["text"])
