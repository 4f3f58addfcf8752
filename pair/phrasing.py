"""Small turns of phrase that every part of Pair needs. Clients import this, so it imports nothing."""


def counted(count: int, noun: str) -> str:
    """`1 file`, or `2 files`."""
    return f"{count} {noun}{'s' * (count != 1)}"


def clipped(text: str, chars: int) -> str:
    """At most `chars` long, ellipsis included."""
    return text if len(text) <= chars else f"{text[: chars - 1]}…"


def one_line(text: str) -> str:
    return " ".join(text.split())
