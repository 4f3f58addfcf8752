"""`pair mcp`."""

import click


@click.command()
def mcp() -> None:
    """Serve this project's memory to another agent, over MCP on standard input and output.

    It offers recall, the last note, the goal and plan, open questions and constraints. An entry that the agent
    proposes waits for your yes.
    """
    from pair.ui.mcp import server

    server().run("stdio")
