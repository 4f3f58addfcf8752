"""What all outside text goes through before it is stored, shown or sent."""

from pair.privacy.masking import mask
from pair.privacy.plain import plain


def cleaned(text: str) -> str:
    """Escape sequences go first, since one in the middle of a secret would hide it from the mask."""
    return mask(plain(text))


def cleaned_line(text: str) -> str:
    """The same on one line, with single spaces."""
    return " ".join(cleaned(text).split())
