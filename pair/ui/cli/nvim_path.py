"""`pair nvim-path`."""

import click

from pair import paths


@click.command("nvim-path")
def nvim_path() -> None:
    """Print the folder to put on Neovim's runtimepath."""
    click.echo(paths.nvim_folder())
