"""A message as the lines that `pair chat --plain` and `pair replay` print."""

from pair import limits

ACTION_MARK = "·· "
TOO_LONG = f"Not sent: a chat line holds at most {limits.CHAT_LINE_CHARS:,} characters."


def lines_of(text: str, actions: str | None) -> list[str]:
    """Pair's text as it is, with its action line under it."""
    return [*(text.split("\n") if text else []), *([ACTION_MARK + actions] if actions else [])]
