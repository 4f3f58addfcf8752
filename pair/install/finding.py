"""What one of `pair doctor`'s checks found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """`warn`: Pair works, with something missing. `fail`: it does not, or not as it was configured to."""

    status: Literal["ok", "warn", "fail"]
    text: str
    mend: str | None


def ok(text: str) -> Finding:
    return Finding("ok", text, None)


def warn(text: str, mend: str) -> Finding:
    return Finding("warn", text, mend)


def fail(text: str, mend: str) -> Finding:
    return Finding("fail", text, mend)
