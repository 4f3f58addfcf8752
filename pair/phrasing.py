"""Small turns of phrase that every part of Pair needs. Clients import this, so it stays on the standard library."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """`1 file`, or `2 files`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def tally(failed: int | None, passed: int | None) -> str:
    """`1 failed, 3 passed`, without a count that is zero or unknown."""
    return ", ".join(f"{count} {word}" for count, word in ((failed, "failed"), (passed, "passed")) if count)


def clipped(text: str, chars: int) -> str:
    """`text` cut to at most `chars` characters, the closing ellipsis included."""
    return text if len(text) <= chars else f"{text[: chars - 1]}…"


def first_few(names: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 2 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def listed(names: Sequence[str], most: int = 3) -> str:
    """`a and b`, `a, b and c`, or past `most` names `a, b and 2 more`."""
    if names[most:]:
        return first_few(names, most - 1)
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def one_line(text: str) -> str:
    return " ".join(text.split())


def sentence(text: str) -> str:
    """`text` with a full stop, unless it has an ending of its own."""
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def folded(text: str) -> str:
    """`text` made ready for comparing, whatever its case, spacing and apostrophes."""
    return " ".join(text.replace("’", "'").casefold().split())
