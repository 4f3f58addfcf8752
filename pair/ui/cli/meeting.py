"""`pair meeting`."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pair.errors import PairError
from pair.times import json_time
from pair.ui.cli.options import echo_json, json_option

if TYPE_CHECKING:
    from pair.daemon.client import Connection, Json
    from pair.features.meetings.occurrence import Agenda
    from pair.models.knowledge import Proposal
    from pair.models.promise import Promise

_WEEK_DAYS = 7


@click.group(invoke_without_command=True)
@click.option(
    "--days", type=click.IntRange(1, 31), default=_WEEK_DAYS, show_default=True, help="How far ahead to list."
)
@json_option
@click.pass_context
def meeting(ctx: click.Context, days: int, as_json: bool) -> None:
    """List what your calendars hold, print a brief, or take notes from a transcript.

    A calendar that cannot be read is named on standard error, and the others are still listed.
    """
    if ctx.invoked_subcommand:
        return
    from pair.language.times import spelled

    now = datetime.now(UTC)
    coming = _agenda(now, days).occurrences
    if as_json:
        echo_json(
            [
                {
                    "title": one.title,
                    "startsAt": json_time(one.starts_at),
                    "endsAt": json_time(one.ends_at),
                    "allDay": one.all_day,
                    "meeting": one.is_meeting,
                }
                for one in coming
            ]
        )
        return
    for one in coming:
        day, _, start = spelled(one.starts_at, now).rpartition(" ")
        span = "all day" if one.all_day else f"{start}–{one.ends_at.astimezone():%H:%M}"
        click.echo(f"{day:<14}  {span:<11}  {one.title}{'' if one.is_meeting or one.all_day else ' (no brief)'}")
    if not coming:
        click.echo('Nothing is coming in the files that the config names under "calendars".')


def _agenda(now: datetime, days: int) -> "Agenda":
    from pair.features.meetings.occurrence import Agenda
    from pair.ui.project_data import current_config

    if not (paths := current_config().calendars):
        return Agenda()
    from pair.features.meetings.calendars import read

    agenda = read(paths, now, now + timedelta(days=days))
    for problem in agenda.problems:
        click.echo(f"pair: {problem}", err=True)
    return agenda


@meeting.command()
@click.argument("title", nargs=-1)
@json_option
def brief(title: tuple[str, ...], as_json: bool) -> None:
    """Print the brief for the meeting that is on or within a day, or for TITLE. With no meeting, a stand-up."""
    import asyncio

    from pair.features.meetings.wording import STAND_UP, brief_of, next_meeting
    from pair.git import lineage
    from pair.models.meeting import Meeting, meetings_in
    from pair.models.work import recent_subjects
    from pair.privacy.plain import plain
    from pair.ui.project_data import project_data

    now, name = datetime.now(UTC), plain(" ".join(title))
    planned = [one for one in _agenda(now, _WEEK_DAYS if name else 1).occurrences if one.is_meeting]
    with project_data() as (db, project):
        # A folder that Pair has not seen has no rows, and so an empty brief.
        known = project.id if project else 0
        ahead = [Meeting(**one.model_dump(exclude={"all_day", "is_meeting"})) for one in planned]
        begun = [one for one in meetings_in(db, known, "running") if one.origin == "hand"]
        chosen = next_meeting([*begun, *ahead], now, name)
        times = (chosen.starts_at, chosen.previous_at) if chosen else ()
        moved = asyncio.run(lineage.successors(Path(project.root), recent_subjects(db, known))) if project else {}
        made = brief_of(db, known, now, chosen.title if chosen else name or STAND_UP, *times, successors=moved)
    if as_json:
        when = {"startsAt": json_time(made.starts_at), "since": json_time(made.since), "metBefore": made.met_before}
        parts = {"done": made.done, "open": made.open, "promises": made.promises, "decisions": made.decisions}
        echo_json({"title": made.title, **when, **parts})
    else:
        click.echo(made.text(now, None))


@meeting.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def notes(file: Path, as_json: bool) -> None:
    """Find the decisions, open questions and commitments in a transcript or a recording, and propose them."""
    path = os.path.normpath(file.absolute())
    said = _tell_daemon(f"notes {path}")
    from pair.features.meetings.wording import findings_of
    from pair.models.meeting import Meeting, latest_meetings
    from pair.ui.project_data import project_data

    if not as_json:
        click.echo(said)
    with project_data() as (db, project):
        same = Meeting.transcript == path, Meeting.state == "noted"
        for read in latest_meetings(db, project.id, 1, *same) if project else ():
            findings = [_finding_json(number, row) for number, row in findings_of(db, read).items()]
            if as_json:
                echo_json({"title": read.title, "findings": findings, "trouble": read.trouble or None})
            elif findings:
                click.echo("`pair meeting accept N…` keeps some, and `all` all.")


def _finding_json(number: int, row: "Proposal | Promise") -> dict[str, object]:
    from pair.models.knowledge import Proposal

    if isinstance(row, Proposal):
        kind: dict[str, object] = {"kind": row.kind}
    else:
        due = {"when": row.phrase or None, "dueAt": json_time(row.due_at)}
        kind = {"kind": "commitment", "owner": row.owner or None, **due}
    return {"number": number, **kind, "text": row.text, "source": row.source, "quote": row.quote}


@meeting.command()
@click.argument("numbers", nargs=-1, required=True)
def accept(numbers: tuple[str, ...]) -> None:
    """Keep those NUMBERS of the last notes, or `all`, as knowledge and promises."""
    click.echo(_tell_daemon(f"accept {' '.join(numbers)}"))


@meeting.command()
@click.argument("numbers", nargs=-1, required=True)
def drop(numbers: tuple[str, ...]) -> None:
    """Let those NUMBERS of the last notes go, or `all`."""
    click.echo(_tell_daemon(f"drop {' '.join(numbers)}"))


def _follow(connection: "Connection") -> list["Json"]:
    """What the daemon says until it is done. A recording's progress is shown meanwhile, and Ctrl-C cancels its task."""
    from tqdm import tqdm

    messages, task = [], None
    with tqdm(bar_format="{desc}", leave=False, disable=None, delay=1) as bar:
        try:
            while (reply := connection.receive())["type"] != "done":
                if reply["type"] == "message":
                    messages.append(reply)
                elif reply["type"] == "progress":
                    task = reply["task"]
                    bar.set_description_str(reply["text"], refresh=False)
                    bar.update()
        except KeyboardInterrupt:
            if task:
                connection.send({"type": "command", "text": f"cancel {task}"})
            raise
    return messages


def _tell_daemon(argument: str) -> str:
    from pair.daemon import client

    with client.greeted(Path.cwd()) as connection:
        connection.send({"type": "command", "id": 1, "text": f"meeting {argument}"})
        messages = _follow(connection)
    if errors := [message["text"] for message in messages if message["kind"] == "error"]:
        raise PairError(errors[0])
    return "\n".join(message["text"] for message in messages)
