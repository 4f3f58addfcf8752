"""`pair recall`."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime

import click

from pair.errors import PairError
from pair.ui.cli.options import echo_json, json_option


# A word such as `--force` or `-x` is something to look for.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=5, show_default=True, help="The most matches to print.")
@json_option
def recall(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search this project's earlier sessions and its knowledge, best matches first.

    With `-` for WORDS, read a query a line from standard input and print a JSON array a line.
    """
    from pair.search import wording
    from pair.search.search import search
    from pair.ui.project_data import current_config, family_data

    piped = words == ("-",)
    with family_data() as (db, family):
        meaning = family is not None and current_config().recall.meaning and _has_model()
        for query in _queries() if piped else [" ".join(words)]:
            hits = search(db, family, query, limit, datetime.now(UTC), meaning=meaning) if family else []
            # A view held open while standard input is awaited would go stale, and hold up forgetting.
            db.commit()
            if as_json or piped:
                echo_json([wording.as_json(hit.entry) for hit in hits])
            else:
                click.echo(wording.render(hits))


def _queries() -> Iterator[str]:
    from pair import limits

    while line := sys.stdin.buffer.readline(limits.CHAT_LINE_CHARS):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(limits.CHAT_LINE_CHARS)
        yield line.decode(errors="replace")


def _has_model() -> bool:
    from pair.search.meaning import embedder

    try:
        embedder(download=False)
    except PairError as error:
        click.echo(f"pair: {error} Searching by words alone.", err=True)
        return False
    return True
