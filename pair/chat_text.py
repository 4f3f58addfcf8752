"""A message as the lines that `pair chat --plain` and `pair replay` print."""

from typing import Any

from pair import limits

ACTION_MARK = "·· "
TOO_LONG = f"Not sent: a chat line holds at most {limits.CHAT_LINE_CHARS:,} characters."


def lines_of(message: dict[str, Any]) -> list[str]:
    """Pair's text as it is, with its action line under it. The user's own words give nothing."""
    if message.get("speaker") == "you":
        return []
    text = message.get("text")
    lines: list[str] = text.split("\n") if text else []
    if actions := message.get("actions"):
        lines.append(ACTION_MARK + actions)
    return lines
