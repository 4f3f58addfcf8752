"""`pair memory`: listing knowledge, and moving memory in and out as JSON Lines."""

import io
import itertools
import shutil
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from pair import paths
from pair.atomic import replace_file
from pair.errors import PairError
from pair.ui.cli.forget import forget
from pair.ui.cli.options import json_option
from pair.ui.cli.projects import projects
from pair.ui.cli.views import print_view

if TYPE_CHECKING:
    from tqdm import tqdm

    from pair.search.importing import Outcome
    from pair.search.store import Draft


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def memory(ctx: click.Context, as_json: bool) -> None:
    """Show this project's knowledge, promises, routines and tuning, and where each came from."""
    if not ctx.invoked_subcommand:
        print_view("memory", as_json)


memory.add_command(forget)
memory.add_command(projects)


@memory.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@click.option(
    "--all", "everything", is_flag=True, help="A whole backup: the chat, goals, notes, commits and tests too."
)
def export(file: str, everything: bool) -> None:
    """Write this project's knowledge, with authors and citations, as JSON Lines to FILE or standard output."""
    from pair.models.entry import connection_of
    from pair.search import export_format
    from pair.ui.project_data import family_data

    if (
        file != "-"
        and Path(file).resolve().parent == paths.data_folder()
        and Path(file).name.startswith(paths.DATABASE)
    ):
        raise PairError(f"{file} is Pair's own database. Export to another file.")
    with family_data() as (db, family):
        if family is None:
            raise PairError(f"Pair has no memory of {Path.cwd()}, so nothing was exported. Run this in the project.")
        lines = iter(export_format.written(connection_of(db), family, everything=everything))
        first = list(itertools.islice(lines, 1))
        if not first and file != "-" and Path(file).is_file() and Path(file).stat().st_size:
            hint = "" if everything else " --all exports the chat and the notes too."
            raise PairError(f"There is nothing to export, so {file} was left as it is.{hint}")
        with _progress("Exporting", itertools.chain(first, lines)) as counted:
            encoded = (f"{line}\n".encode() for line in counted)
            if file == "-":
                sys.stdout.buffer.writelines(encoded)
                sys.stdout.buffer.flush()
            else:
                _save(Path(file), encoded)


@memory.command("import")
@click.argument("file", required=False, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--agent", type=click.Choice(["claude", "codex", "gemini", "aider"]), help="Read that agent's transcripts."
)
def import_(file: Path | None, agent: str | None) -> None:
    """Read JSON Lines from FILE, or standard input with `-`, into this project.

    Importing twice adds nothing. If a line is bad, nothing is imported.

    With --agent, it reads what it can of that agent's transcripts of this project: those in the file or folder
    FILE, or else those where the agent keeps them.
    """
    from pair.search import export_format

    if agent:
        _import_transcripts(agent, file)
    elif file is None or file.is_dir():
        raise click.UsageError("Name a FILE, or `-` for standard input, or an --agent.")
    else:
        origin = "Standard input" if str(file) == "-" else click.format_filename(file)
        with click.open_file(file, "rb") as stream:
            _import(export_format.read(cast(io.BufferedReader, stream), origin), origin)


def _import_transcripts(agent: str, path: Path | None) -> None:
    from pair.git.project import identify
    from pair.transcripts.entries import FORMATS, Transcripts
    from pair.ui.project_data import current_config

    config = current_config()
    found = Transcripts(agent, identify(Path.cwd(), config.session_roots), config)
    if not (files := found.files(path)):
        raise PairError(f"There is no transcript of {agent}'s in {path or FORMATS[agent].kept_in(found.project.root)}.")
    _import(enumerate(found.entries(files)), "the transcripts")
    if passed_over := found.report():
        click.echo(passed_over)


def _import(drafts: Iterable[tuple[int, "Draft"]], origin: str) -> None:
    from pair.search import importing
    from pair.ui.project_data import current_config, settled_family

    with _progress("Checking", drafts) as lines, importing.checked(lines, origin) as entries:
        family = settled_family()
        with _progress("Importing", total=entries.count) as bar:
            outcome = importing.write(paths.database_file(), family, entries, bar.update)
    click.echo(_summary(outcome))
    if current_config().recall.meaning:
        _embed(family)


@memory.command()
def history() -> None:
    """Read git's history into recall now. A session does so by itself, unless the project has been forgotten."""
    from pair.git.project import identify
    from pair.models import database
    from pair.search.commit_index import allow_history, catch_up
    from pair.ui.project_data import current_config, settled_family

    family, root = settled_family(), identify(Path.cwd(), current_config().session_roots).root
    with closing(database.connect(paths.database_file())) as connection, database.explained(paths.database_file()):
        allow_history(connection, family)
    count = 0
    with _progress("Reading") as bar:
        for read in catch_up(paths.database_file(), family, root):
            bar.update(read)
            count += read
    click.echo(f"Commits read: {count:,}.")


def _embed(family: int) -> None:
    from pair.search.meaning import embed_pending

    def show(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    try:
        with _progress("Embedding") as bar:
            embed_pending(paths.database_file(), family, progress=show)
    except PairError as error:
        click.echo(f"pair: {error} The entries can be found by their words.", err=True)


def _summary(outcome: "Outcome") -> str:
    parts = [f"Imported {outcome.added:,} {'entry' if outcome.added == 1 else 'entries'}."]
    if outcome.updated:
        parts.append(f"Brought up to date: {outcome.updated:,}.")
    if outcome.known:
        parts.append(f"Already here: {outcome.known:,}.")
    if outcome.conflicts:
        parts.append(f"Left out, because other entries here have their ids: {outcome.conflicts:,}.")
    return " ".join(parts)


def _progress(doing: str, items: Iterable[Any] | None = None, total: int | None = None) -> "tqdm[Any]":
    """Shown on a terminal only, and only once the work has taken a moment."""
    from tqdm import tqdm

    # Left to itself, tqdm draws nothing on a terminal that reports no size.
    columns, rows = shutil.get_terminal_size()
    return tqdm(
        items, doing, total, leave=False, ncols=columns - 1, nrows=rows, unit=" entries", disable=None, delay=0.3
    )


def _save(file: Path, chunks: Iterable[bytes]) -> None:
    """An earlier export stays whole until this one is."""
    if file.exists() and not file.is_file():
        with file.open("wb") as device:
            device.writelines(chunks)
        return
    try:
        replace_file(file.resolve(), chunks)
    except OSError as error:
        raise PairError(f"Cannot write {file}: {error.strerror}.") from error
