"""Telling that a change takes a hard-coded secret out of the code and reads it from the environment instead."""

import re
from collections.abc import Sequence

from pair.privacy.masking import MASK

_READ = re.compile(
    r"\benviron\b|\b(?:get_?env|lookup_?env|fetch_env|GetEnvironmentVariable)\w*+\W{0,2}\(|\benv(?:\.\w|\[|\(|!|::var)"
    r"|(?-i:\$\{?[A-Z][A-Z0-9_]{2,})|\$_?ENV\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"[A-Za-z_]\w*+")
_ASSIGNED = re.compile(r"(\w++)(?:: [^=]++)?\s*+:?=")


def reads_instead(masked: str, written: Sequence[str]) -> str | None:
    """The line of `written` that does what the `masked` line did, with a value from the environment."""
    lead = masked.partition(MASK)[0]
    before_literal = re.split(r"""[bfr]?["'`](?=[^"'`]*+$)""", lead)[0]
    names = _NAME.findall(before_literal)
    loaded = {found[1] for line in written if _READ.search(line) and (found := _ASSIGNED.search(line))}
    for line in written if names else ():
        # The last name before the secret is the variable, the key or the function that it was given to.
        value = line.partition(names[-1])[2]
        if _READ.search(value) or not loaded.isdisjoint(_NAME.findall(value)):
            return line
    return None
