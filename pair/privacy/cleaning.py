"""What all outside text goes through before it is stored, shown or sent."""

import re
from collections.abc import Callable, Iterator

from pair.privacy.masking import MASK, mask
from pair.privacy.plain import plain

# A password such as `postgres` or `1234` is also a folder's name or a count.
_TELLING = re.compile(r"(?=.*[^A-Za-z_-])\S{6,200}|\S{10,200}")


def cleaned(text: str) -> str:
    """`text` without escape sequences and then masked, since one inside a secret would hide it from the mask."""
    return mask(plain(text))


def cleaned_line(text: str) -> str:
    """`text` cleaned and on one line, with single spaces."""
    return " ".join(cleaned(text).split())


def mask_for_output(command: str) -> Callable[[str], str]:
    """A mask that also knows the secrets of `command`, which its program may print with no name beside them."""
    secrets = sorted(filter(_TELLING.fullmatch, set(_secrets_in(plain(command)))), key=len, reverse=True)
    if not secrets:
        return mask
    echo = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, secrets))})(?![A-Za-z0-9])")
    return lambda text: echo.sub(MASK, mask(text))


def _secrets_in(text: str) -> Iterator[str]:
    first, *kept = mask(text).split(MASK)
    start = len(first)
    for number, following in enumerate(kept, 1):
        end = len(text) - len(following) if number == len(kept) else text.find(following, start + 1)
        if end < start:
            return
        yield text[start:end]
        start = end + len(following)
