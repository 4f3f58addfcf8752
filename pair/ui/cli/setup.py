"""`pair setup` and `pair uninstall`."""

import os
import sys
from collections.abc import Sequence

import click

from pair.install import servers
from pair.install.changes import Change
from pair.install.setup import set_up
from pair.install.uninstall import uninstall as take_back

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_yes_option = click.option("--yes", "-y", is_flag=True, help="Show each change, and make it without asking.")


class _Terminal:
    def __init__(self, yes: bool) -> None:
        self._yes = yes

    def tell(self, text: str) -> None:
        click.echo(text)

    def agrees(self, question: str, change: Change) -> bool:
        click.echo()
        for line in change.diff():
            # A prompt's escape sequences in a start-up file must not reach this terminal.
            plain = "".join(each if each.isprintable() or each == "\t" else "?" for each in line.replace("\ufeff", ""))
            click.echo(plain if os.environ.get("NO_COLOR") else click.style(plain, fg=_COLOURS.get(line[0])))
        if self._ask(f"{question} [y/N]", "y").lower() in ("y", "yes"):
            return True
        click.echo("Left as it is.")
        return False

    def choose(self, question: str, choices: Sequence[str]) -> int:
        if len(choices) == 1:
            return 0
        numbers = [str(number) for number in range(1, len(choices) + 1)]
        for number, choice in zip(numbers, choices, strict=True):
            click.echo(f"  {number}. {choice}")
        while (answer := self._ask(f"{question} [1]", "1") or "1") not in numbers:
            click.echo(f"Give a number from 1 to {len(choices)}.")
        return numbers.index(answer)

    def _ask(self, prompt: str, with_yes: str) -> str:
        """The answer, which is empty at the end of input."""
        click.echo(f"{prompt} ", nl=False)
        typed = with_yes if self._yes else sys.stdin.buffer.readline().decode(errors="replace")
        if not (typed.endswith("\n") and sys.stdin.isatty()):
            click.echo(typed.strip())
        return typed.strip()


@click.command()
@_yes_option
@click.option("--server", metavar="URL", help="Ask this server for a model, in place of the usual local addresses.")
@click.option("--no-model", is_flag=True, help="Do not look for a model.")
def setup(yes: bool, server: str | None, no_model: bool) -> None:
    """Set up the plugin, the shell hook, your coding agents, and a model from a local Ollama, llama.cpp or LM Studio.

    Each change to a file of yours is shown first, and made only if you agree. It is safe to run twice.
    """
    if server is not None and no_model:
        raise click.UsageError("Give --server or --no-model, not both.")
    set_up(_Terminal(yes), None if server is None else servers.base_url(server), find_model=not no_model)


@click.command()
@_yes_option
def uninstall(yes: bool) -> None:
    """Take back what `pair setup` added, and stop the daemon. Your notes and sessions are kept."""
    take_back(_Terminal(yes))
