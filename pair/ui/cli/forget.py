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
    client.start()
    # Rewriting a large file takes a while.
    with client.Connection(timeout_seconds=None) as connection:
        # A project that is named can be forgotten from any folder, even one that could be no project.
        connection.hello(str(paths.data_folder() if is_elsewhere else Path.cwd()))

        def obey(command: str) -> client.Json:
            replies = connection.request({"type": "command", "text": command})
            return [reply for reply in replies if reply["type"] == "message"][-1]

        reply = obey(" ".join(["forget", *what, *["--yes"] * yes]))
        if confirmation := reply.get("actions"):
            if not sys.stdin.isatty():
                raise PairError(f"{reply['text']} Add --yes to go ahead.")
            if not click.confirm(f"{reply['text']} Go ahead?"):
                raise PairError("Nothing was forgotten.")
            reply = obey(confirmation)
    if reply["kind"] == "error":
        raise PairError(reply["text"])
    click.echo(reply["text"])
