"""`pair replay`."""

import logging
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

import click

from pair.errors import PairError
from pair.limits import REPLAY_BYTES
from pair.ui.cli.options import echo_json, json_option


@click.command()
@click.argument("script", type=click.File("rb"))
@click.option("--yes", is_flag=True, help="Do not ask before playing a script that runs programs or calls servers.")
@json_option
def replay(script: BinaryIO, yes: bool, as_json: bool) -> None:
    """Play a scripted day on a virtual clock, in scratch folders, and print the chat.

    With --json, it prints Pair's words on both surfaces and every transition, one object a line.
    What the script would run or call is listed on stderr first, and needs a yes on a terminal, or --yes.
    """
    from pair.replay.outside_effects import outside_effects
    from pair.replay.player import config_of, play
    from pair.replay.script import parse

    parsed = parse(script.read(REPLAY_BYTES + 1), script.name)
    # A failing model is part of the story and shows in the chat. Only Pair's own bugs belong on stderr.
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="pair-replay-") as scratch:
        if effects := outside_effects(parsed, config_of(parsed, Path(scratch))):
            _ask_consent(effects, yes)
        transcript = play(parsed, Path(scratch)).transcript
    if as_json:
        for entry in transcript.entries:
            echo_json(entry)
    else:
        for line in transcript.chat_lines():
            click.echo(line)


def _ask_consent(effects: list[str], yes: bool) -> None:
    heading = "pair: this script acts with your authority, outside its scratch folders:"
    click.echo("\n  ".join([heading, *effects]), err=True)
    if not yes and sys.stdin.isatty() and sys.stderr.isatty():
        click.echo("Play it? [y/N] ", nl=False, err=True)
        yes = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not yes:
        raise PairError("Nothing was played. --yes plays it without asking.")
