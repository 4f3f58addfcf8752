"""The `pair` command. Each subcommand's module is imported only when it runs, so that the prompt stays quick."""

import atexit
import gc
import importlib
import os
import sys

import click

from pair import __version__
from pair.errors import PairError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

# name: (module:command, the line in `pair --help`)
COMMANDS = {
    "open": ("open:open_", "Open Neovim with the plugin, and the chat beside it."),
    "chat": ("chat:chat", "The chat pane. Plain `pair` does the same."),
    "run": ("run:run", "Run a command where Pair can see how it went."),
    "now": ("views:now", "Show the goal, the step, unfinished work and the next moves."),
    "working": ("views:working", "Show background and scheduled work, and what waits for you."),
    "last": ("last:last", "Print this project's last note."),
    "sessions": ("sessions:sessions", "List this project's sessions, or print the note of one."),
    "standup": ("standup:standup", "Print what is done, open and next in every project, as Markdown."),
    "recall": ("recall:recall", "Search this project's earlier sessions."),
    "memory": ("memory:memory", "List, export, import or forget what Pair remembers."),
    "mcp": ("mcp:mcp", "Serve this project's memory to another agent."),
    "meeting": ("meeting:meeting", "List your meetings, print a brief, or take notes from a transcript."),
    "transcribe": ("transcribe:transcribe", "Print the text of a recording."),
    "today": ("stats:today", "List what Pair said and did today, and what it kept quiet about."),
    "stats": ("stats:stats", "Show how much Pair spoke, and how you took it."),
    "race": ("race:race", "Race two coding agents against a check, and keep the winner."),
    "states": ("states:states", "Show each live machine, its deadline and its latest transitions."),
    "inspect-run": ("inspect_run:inspect_run", "Show how Pair reads a command's output."),
    "replay": ("replay:replay", "Play a scripted day and print the chat."),
    "setup": ("setup:setup", "Set up the plugin, the shell hook, your agents and a model."),
    "uninstall": ("setup:uninstall", "Take back what `pair setup` added."),
    "doctor": ("doctor:doctor", "Check each part and say how to mend it."),
    "daemon": ("daemon:daemon", "Start, stop or ask after the daemon."),
    "nvim-path": ("nvim_path:nvim_path", "Print the folder to put on Neovim's runtimepath."),
    "agent-hook": ("agent_hook:agent_hook", "Read one payload of a coding agent's hook."),
    "shell-hook": ("shell_hook:shell_hook", "Print the hook for bash, zsh or fish."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            import difflib

            nearest = difflib.get_close_matches(cmd_name, COMMANDS, n=1)
            hint = f"Did you mean `pair {nearest[0]}`?" if nearest else "`pair --help` lists them."
            raise click.UsageError(f"No such command '{cmd_name}'. {hint}")
        module, name = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(
    "pair", cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="pair %(version)s")
@click.option("--plain", is_flag=True, help="With no command: the chat as lines in, lines out.")
@click.pass_context
def root(ctx: click.Context, plain: bool) -> None:
    """A pairing companion for people who program in Neovim."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(_LazyGroup().get_command(ctx, "chat"), plain=plain)


def main() -> None:
    """Run the command line. Every error is one plain line on stderr, and a non-zero exit."""
    # A command that reads the database would spend a quarter of its time collecting among SQLAlchemy's classes.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        sys.exit(root.main(prog_name="pair", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(130)
    except PairError as error:
        _fail(str(error), 1)
    except BrokenPipeError:
        os._exit(141)
    except UnicodeEncodeError as error:
        if error.encoding == "utf-8":
            raise
        _fail(f"This locale cannot spell {error.object[error.start]!a}. Use a UTF-8 one, such as LC_ALL=C.UTF-8.", 1)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not error.filename and _has_lost_its_folder():
            _fail("The current folder no longer exists.", 1)
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)


def _has_lost_its_folder() -> bool:
    try:
        os.getcwd()  # noqa: PTH109 - pathlib would slow every start
    except FileNotFoundError:
        return True
    return False


def _fail(reason: str, code: int) -> None:
    click.echo(f"pair: {' '.join(reason.split())}", err=True)
    sys.exit(code)
