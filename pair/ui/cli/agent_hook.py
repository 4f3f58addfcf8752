"""`pair agent-hook`, as the help shows it. An agent's calls take the short way in `pair/__main__.py`."""

import click

from pair.ui.agent_hook import run


@click.command("agent-hook")
@click.argument("agent")
def agent_hook(agent: str) -> None:
    """Read one hook payload of AGENT from standard input: claude, codex, gemini or opencode.

    `pair setup` puts it into the agent's settings. It always exits 0.
    """
    run(agent)
