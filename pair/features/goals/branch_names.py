"""The goal that a branch's name gives."""

import re

from pair.privacy.cleaning import cleaned

_TRUNKS = frozenset({"main", "master", "trunk", "develop", "development", "dev", "staging", "production", "head"})
_RELEASE = re.compile(
    r"((release|rel|stable|hotfix|version)s?[-_/]?)?v?\d+([._-](\d+|x))*([-.]?(rc|alpha|beta)\.?\d*)?"
)
_TICKET = re.compile(r"^(\d+|[A-Z][A-Z0-9]+-\d+)[-_]")


def goal_of(branch: str) -> str | None:
    """`fix/reconnect-after-sleep` gives `reconnect after sleep`. Trunks and release numbers give none."""
    # Once it is split into words, a key's shape no longer shows.
    name = cleaned(branch).rpartition("/")[2]
    if name.lower() in _TRUNKS or _RELEASE.fullmatch(name.lower()):
        return None
    words = " ".join(re.split(r"[-_\s]+", _TICKET.sub("", name))).strip()
    return words if any(character.isalpha() for character in words) else None
