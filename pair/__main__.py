"""Where `pair` and `python -m pair` begin."""

import sys


def main() -> None:
    """An agent's hook goes past the command line, whose imports alone would cost more than all of its work."""
    if sys.argv[1:2] == ["agent-hook"] and not {"-h", "--help"} & set(sys.argv):
        from pair.ui import agent_hook

        agent_hook.run(" ".join(sys.argv[2:3]))
    else:
        from pair.ui import cli

        cli.main()


if __name__ == "__main__":
    main()
