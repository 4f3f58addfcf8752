"""Telling a model's refusal from the text that it was asked for."""

import re

_REFUSAL = re.compile(
    r"[*_]*(?:(?:(?:i'm|i am) )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an ai[\w ]*)?[*_,.! ]*(?:but )?"
    r"i(?: can't| cannot| can not| won't| will not| don't have|(?:'m| am) (?:unable|not able))\b",
    re.IGNORECASE,
)


def declines(reply: str) -> bool:
    return _REFUSAL.match(reply.replace("’", "'")) is not None
