"""`pair open`."""

from pathlib import Path

import click

from pair.install import launch


@click.command("open")
@click.argument("path", default=".", type=click.Path(path_type=Path))
def open_(path: Path) -> None:
    """Open PATH, a file or a folder, in your own Neovim, with the plugin loaded and the chat beside it.

    It needs no set-up and changes none of your files. Inside tmux the chat is a pane, and elsewhere a Neovim split.
    """
    launch.open_neovim(path)
