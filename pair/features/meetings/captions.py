"""Reading the cues of WebVTT and SRT: who says what, without the markup and without what rolls over from the last."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from pair.language.transcript_lines import CLOCK, LABEL, NAME, Line, spoken
from pair.privacy.plain import plain

TIMING = re.compile(rf"({CLOCK})(?:[.,]\d+)?\s*-->\s*\d")
_CUE_ID = re.compile(r"\d+|[0-9a-f-]{8,}(?:/[\d-]+)?", re.IGNORECASE)
_NOT_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_ANY_SPEAKER = re.compile(r"([^:<>]{1,60}): (.+)")
_NAME_ROW = re.compile(r"(?!(?:We|Let|The|Use|Our|This)\b)[A-Z][\w'’-]+,?(?: [A-Z][\w'’-]+){1,2}")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]*)>")
# Only the tags that the formats have, since SRT does not escape the `<` of `Vec<String>`.
_MARKUP = re.compile(
    r"</?(?:[bciusv]|ruby|rt|lang|font|span)(?:\.[\w.-]+)?>|<(?:lang|(?i:font)|span)\s[^<>]*>"
    rf"|</(?:[BIU]|FONT)>|(?<!\w)<[BIU]>|<{CLOCK}\.\d+>|\{{\\[^{{}}]*\}}"
)
_ENTITY = re.compile(r"&#?\w+;")
_TURN_MARK = re.compile(r"^(?:>> ?|[-–](?: |(?=[A-Z])))")
_NEXT_TURN = re.compile(rf"(?<=[.?!]) (?=- |{NAME}: [A-Z])| (?=>> )")
_FEWEST_ROLLED = 3
_MOST_ROLLED = 200

Rows = list[tuple[int, str]]


def read(rows: list[str], origin: str) -> Iterator[Line]:
    cues = [(time, payload) for time, payload in _cues(rows) if payload]
    # Zoom heads each cue with a display name, which may be `iPhone de Marie` or a telephone number.
    is_headed = 2 * sum(bool(_ANY_SPEAKER.fullmatch(payload[0][1])) for _, payload in cues) > len(cues) > 1
    # Before Teams had voice tags, it gave the speaker a row of their own in every cue.
    has_name_rows = 2 * sum(_starts_with_name(payload) for _, payload in cues) > len(cues) and any(
        payload[1:] and not payload[1][1][0].islower() for _, payload in cues
    )
    on_screen: list[Line] = []
    for caption, (time, payload) in enumerate(cues, 1):
        first = Line(origin, 0, "", "", time, caption)
        if has_name_rows and _starts_with_name(payload):
            first, payload = replace(first, speaker=payload[0][1]), payload[1:]
        lines = list(_turns(first, payload, is_headed))
        yield from _new_among(lines, on_screen)
        on_screen = lines


def _starts_with_name(payload: Rows) -> bool:
    return len(payload) > 1 and bool(_NAME_ROW.fullmatch(payload[0][1]))


def _turns(blank: Line, payload: Rows, is_headed: bool) -> Iterator[Line]:
    """A cue's rows, each split where the voice changes."""
    speaker = blank.speaker
    for number, row in payload:
        parts = ["", *_VOICE.split(row)]
        for voice, marked_up in zip(map(_words, parts[::2]), parts[1::2], strict=True):
            speaker = voice or speaker
            words = _words(marked_up)
            for index, turn in enumerate([words] if voice else _NEXT_TURN.split(words)):
                bare = turn if voice else _TURN_MARK.sub("", turn)
                named, said = ("", bare) if voice else spoken(bare)
                is_head = is_headed and not (voice or named or index) and number == payload[0][0]
                if is_head and (headed := _ANY_SPEAKER.fullmatch(bare)) and not LABEL.fullmatch(headed[1]):
                    named, said = headed.groups()
                speaker = named or (speaker if bare == turn else "")
                if said:
                    yield replace(
                        blank, number=number, text=said, speaker=speaker, goes_on=None if bare == turn else False
                    )


def _words(marked_up: str) -> str:
    text = _MARKUP.sub("", re.sub(r"<br ?/?>", " ", marked_up))
    return " ".join(plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)).split())


def _new_among(lines: list[Line], before: list[Line]) -> Iterator[Line]:
    """Rolling captions begin with the end of the cue before: its last row or more, or at least a few words."""
    old, new = ([(word, line.speaker) for line in cue for word in line.text.split()] for cue in (before, lines))
    fewest = min(_FEWEST_ROLLED, len(before[-1].text.split())) if before else 1

    def is_repeat(count: int) -> bool:
        pairs = zip(old[-count:], new[:count], strict=True)
        return all(word == again and speaker_now in (speaker, "") for (word, speaker), (again, speaker_now) in pairs)

    repeated = next(filter(is_repeat, range(min(len(old), len(new), _MOST_ROLLED), fewest - 1, -1)), 0)
    speaker = before[-1].speaker if repeated else ""
    for line in lines:
        words = line.text.split()
        if words[repeated:]:
            speaker = line.speaker or (speaker if line.goes_on is None or repeated else "")
            yield replace(
                line, text=" ".join(words[repeated:]), speaker=speaker, goes_on=None if repeated else line.goes_on
            )
        repeated = max(0, repeated - len(words))


def _cues(rows: list[str]) -> Iterator[tuple[str, Rows]]:
    """Each cue's start and its numbered rows. A cue runs to the next one, whatever blank lines lie between."""
    filled = [(index + 1, row) for index, row in enumerate(rows) if row]
    time, payload, is_speech = "", Rows(), False
    for position, (number, row) in enumerate(filled):
        stands_apart = number > 1 and not rows[number - 2]
        precedes_cue = position + 1 < len(filled) and TIMING.match(filled[position + 1][1])
        if timing := TIMING.match(row):
            yield time, payload
            parts = ["0", *timing[1].split(":")][-3:]
            time, payload, is_speech = ":".join(part.zfill(2) for part in parts), [], True
        elif stands_apart and _NOT_SPEECH.match(row):
            is_speech = False
        elif is_speech and not (precedes_cue and _is_cue_id(row, bool(payload), stands_apart, bool(rows[number]))):
            payload.append((number, row))
    yield time, payload


def _is_cue_id(row: str, follows_words: bool, stands_apart: bool, touches_cue: bool) -> bool:
    """Of the last row before a cue. It may also be a number that ends what was said."""
    if _CUE_ID.fullmatch(row):
        return stands_apart or touches_cue
    return follows_words and stands_apart and touches_cue
