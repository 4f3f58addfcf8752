"""The environment of the user who started a race: what may be stored of it, and what a new daemon must not lack."""

import re
from collections.abc import Mapping

from pair.privacy.masking import mask

_PLACES = re.compile(r"(PATH|HOME|DIR|ROOT|PREFIX|VIRTUAL_ENV)$|^(LANG|LC_\w+|CC|CXX)$")
_SECRETS = re.compile(r"(^|_)((API)?KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?)(_|$)", re.IGNORECASE)
# Without these an agent would turn to its maker's server instead of the user's choice.
_ADDRESSES = re.compile(r"(API_BASE|BASE_URL|ENDPOINT|OLLAMA_HOST|_PROXY)$", re.IGNORECASE)
# A shorter value would also be found where it is no secret.
_SECRET_CHARS = 8


def storable(env: Mapping[str, str]) -> dict[str, str]:
    """Where things are, such as PATH."""
    return {name: value for name, value in env.items() if _PLACES.search(name) and not _is_secret(name, value)}


def needed_names(env: Mapping[str, str]) -> list[str]:
    """The keys and the servers, whose values are never stored."""
    return sorted(name for name, value in env.items() if value and (_SECRETS.search(name) or _ADDRESSES.search(name)))


def secrets_in(env: Mapping[str, str]) -> list[str]:
    """Longest first, since one may hold another."""
    values = (value for name, value in env.items() if len(value) >= _SECRET_CHARS and _SECRETS.search(name))
    return sorted(values, key=len, reverse=True)


def _is_secret(name: str, value: str) -> bool:
    return bool(_SECRETS.search(name)) or mask(value) != value
