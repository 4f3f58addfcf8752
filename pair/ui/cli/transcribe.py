"""`pair transcribe`."""

import asyncio
import sys
from pathlib import Path
from typing import NoReturn

import click
from tqdm import tqdm

from pair.config import VoiceConfig
from pair.errors import PairError
from pair.features.meetings.transcript import refuse_if_private
from pair.privacy.plain import plain
from pair.repository import repository_of
from pair.speech import model_files, transcriber
from pair.speech.messages import News, Progress, Said
from pair.ui.project_data import current_config


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Download the speech model without asking, if it is not here yet.")
def transcribe(file: Path, yes: bool) -> None:
    """Print the text of a recording, as it is transcribed on this machine. Nothing is stored."""
    config, file = current_config(), file.absolute()
    repository = repository_of(file.parent)
    refuse_if_private(file, repository.top if repository else Path.cwd(), config.private)
    try:
        model_files.find(config.voice.model)
    except model_files.NotDownloadedError:
        _download(config.voice, yes)
    printed = 0
    with tqdm(unit="s", leave=False, disable=None) as bar:

        def tell(news: News) -> None:
            nonlocal printed
            _show_progress(bar, news)
            if isinstance(news, Said):
                printed += 1
                with bar.external_write_mode():
                    click.echo(plain(news.text))

        asyncio.run(transcriber.transcribe(config.voice, file, tell))
    if not printed:
        raise PairError(f"{file}: nothing is said in it.")


def _download(voice: VoiceConfig, yes: bool) -> None:
    needs = f"Speech needs the model {model_files.with_size(voice.model)}."
    may_ask = sys.stdin.isatty()
    if not (yes or (may_ask and click.confirm(f"{needs} Download it from Hugging Face?", err=True))):
        raise PairError(f"{needs} With --yes it is downloaded from Hugging Face, once.")
    with tqdm(desc="Downloading", unit="B", unit_scale=True, leave=False, disable=None) as bar:
        asyncio.run(transcriber.download(voice, lambda news: _show_progress(bar, news)))


def _show_progress(bar: "tqdm[NoReturn]", news: News) -> None:
    if isinstance(news, Progress):
        bar.total = news.total and round(news.total)
        bar.update(round(news.done) - bar.n)
