"""`pair inspect-run`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from pair.privacy.cleaning import mask_for_output
from pair.readers.clip import Clip
from pair.readers.numbers import shown
from pair.readers.read import read_run
from pair.readers.reading import Reading
from pair.repository import repository_of
from pair.ui.cli.options import echo_json, json_option

_CHUNK_BYTES = 1024 * 1024


@click.command("inspect-run")
@click.option("--command", required=True, metavar="CMD", help="The command line, as it was typed.")
@click.option("--exit", "exit_code", required=True, type=int, metavar="N", help="Its exit code.")
@json_option
def inspect_run(command: str, exit_code: int, as_json: bool) -> None:
    """Show how Pair reads a command's output, given on standard input. Nothing is stored.

    With nothing piped in, the run is judged by its command and exit code alone.
    """
    cwd = Path.cwd()
    repository = repository_of(cwd)
    root = repository.top if repository else cwd
    reading = read_run(command, exit_code, _piped_output(), cwd, root, mask_for_output(command))
    if as_json:
        crash = reading.crash
        echo_json(
            {
                "kind": reading.kind,
                "red": reading.red,
                "passed": reading.passed,
                "failed": reading.failed,
                "failing": reading.failing,
                "places": [str(place) for place in reading.places],
                "crash": crash and {"what": crash.what, "place": crash.place and str(crash.place)},
            }
        )
    else:
        click.echo("\n".join(_summary(reading)))


def _piped_output() -> bytes | None:
    if sys.stdin is None or sys.stdin.isatty():
        return None
    clip = Clip()
    while chunk := sys.stdin.buffer.read(_CHUNK_BYTES):
        clip.add(chunk)
    return clip.bytes()


def _summary(reading: Reading) -> Iterator[str]:
    verdict = "Interrupted" if reading.interrupted else "Red" if reading.red else "Green"
    what = {"tests": "a test run", "build": "a build or check", "other": "a command"}[reading.kind]
    counts = [f"{count} {word}" for count, word in ((reading.passed, "passed"), (reading.failed, "failed")) if count]
    yield f"{verdict}: " + ", ".join([what + (f" ({reading.tool})" if reading.tool else ""), *counts]) + "."
    if not (reading.complete or reading.red or reading.interrupted):
        yield "It ran no tests, stopped early or hid its result, so it clears only the tests that it names."
    if crash := reading.crash:
        yield f"It crashed{f' at {crash.place}' if crash.place else ''}: {crash.what}"
    for failure in reading.failures:
        yield f"✗ {failure.id}"
        if detail := ": ".join(str(part) for part in (failure.place, failure.message) if part):
            yield f"    {detail}"
    failing = set(reading.failing)
    yield from (f"✗ {problem.place}: {problem.message}" for problem in reading.problems if problem.id not in failing)
    yield from (f"{measure.label}: {shown(measure)} ({measure.better} is better)" for measure in reading.measures)
