"""`pair chat`."""

import os
import sys
from pathlib import Path

import click


@click.command()
@click.option("--plain", is_flag=True, help="Lines in, lines out. This is the default with no terminal.")
def chat(plain: bool) -> None:
    """Chat with Pair about the project of this folder. In the pane, `?` shows the keys."""
    import asyncio

    cwd = str(Path.cwd())
    if plain or not _on_a_terminal():
        from pair.ui.chat.plain import converse

        asyncio.run(converse(cwd))
    else:
        from pair.ui.chat.terminal import show_pane

        asyncio.run(show_pane(cwd))


def _on_a_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)) and os.environ.get("TERM") != "dumb"
