"""The copy of the config that stands while the user's own is broken. It holds no secret."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pair.atomic import replace_file
from pair.config import Config
from pair.privacy.masking import mask

_SWITCHED_OFF = ("model", "watcherModel", "decisionModel", "board")
_THINNED = ("testOnSave", "racers", "models")


def keep(config: Config, file: Path) -> None:
    """A copy that cannot be written leaves the one before it: half of one would drop the `private` patterns."""
    content = json.dumps(_without_secrets(config.model_dump(mode="json", by_alias=True, exclude_unset=True))).encode()
    with suppress(OSError):
        if not file.exists() or file.read_bytes() != content:
            replace_file(file, [content])


def _without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    """A masked command or address would be another one, so whatever needs the secret is left out whole."""
    off = {key: None for key in _SWITCHED_OFF if _holds_secret(settings.get(key))}
    thinned = {
        key: {name: entry for name, entry in settings[key].items() if not _holds_secret(entry)}
        for key in _THINNED
        if key in settings
    }
    return settings | off | thinned


def _holds_secret(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_secret, value.values()))
    # A flag and its value are two arguments.
    text = " ".join(value) if isinstance(value, list) else value
    return isinstance(text, str) and mask(text) != text
