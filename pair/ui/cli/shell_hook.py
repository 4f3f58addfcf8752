"""`pair shell-hook`."""

import os

import click

from pair.shells import hooks


@click.command("shell-hook")
@click.argument("shell", type=click.Choice(hooks.SHELLS))
def shell_hook(shell: str) -> None:
    """Print the hook through which Pair sees the commands typed in a shell. `pair setup` installs it for you.

    \b
    ~/.bashrc:                   eval "$(pair shell-hook bash)"
    ~/.zshrc:                    eval "$(pair shell-hook zsh)"
    ~/.config/fish/config.fish:  pair shell-hook fish | source
    """
    click.echo(os.fsencode(hooks.hook_text(shell)), nl=False)
