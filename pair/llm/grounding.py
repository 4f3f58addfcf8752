"""Finding the names, paths and numbers in a model's words that its evidence does not hold."""

import re

_TOKEN = re.compile(r"(?:(?<![\w-])--?(?=[^\W\d]))?\w+(?:(?:::|[./\\-]|(?<=[0-9]),(?=[0-9]{3}(?![0-9])))\w+)*")
_CODE_SPAN = re.compile(r"`[^`]+`")
_CODE_LIKE = re.compile(r"^-|[_./\\:0-9]|[a-z][A-Z]|[A-Z]{2}")
_QUANTITY = re.compile(r"([0-9]+(?:[.,][0-9]+)*)(?:-?[a-zµ]+)?")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\W*$")
_PROSE = frozenset({"i", "ok", "e.g", "i.e", "and/or", "pair", "neovim"})
_SPELLED = {
    "two": "2",
    "twice": "2",
    "three": "3",
    "four": "4",
    "five": "5",
    "six": "6",
    "seven": "7",
    "eight": "8",
    "nine": "9",
    "ten": "10",
    "eleven": "11",
    "twelve": "12",
    "twenty": "20",
    "hundred": "100",
}


def invented(text: str, evidence: str) -> list[str]:
    """The names, paths and numbers in `text` that `evidence` lacks, each once. Plain words are not judged."""
    spans = [span.span() for span in _CODE_SPAN.finditer(text)]
    missing = (
        token[0]
        for token in _TOKEN.finditer(text)
        if _is_lacking(token, evidence, as_code=any(start < token.start() < end for start, end in spans))
    )
    return list(dict.fromkeys(missing))


def _is_lacking(token: re.Match[str], evidence: str, *, as_code: bool) -> bool:
    word = token[0]
    if quantity := _QUANTITY.fullmatch(word):
        return not _holds_number(evidence, quantity[1])
    if number := _SPELLED.get(word.lower()):
        return not _holds_number(evidence, number) and not _holds(evidence.lower(), word.lower())
    if word.lower() in _PROSE and not as_code:
        return False
    starts_sentence = _SENTENCE_START.search(token.string, 0, token.start()) is not None
    if as_code or _CODE_LIKE.search(word) or token.string.startswith("()", token.end()):
        uncapitalised = word[0].lower() + word[1:] if starts_sentence else word
        return not _holds(evidence, word) and not _holds(evidence, uncapitalised)
    # A capital inside a sentence marks a proper name, such as Redis.
    return word[0].isupper() and not starts_sentence and not _holds(evidence.lower(), word.lower())


def _holds(evidence: str, name: str) -> bool:
    """As a whole name or a whole part of a path: `ws.py` is in `src/ws.py`, but not in `news.py`."""
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", evidence) is not None


def _holds_number(evidence: str, number: str) -> bool:
    digits = "(?:,(?=[0-9]{3}))?".join(re.escape(digit) for digit in number.replace(",", ""))
    if re.search(rf"(?<!\w)(?<![0-9]\.){digits}(?![0-9]|\.[0-9]|,[0-9]{3})", evidence):
        return True
    return any(value == number and _holds(evidence.lower(), word) for word, value in _SPELLED.items())
