"""What makes a failure the same one again."""

import hashlib
import re
from collections.abc import Iterable

from pair.phrasing import one_line

# Line numbers go too: they shift with every edit above them while the failure stays.
_INCIDENTAL = re.compile(
    r"0x[0-9a-fA-F]++"
    r"|(?:/private)?/(?:tmp|var/folders|var/tmp|dev/shm|run/user)/[^\s'\"]*+|\btmp\w{6,}+"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]{0,15}\d)(?=\d{0,15}[a-f])[0-9a-f]{12,}+\b"
    r"|\b\d{4}[-/]\d\d[-/]\d\dT?|(?<!\d)\d\d?:\d\d:\d\d(?:[.,]\d++)?|\b1\d{9}(?:\d{3})?(?:\.\d++)?\b"
    r"|datetime\([\d, ]++"
    r"|(?<![\w.])\d[\d.]*+ ?(?:[nµum]?s|secs?|seconds?)\b"
    r"|(?<=[A-Za-z]):\d++(?::\d++)?|(?<=\.\d):\d{4,5}\b"
    r"|(?i:\b(?:line|pid|port|seed|goroutine|thread)[ =:]++\d++)|==\d++=="
    r"|@[0-9a-f]{6,8}\b|(?<=' )\(\d++\)"
)


def signature_of(parts: Iterable[str]) -> str:
    """A short digest that ignores order, addresses, times and temporary paths."""
    steady = sorted({one_line(_INCIDENTAL.sub("", part)) for part in parts})
    return hashlib.sha256("\n".join(steady).encode(errors="replace")).hexdigest()[:16]
