"""Reading a model's reply into draft lines, whether it is JSON, part of some JSON, or free text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pydantic_core import from_json

from pair.features.debrief.model.claims import Role

_REPLY_CHARS = 8_000
_DRAFTS_PER_REPLY = 24

# The order in which an unmarked line is tried. `fix test_x` can stand as an open line, but is better as the step.
ROLES: tuple[Role, ...] = ("done", "first", "open")

_HEADING = re.compile(
    r"[\s>]*(?:#+\s*|[-*•]\s+|[0-9]+[.)]\s+)?"
    r"(?:(?:session |today's )?(?:note|debrief|summary)(?:\s*:\s*|\s+[-–—]\s+|\s+(?=[✓✔○]))|(?<=# )debrief\s+)*",
    re.IGNORECASE,
)
_MARKS: dict[Role, re.Pattern[str]] = {
    "done": re.compile(r"(?:[✓✔✅]\ufe0f?\s*|done:\s*)+", re.IGNORECASE),
    "open": re.compile(r"(?:○\s*|open:\s*)+", re.IGNORECASE),
    "first": re.compile(r"(?:tomorrow\b[,:]?\s*(?:first\b[,:]?\s*)?|(?:first|next)(?: step)?[,:]\s*)", re.IGNORECASE),
}
_BREAK = re.compile(r"\n|(?<=[\w\"`)][.!])\s+|(?=[✓✔✅○]|Tomorrow, first)")


class Draft(NamedTuple):
    """A line as the model gave it. Free text may leave its role open, and cites nothing."""

    role: Role | None
    text: str
    cites: tuple[str, ...] = ()
    place: str = ""


def drafts(reply: str) -> list[Draft]:
    reply = reply[:_REPLY_CHARS]
    found = list(_from_json(reply)) or list(_from_text(reply))
    return found[:_DRAFTS_PER_REPLY]


def unmarked(text: str) -> tuple[Role | None, str]:
    """The role that a line's mark gives it, and its words without heading, mark or full stop."""
    text = " ".join(re.sub(r"\*\*(?=\S)([^*]+)\*\*", r"\1", text).split())
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    role, mark = next(((role, mark) for role, marks in _MARKS.items() if (mark := marks.match(text))), (None, None))
    return role, text[mark.end() if mark else 0 :].rstrip(" .!,;:")


def _from_json(reply: str) -> Iterator[Draft]:
    try:
        # A string that the reply breaks off in is dropped, since half a line can say something else.
        data = from_json(reply[reply.index("{") :].encode(errors="replace"), allow_partial=True)
    except ValueError:
        return
    for role in ROLES:
        value = data.get(role)
        for item in value if isinstance(value, list) else [value]:
            fields = item if isinstance(item, dict) else {"text": item}
            text, cites, place = fields.get("text"), fields.get("facts") or [], fields.get("place")
            if isinstance(text, str):
                ids = tuple(map(str, cites if isinstance(cites, list) else [cites]))
                yield Draft(role, unmarked(text)[1], ids, place if isinstance(place, str) else "")


def _from_text(reply: str) -> Iterator[Draft]:
    for piece in _BREAK.split(reply):
        role, text = unmarked(piece)
        if text:
            yield Draft(role, text)
