"""Reading a transcript: WebVTT, SRT or plain text, as Zoom, Teams and people write them."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pair import limits
from pair.errors import PairError
from pair.features.meetings import captions, text
from pair.language.transcript_lines import CLOCK, LABEL, NAME, Line, spoken
from pair.privacy.masking import mask
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.private import is_private

_HEAD_CHARS = 4000
_STAMPED = re.compile(rf"[\[(]?({CLOCK})(?:[.,]\d+)?(?: ?[AP]M)?[\])]?\s+(.+)")
# A line that says who speaks next: in Zoom's captions, in Zoom's chat, and in what Teams copies.
_HEADINGS = (
    re.compile(rf"\[(?P<speaker>[^\[\]]+)\] (?P<time>{CLOCK})"),
    re.compile(
        rf"(?:[\d-]{{10}} )?(?P<time>{CLOCK})\s++From\s++"
        r"(?P<speaker>.{1,200}?)(?:\s++to\s++[^:]++)?\s?:\s*(?P<said>.*)"
    ),
    re.compile(rf"(?P<speaker>{NAME})(?:\s{{2,}}|\t)(?P<time>{CLOCK})"),
)
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
# No sentence ends with these, and none begins with those.
_LEADS_ON = re.compile(
    r"(?:,|\b(?:a|an|the|to|of|for|with|from|by|at|into|and|or|but|if|than|our|their|only|unless|until|because|will"
    r"|we|I|\w+['’]ll))$"
)
_FOLLOWS_ON = re.compile(r"(?:and|or|but|by|after|before|until|unless|only|because|for|to|with|of|than|except)\b")
# Text is not wrapped at fewer columns.
_NARROWEST = 30


def refuse_if_private(file: Path, root: Path, in_config: tuple[str, ...]) -> None:
    """`root` is the project, to which the config's `private` patterns apply."""
    # A file outside the project is named from `/`, so a pattern that is a full path counts for it too.
    private = (*map(os.path.expanduser, in_config), *patterns_in(root, in_config))
    for path in (file, file.resolve()):
        if is_private(str(path.relative_to(root if path.is_relative_to(root) else path.anchor)), private):
            raise PairError(f"{file}: it is a private file, which Pair never reads.")


def read(file: Path, root: Path, private: tuple[str, ...]) -> list[Line]:
    """What was said, masked."""
    refuse_if_private(file, root, private)
    source = plain(text.decode(text.read_bytes(file, limits.TRANSCRIPT_BYTES), file))
    rows = [row.replace("\xa0", " ").strip() for row in mask(source).split("\n")]
    origin = plain(file.name)
    if any(captions.TIMING.match(row) for row in rows) or source.lstrip().startswith("WEBVTT"):
        return list(captions.read(rows, origin))
    if file.suffix.lower() in (".vtt", ".srt") and any(len(row) > 1 and not row.isdigit() for row in rows):
        raise PairError(f"{file}: it has no cue, such as 00:00:01.000 --> 00:00:04.000. Name plain text .txt.")
    return list(_plain_lines(rows, origin))


def typed(number: int, said: str, time: str) -> list[Line]:
    """The user's own `number`th line in the chat, which may be a paste of several."""
    lines = _plain_lines([row.strip() for row in said.split("\n")], "chat")
    return [replace(line, number=number, time=time) for line in lines]


def _plain_lines(rows: list[str], origin: str) -> Iterator[Line]:
    speaker, time, caption = "", "", 0
    last: Line | None = None
    # A row may be a whole meeting, and its beginning is enough to tell who speaks.
    rows, tails = [row[:_HEAD_CHARS] for row in rows], [row[_HEAD_CHARS:] for row in rows]
    widths, closed = _paragraphs(rows)
    for number, (row, tail) in enumerate(zip(rows, tails, strict=True), 1):
        if heading := next(filter(None, (pattern.fullmatch(row) for pattern in _HEADINGS)), None):
            speaker, time, row = heading["speaker"], heading["time"], heading.groupdict().get("said", "")
            caption += 1
        if speaker and row:
            yield Line(origin, number, row + tail, speaker, time, caption)
        elif row:
            stamped = _STAMPED.fullmatch(row)
            named, said = spoken(_BULLET.sub("", stamped[2] if stamped else row))
            line = Line(origin, number, said + tail, named, stamped[1] if stamped else "")
            if last and said == row and not _starts_afresh(row):
                above = rows[last.number - 1]
                is_full = closed[number - 1] and _NARROWEST <= widths[last.number - 1] <= len(above) + len(
                    row.split()[0]
                )
                if _is_wrapped(above, row, is_full and last.number == number - 1):
                    line = replace(line, speaker=last.speaker, time=last.time, goes_on=True)
            yield (last := line)


def _paragraphs(rows: list[str]) -> tuple[list[int], list[bool]]:
    """For each row, how wide its paragraph is, and whether a sentence ends before the next item or blank row does."""
    widths = [width for _, group in groupby(rows, bool) for width in _widest(list(group))]
    closed, is_closed = [], False
    for row in reversed(rows):
        is_closed = bool(row) and (is_closed or row.endswith(_SENTENCE_ENDS))
        closed.append(is_closed)
        is_closed = is_closed and not _BULLET.match(row)
    return widths, closed[::-1]


def _widest(rows: list[str]) -> list[int]:
    return [max(map(len, rows))] * len(rows)


def _starts_afresh(row: str) -> bool:
    return row.startswith(("#", "[")) or bool(LABEL.fullmatch(re.split(r"\**:", row.lstrip("*"))[0]))


def _is_wrapped(above: str, row: str, is_full: bool) -> bool:
    """Whether `row` goes on from the one above. `is_full` if its first word would not have fitted there.

    Notes often have a point a row and no full stops, so the lack of one says nothing.
    """
    if above.startswith("#") or above.endswith(":") or LABEL.fullmatch(above):
        return False
    if above.endswith(_SENTENCE_ENDS):
        return is_full
    if _LEADS_ON.search(above) or _FOLLOWS_ON.match(row):
        return True
    is_mid_sentence = row[0].islower() and not _BULLET.sub("", above)[0].islower()
    return not above.istitle() and (is_mid_sentence or (is_full and not re.match(r"(?:I|We|Let)\b|\w+ will ", row)))
