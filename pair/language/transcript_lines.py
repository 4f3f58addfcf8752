"""A line of a meeting's record, and who speaks in it."""

import re
from dataclasses import dataclass

CLOCK = r"\d\d?:\d\d?(?::\d\d?)?"
NAME = r"[^\W\d][\w.'’-]*(?:,? (?:[\w.'’-]+|\([^()]{1,30}\))){0,4}"
_SPEAKER = re.compile(rf"(?:>> ?|\*\*)?({NAME})(?:\*\*)?:(?:\*\*)?\s+(.+)|\[({NAME})\]:?\s+(.+)")
# What people put before a colon in their notes, which is nobody's name.
LABEL = re.compile(
    r"(?:\w+ )?(?:decisions?|decided|agreed|resolved|actions?|items?|todo|ai|questions?|q|a|answer|open|tbd|notes?|x)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Line:
    # Where it is: the file's name or `chat`, and the line there.
    origin: str
    number: int
    text: str
    speaker: str = ""
    time: str = ""
    # Which caption it is part of, from 1, or 0 for typed text. A caption's sentence may go on in the next.
    caption: int = 0
    # Whether it goes on with the line before, where the layout shows that.
    goes_on: bool | None = None
    # How many more lines of the file a sentence takes up.
    more_lines: int = 0

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def citation(self) -> str:
        place = f"chat line {self.number}" if self.origin == "chat" else f"{self.origin}:{self.number}"
        return ", ".join(filter(None, (place, self.time, self.speaker)))


def spoken(row: str) -> tuple[str, str]:
    """Who speaks, if the row begins with a name, and what they say."""
    found = _SPEAKER.fullmatch(row)
    name, said = filter(None, found.groups()) if found else ("", row)
    words = re.sub(r"\(.*\)", "", name).split()
    is_name = len(words) == 1 or not any(word[0].islower() for word in (*words[:1], *words[-1:]))
    return (name, said) if is_name and not LABEL.fullmatch(name) else ("", row)
