"""`pair race`. Orders go to the daemon as `/race`, and how the race stands is read from the database."""

import contextlib
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from pair import paths
from pair.daemon import client, lock
from pair.errors import PairError
from pair.features.races.arguments import RESUME_PARAMETERS, START_PARAMETERS
from pair.models.race_terms import Terms, validated
from pair.ui.cli.options import echo_json, json_option

if TYPE_CHECKING:
    from pair.models.race import Race

_LOOK_SECONDS = 0.25
_LOOKS_PER_READ = 20
_RESTARTS = 10


@click.group()
def race() -> None:
    """Race two coding agents against a check, and keep only the measured winner."""


@race.command(params=list(START_PARAMETERS))
def start(**arguments: Any) -> None:
    """Start a race for GOAL. The check runs first in an untouched worktree, and then you are asked once."""
    from pair.git.worktrees import repository_at

    terms = validated(Terms(**arguments))
    repository_at(Path.cwd())
    with _Follower() as follower:
        follower.order(f"start {terms.line()}")
        try:
            found = follower.follow(lambda race: race.baseline is not None or race.state != "confirming")
            if found.baseline is None:
                raise PairError(found.reason or "The race was stopped.")
            if not terms.yes:
                _ask(follower)
        except (KeyboardInterrupt, click.Abort):
            follower.order("stop")
            raise
        if arguments["wait"]:
            follower.to_the_end()
        click.echo("The race has started. `pair race watch` follows it.")


def _ask(follower: "_Follower") -> None:
    click.echo("Start the race, and merge its winners? [y/N] ", nl=False)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        click.echo()
    if answer.strip().lower() not in ("y", "yes"):
        follower.order("stop")
        raise PairError("No race was started." if answer else "No race was started. --yes answers the question.")
    follower.order("yes")


@race.command()
@json_option
def status(as_json: bool) -> None:
    """Show how the latest race stands, round by round."""
    from pair.features.races.wording import NO_RACE, in_shell, status_text
    from pair.models.race import WORKING, latest_race
    from pair.ui.cli.race_json import status_data
    from pair.ui.project_data import project_data

    with project_data() as (db, project):
        found = latest_race(db, project.id) if project else None
        if as_json:
            echo_json(found and status_data(db, found))
        else:
            click.echo(status_text(db, found, in_shell) if found else NO_RACE)
            if found and found.state in WORKING and lock.holder() is None:
                click.echo("The daemon is not running. `pair race watch` starts it, and the race goes on.")


@race.command()
def watch() -> None:
    """Print each round as it ends. Exit 0 if the goal was met, and 1 if not."""
    with _Follower() as follower:
        follower.order("watch")
        follower.to_the_end()


@race.command(context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
def note(text: tuple[str, ...]) -> None:
    """Give both racers TEXT in the next brief."""
    _order(f"note {shlex.quote(' '.join(text))}")


@race.command()
@click.argument("racer")
def takeover(racer: str) -> None:
    """Stop RACER, and hand its worktree to you. The other one races on."""
    _order(f"takeover {shlex.quote(racer)}")


@race.command()
def stop() -> None:
    """Stop the race and tear it down. What it has merged and proved stays."""
    _order("stop")


@race.command(params=list(RESUME_PARAMETERS))
@click.option("--wait", is_flag=True, help="Print each round, and exit 0 only if the goal was met.")
def resume(rounds: int | None, wait: bool) -> None:
    """Let a held or blocked race go on."""
    with _Follower() as follower:
        follower.skip_what_was_said()
        follower.order(f"resume --rounds {rounds}" if rounds else "resume")
        if wait:
            follower.to_the_end()
        follower.follow(lambda race: True)


def _order(text: str) -> None:
    with _Follower() as follower:
        for said in follower.order(text):
            click.echo(said)


def _last_write() -> int:
    try:
        return Path(f"{paths.database_file()}-wal").stat().st_mtime_ns
    except OSError:
        return 0


class _Follower:
    """It keeps a connection, so that the daemon knows that someone watches, and brings back a daemon that has died."""

    def __init__(self) -> None:
        self._last_message = 0
        self._race: int | None = None
        self._is_blocked = False
        self._restarts = 0

    def __enter__(self) -> Self:
        self._connect()
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def order(self, text: str) -> list[str]:
        """What the daemon says until it is done with the order."""
        return [message["text"] for message in self._connection.command(f"race {text}")]

    def skip_what_was_said(self) -> None:
        self._look()

    def follow(self, is_enough: Callable[["Race"], bool]) -> "Race":
        while True:
            written = _last_write()
            found, news = self._look()
            for text in news:
                click.echo(text)
            if is_enough(found):
                return found
            # Opening the database costs far more than asking whether it has changed.
            for _ in range(_LOOKS_PER_READ):
                time.sleep(_LOOK_SECONDS)
                if not self._connection.is_open():
                    self._reconnect()
                if _last_write() != written:
                    break

    def to_the_end(self) -> None:
        try:
            found = self.follow(lambda race: race.state in ("met", "stopped") or self._is_blocked)
        except KeyboardInterrupt:
            click.echo("\nThe race goes on. `pair race stop` ends it.", err=True)
            raise
        sys.exit(0 if found.state == "met" else 1)

    def _connect(self) -> None:
        self._connection = client.greeted(Path.cwd(), client.environment())

    def _reconnect(self) -> None:
        self._connection.close()
        self._restarts += 1
        if self._restarts > _RESTARTS:
            raise PairError("The daemon keeps stopping. `pair doctor` may say why.")
        with contextlib.suppress(client.NoDaemonError):
            self._connect()
            self.order("watch")

    def _look(self) -> tuple["Race", list[str]]:
        from pair.features.races.wording import NO_RACE, halt_text, in_shell
        from pair.models.message import Message
        from pair.models.race import HALTED, Race, latest_race
        from pair.models.task import Task
        from pair.ui.project_data import project_data

        with project_data() as (db, project):
            found = db.get(Race, self._race) if self._race else latest_race(db, project.id) if project else None
            if found is None:
                raise PairError(NO_RACE)
            # A resumed race stays held until its task has a slot.
            task = db.get(Task, found.task_id) if found.task_id else None
            self._race, self._is_blocked = found.id, task is not None and task.state == "blocked"
            new = [db.get(Message, number) for number in found.said if number > self._last_message]
            self._last_message = max(found.said, default=0)
            news = {message.id: message.text for message in new if message and message.kind != "error"}
            if found.state in HALTED and self._last_message in news:
                # A race's last words before it halts name commands, which are others in a shell.
                news[self._last_message] = halt_text(db, found, in_shell)
            return found, list(news.values())
