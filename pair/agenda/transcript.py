"""Reading a transcript: WebVTT, SRT or plain text, as Zoom, Teams and people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pair import limits
from pair.agenda import text
from pair.errors import PairError
from pair.privacy.masking import mask
from pair.privacy.plain import plain
from pair.privacy.private import is_private

_LINE_CHARS = 4000
_CLOCK = r"\d\d?:\d\d?(?::\d\d?)?"
_TIMING = re.compile(rf"({_CLOCK})(?:[.,]\d+)?\s*-->\s*\d")
_CUE_ID = re.compile(r"\d+|[0-9a-f-]{8,}(?:/[\d-]+)?", re.IGNORECASE)
_NOT_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_NAME = r"[^\W\d][\w.'’-]*(?:,? (?:[\w.'’-]+|\([^()]{1,30}\))){0,4}"
_SPEAKER = re.compile(rf"(?:>> ?|\*\*)?({_NAME})(?:\*\*)?:(?:\*\*)?\s+(.+)|\[({_NAME})\]:?\s+(.+)")
_ANY_SPEAKER = re.compile(r"([^:<>]{1,60}): (.+)")
_STAMPED = re.compile(rf"[\[(]?({_CLOCK})(?:[.,]\d+)?(?: ?[AP]M)?[\])]?\s+(.+)")
# A line that says who speaks next: in Zoom's captions, in Zoom's chat, and in what Teams copies.
_HEADINGS = (
    re.compile(rf"\[(?P<speaker>[^\[\]]+)\] (?P<time>{_CLOCK})"),
    re.compile(
        rf"(?:[\d-]{{10}} )?(?P<time>{_CLOCK})\s++From\s++"
        r"(?P<speaker>.{1,200}?)(?:\s++to\s++[^:]++)?\s?:\s*(?P<said>.*)"
    ),
    re.compile(rf"(?P<speaker>{_NAME})(?:\s{{2,}}|\t)(?P<time>{_CLOCK})"),
)
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")
# What people put before a colon in their notes, which is nobody's name.
_LABEL = re.compile(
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
    # A caption ends where the screen is full, so its sentence may go on in the next.
    is_caption: bool = False

    @property
    def citation(self) -> str:
        place = f"chat line {self.number}" if self.origin == "chat" else f"{self.origin}:{self.number}"
        return ", ".join(filter(None, (place, self.time, self.speaker)))


def read(file: Path, root: Path, private: tuple[str, ...]) -> list[Line]:
    """What was said, masked. `root` is the project, to which the `private` patterns apply."""
    for path in (file, file.resolve()):
        if is_private(str(path.relative_to(root if path.is_relative_to(root) else path.anchor)), private):
            raise PairError(f"{file}: it is a private file, which Pair never reads.")
    source = plain(text.decode(text.read_bytes(file, limits.TRANSCRIPT_BYTES)))
    rows = [row.replace("\xa0", " ").strip()[:_LINE_CHARS] for row in mask(source).split("\n")]
    origin = plain(file.name)
    if any(_TIMING.match(row) for row in rows) or source.lstrip().startswith("WEBVTT"):
        return list(_captions(rows, origin))
    if file.suffix.lower() in (".vtt", ".srt") and any(len(row) > 1 and not row.isdigit() for row in rows):
        raise PairError(f"{file}: it has no cue, such as 00:00:01.000 --> 00:00:04.000. Name plain text .txt.")
    return list(_plain_lines(rows, origin))


def typed(number: int, said: str, time: str) -> list[Line]:
    """The user's own `number`th line in the chat, which may be a paste of several."""
    lines = _plain_lines([row.strip()[:_LINE_CHARS] for row in said.split("\n")], "chat")
    return [replace(line, number=number, time=time) for line in lines]


def _captions(rows: list[str], origin: str) -> Iterator[Line]:
    import html

    from webvtt import Caption

    cues = list(_cues(rows))
    # Zoom heads each cue with a display name, which may be `iPhone de Marie` or a telephone number.
    heads = [bool(_ANY_SPEAKER.fullmatch(payload[0][1])) for _, payload in cues if payload]
    is_headed = 2 * sum(heads) > len(heads) > 1
    for time, payload in cues:
        # Before Teams had voice tags, it gave the speaker a line of their own.
        speaker = ""
        if len(payload) > 1 and re.fullmatch(r"[A-Z][\w'’-]+,?(?: [A-Z][\w'’-]+){1,2}", payload[0][1]):
            speaker, payload = payload[0][1], payload[1:]
        for number, row in payload:
            caption = Caption(text=row)
            words = html.unescape(caption.text)
            named, said = (html.unescape(caption.voice), words) if caption.voice else _spoken(words)
            headed = is_headed and not named and number == payload[0][0] and _ANY_SPEAKER.fullmatch(words)
            if headed and not _LABEL.fullmatch(headed[1]):
                named, said = headed.groups()
            speaker = named or speaker
            if said := " ".join(plain(said).split()):
                yield Line(origin, number, said, plain(speaker), time, is_caption=True)


def _cues(rows: list[str]) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each cue's start and its numbered rows. A cue runs to the next one, whatever blank lines lie between."""
    filled = [(index + 1, row) for index, row in enumerate(rows) if row]
    time, payload, is_speech = "", list[tuple[int, str]](), False
    for position, (number, row) in enumerate(filled):
        stands_apart = number > 1 and not rows[number - 2]
        precedes_cue = position + 1 < len(filled) and _TIMING.match(filled[position + 1][1])
        if timing := _TIMING.match(row):
            yield time, payload
            parts = ["0", *timing[1].split(":")][-3:]
            time, payload, is_speech = ":".join(part.zfill(2) for part in parts), [], True
        elif stands_apart and _NOT_SPEECH.match(row):
            is_speech = False
        elif is_speech and not (
            precedes_cue and (_CUE_ID.fullmatch(row) or (payload and stands_apart and rows[number]))
        ):
            payload.append((number, row))
    yield time, payload


def _plain_lines(rows: list[str], origin: str) -> Iterator[Line]:
    speaker = time = ""
    for number, row in enumerate(rows, 1):
        if heading := next(filter(None, (pattern.fullmatch(row) for pattern in _HEADINGS)), None):
            speaker, time, row = heading["speaker"], heading["time"], heading.groupdict().get("said", "")
        if speaker and row:
            yield Line(origin, number, row, speaker, time, is_caption=True)
        elif row:
            stamped = _STAMPED.fullmatch(row)
            named, said = _spoken(_BULLET.sub("", stamped[2] if stamped else row))
            yield Line(origin, number, said, named, stamped[1] if stamped else "")


def _spoken(row: str) -> tuple[str, str]:
    """Who speaks, if the row begins with a name, and what they say."""
    found = _SPEAKER.fullmatch(row)
    name, said = filter(None, found.groups()) if found else ("", row)
    words = re.sub(r"\(.*\)", "", name).split()
    is_name = len(words) == 1 or not any(word[0].islower() for word in (*words[:1], *words[-1:]))
    return (name, said) if is_name and not _LABEL.fullmatch(name) else ("", row)
