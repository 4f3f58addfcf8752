"""Finding a speech model on this machine, and downloading one. The extra is imported only for a hub's model."""

import io
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pair.config import DEFAULT_SPEECH_MODEL
from pair.errors import PairError

# Without its own tokenizer.json, faster-whisper would fetch one unasked.
_NEEDED = ("model.bin", "config.json", "tokenizer.json", "vocabulary.*")


class NotDownloadedError(PairError):
    """The model is a hub's, and is not on this machine yet."""


def check(model: str) -> None:
    """Raise for what can be known at once: there is no extra, or the model's folder has no model."""
    if find_spec("faster_whisper") is None:
        raise PairError("Speech needs Pair's `voice` extra: run `pipx install --force '.[voice]'` in Pair's clone.")
    if is_folder(model) and (missing := _missing(Path(model))):
        raise PairError(f'"voice.model": {model} has no {missing}, so it is no Whisper model in CTranslate2\'s format.')


def with_size(model: str) -> str:
    """The model's name, and how large a download it is if that is known without asking the hub."""
    return f"{model} (about 490 MB)" if model == DEFAULT_SPEECH_MODEL else model


def is_folder(model: str) -> bool:
    return model.startswith("/")


def find(model: str) -> Path:
    """The model's folder. Nothing is asked of the network."""
    check(model)
    if is_folder(model):
        return Path(model)
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(_repository(model), _NEEDED[0])
    if not isinstance(weights, str) or _missing(Path(weights).parent):
        raise NotDownloadedError(f"The speech model {model} is not on this machine yet.")
    return Path(weights).parent


def download(model: str, progress: Callable[[int, int], None]) -> None:
    """Fetch the model into Hugging Face's cache. `progress` is told how many bytes are there, and of how many."""
    from huggingface_hub import snapshot_download
    from tqdm.auto import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, name: str = "", **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.n and self.total:
                progress(int(self.n), int(self.total))

    repository, wanted = _repository(model), [*_NEEDED, "preprocessor_config.json"]
    try:
        folder = snapshot_download(repository, allow_patterns=wanted, token=False, tqdm_class=Bar)
    # The hub passes on the errors of its HTTP client, which share no base with its own.
    except Exception as error:
        reason = getattr(error, "strerror", None) or type(error.__cause__ or error).__name__
        raise PairError(f"Cannot download the speech model {repository} ({reason}).") from error
    if missing := _missing(Path(folder)):
        raise PairError(f"{repository} has no {missing}, so it is no Whisper model in CTranslate2's format.")


def _repository(model: str) -> str:
    if "/" in model:
        return model
    from faster_whisper.utils import _MODELS

    if model not in _MODELS:
        raise PairError(f'"voice.model" is a folder, a hub\'s OWNER/NAME, or one of: {", ".join(_MODELS)}.')
    return str(_MODELS[model])


def _missing(folder: Path) -> str | None:
    return next((name for name in _NEEDED if not any(folder.glob(name))), None)
