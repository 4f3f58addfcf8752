"""The part of a run's output that is worth showing."""

from pair.readers.report import Output

_EXCERPT_CHARS = 2_000


def ending_of(shown: Output, chars: int = _EXCERPT_CHARS) -> str:
    text = "\n".join(shown.lines[-100:])
    if len(text) > chars:
        text = text[-chars:].partition("\n")[2] or text[-chars:]
    return text.strip("\n")


def excerpt_from(shown: Output, at: int) -> str:
    """The first failure, and the summary that ends the run."""
    rest = "\n".join(shown.lines[at : at + _EXCERPT_CHARS])
    if len(rest) <= _EXCERPT_CHARS and len(shown.lines) <= at + _EXCERPT_CHARS:
        return rest.strip("\n")
    ending = "\n…\n" + ending_of(shown, _EXCERPT_CHARS // 4)
    opening = rest[: _EXCERPT_CHARS - len(ending)]
    return (opening.rpartition("\n")[0] or opening) + ending
