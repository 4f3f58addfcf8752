"""Cutting a record's lines into sentences, and joining those that run over several captions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pair.language.transcript_lines import Line
from pair.privacy.masking import mask

_SENTENCE_CHARS = 400
_READ_CHARS = 4000
_MURMURS = 3
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.|i\.e\.|[ap]\.m\.)(?<!\b(?:vs|Dr|Mr|Ms)\.)(?!(?<=etc\.) [a-z])\s+|(?<=[。！？])"
)
# A listener's word or two, such as `Mm-hmm.`
_MURMUR = re.compile(r"\S{1,7}(?: \S{1,5})?[.!]")


def sentences(lines: Sequence[Line]) -> list[Line]:
    """Each at the line where it begins, however many captions it runs over."""
    found: list[Line] = []
    for line in lines:
        parts = [part for part in _SENTENCE_END.split(line.text.replace("’", "'")) if part]
        last = _last_spoken(found, line.speaker)
        if parts and found and _runs_on(found[last], line):
            text, more = f"{found[last].text} {parts.pop(0)}", line.number - found[last].number
            found[last] = replace(found[last], text=text, more_lines=more)
        found += [replace(line, text=part) for part in parts]
    # A secret may have been apart from its name, by a caption's end or by markup.
    return [replace(sentence, text=mask(sentence.text)[:_READ_CHARS]) for sentence in found]


def _last_spoken(said: Sequence[Line], speaker: str) -> int:
    """The index of the last sentence, but for the murmurs of others, which Teams puts between a speaker's captions."""
    for index in range(len(said))[: -_MURMURS - 2 : -1] if speaker else ():
        if said[index].speaker == speaker or not _MURMUR.fullmatch(said[index].text):
            return index
    return -1


def _runs_on(last: Line, line: Line) -> bool:
    is_same_voice = bool(last.caption and line.caption) and line.speaker in (last.speaker, "")
    begins_anew = last.caption != line.caption and re.match(r"(?:I|We|Let|So|OK|Okay)\b", line.text)
    is_unfinished = last.text[-1] not in ".!?。！？" and len(last.text) + len(line.text) < _SENTENCE_CHARS
    if line.goes_on is not None:
        return line.goes_on and is_unfinished
    return is_same_voice and is_unfinished and not begins_anew
