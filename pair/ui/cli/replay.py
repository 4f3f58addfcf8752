"""`pair replay`."""

import logging
import tempfile
from pathlib import Path
from typing import BinaryIO

import click

from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.argument("script", type=click.File("rb"))
@json_option
def replay(script: BinaryIO, as_json: bool) -> None:
    """Play a scripted day on a virtual clock, in scratch folders, and print the chat.

    With --json, it prints Pair's words on both surfaces and every transition, one object a line.
    """
    from pair.replay.player import play
    from pair.replay.script import parse
    from pair.workspace import git

    git.forget_callers_repository()
    parsed = parse(script.read(), script.name)
    # A failing model is part of the story and shows in the chat. Only Pair's own bugs belong on stderr.
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="pair-replay-") as scratch:
        transcript = play(parsed, Path(scratch)).transcript
    if as_json:
        for entry in transcript.entries:
            echo_json(entry)
    else:
        for line in transcript.chat_lines():
            click.echo(line)
