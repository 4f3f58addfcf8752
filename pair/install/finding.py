"""What one of `pair doctor`'s checks found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A check's result. With `warn` Pair works with something missing, and with `fail` not as it was configured."""

    status: Literal["ok", "warn", "fail"]
    text: str
    mend: str | None


def ok(text: str) -> Finding:
    return Finding("ok", text, None)


def warn(text: str, mend: str) -> Finding:
    return Finding("warn", text, mend)


def fail(text: str, mend: str) -> Finding:
    return Finding("fail", text, mend)
