"""The identifiers near the cursor, and writing spoken words as them: `retry budget` as `retryBudget`."""

import re
from collections.abc import Sequence

_LINES_AROUND = 60
_MOST = 24
_LONGEST = 40
_IDENTIFIER = re.compile(r"(?<!\w)[A-Za-z_]\w*", re.ASCII)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# `the list is empty` is English, though the code has `is_empty`.
_LITTLE_WORDS = re.compile(r"a|an|the|is|are|was|has|have|can|should|do|does|not|no|to|of|in|on|at|as|by|for|from|with")


def near(lines: Sequence[str], line: int) -> tuple[str, ...]:
    """The names of several words around `line`, nearest first. Whisper can spell those of one word."""
    around = range(max(line - 1 - _LINES_AROUND, 0), min(line + _LINES_AROUND, len(lines)))
    nearest_first = sorted(around, key=lambda index: abs(index + 1 - line))
    names = dict.fromkeys(name for index in nearest_first for name in _IDENTIFIER.findall(lines[index]))
    return tuple(name for name in names if len(name) <= _LONGEST and len(_WORD.findall(name)) > 1)[:_MOST]


def respelled(text: str, hints: Sequence[str]) -> str:
    """`text` with each hint's words written as the hint. Of two with the same words, the earlier wins."""
    by_letters: dict[str, str] = {}
    patterns = []
    for hint in sorted(hints, key=lambda hint: -len(_letters(hint))):
        words = _WORD.findall(hint)
        is_english = any(_LITTLE_WORDS.fullmatch(word.lower()) for word in (words[0], words[-1]))
        patterns.append(("_?" if is_english else "[ _-]?").join(words))
        by_letters.setdefault(_letters(hint), hint)

    def respell(found: re.Match[str]) -> str:
        return found[0] if found[0] in hints else by_letters[_letters(found[0])]

    def part(found: re.Match[str]) -> str:
        """With hints before it, Whisper may run one into the next words, as in `maxDelayDefined`."""
        words, letters = _WORD.findall(found[0]), _letters(found[0])
        is_run_on = letters not in by_letters and any(known in letters for known in by_letters)
        return " ".join(words).lower() if is_run_on and words[1:] else found[0]

    text = _IDENTIFIER.sub(part, text)
    return re.sub(rf"\b(?:{'|'.join(patterns)})\b", respell, text, flags=re.I | re.A) if patterns else text


def _letters(name: str) -> str:
    return "".join(_WORD.findall(name)).lower()
