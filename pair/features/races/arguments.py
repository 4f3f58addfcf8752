"""A race's arguments, the same on the command line and in the chat."""

import shlex

import click

from pair.errors import PairError
from pair.models.race_terms import Terms, validated

ROUNDS = click.IntRange(1, 100)

START_PARAMETERS: list[click.Parameter] = [
    click.Argument(["goal"]),
    click.Option(["--check"], metavar="CMD", required=True, help="The goal is met when this exits 0."),
    click.Option(["--racer", "racers"], metavar="NAME", multiple=True, help="A racer of the config's. Give two."),
    click.Option(["--rounds"], metavar="N", type=ROUNDS, default=5, show_default=True, help="The most rounds."),
    click.Option(["--protect"], metavar="GLOB", multiple=True, help="A racer that touches this is out."),
    click.Option(["--allow"], metavar="GLOB", multiple=True, help="Lift the protection of this."),
    click.Option(["--metric"], metavar="REGEX", help="Finds a number in the check's output."),
    click.Option(["--below"], metavar="N", type=float, help="The metric must end below this."),
    click.Option(["--above"], metavar="N", type=float, help="The metric must end above this."),
    click.Option(["--guard"], metavar="CMD", help="An attempt is kept only if this exits 0 too."),
    click.Option(["--setup"], metavar="CMD", help="Prepares each new worktree. Remembered for the project."),
    click.Option(
        ["--minutes"],
        metavar="N",
        type=click.FloatRange(0, 1440, min_open=True),
        default=30,
        show_default=True,
        help="Each racer's time in a round.",
    ),
    click.Option(["--yes"], is_flag=True, help="Start without asking, and merge winners."),
    click.Option(["--wait"], is_flag=True, help="Print each round, and exit 0 only if the goal was met."),
]
RESUME_PARAMETERS: list[click.Parameter] = [
    click.Option(["--rounds"], metavar="N", type=ROUNDS, help="How many more rounds it may run."),
]


def terms_in(line: str) -> Terms:
    """The terms that follow `/race start`."""
    return validated(Terms(**_parse(START_PARAMETERS, line).params))


def rounds_in(line: str) -> int:
    """The `--rounds` that follows `/race resume`, or 0."""
    return int(_parse(RESUME_PARAMETERS, line).params["rounds"] or 0)


def _parse(parameters: list[click.Parameter], line: str) -> click.Context:
    try:
        words = shlex.split(line)
        return click.Command("race", params=parameters, add_help_option=False).make_context("race", words)
    except ValueError as error:
        raise PairError(f"Cannot read the arguments: {str(error).lower()}.") from error
    except click.ClickException as error:
        raise PairError(" ".join(error.format_message().split())) from error
