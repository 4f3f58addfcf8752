"""Finding the identifiers, paths and numbers in a text that its evidence lacks. It goes by shape, not by language."""

import re

# ASCII only, because Chinese and Japanese put no space between a name and the next word.
_TOKEN = re.compile(r"(?:(?<![\w-])--?(?=[a-z]))?\w+(?:(?:::|[./\\]|(?<=[0-9]),(?=[0-9]))\w+)*", re.ASCII)
_CODE_SPAN = re.compile(r"`([^`]+)`")
_CODE_LIKE = re.compile(r"^-|[_./\\:0-9]|[a-z][A-Z]")
_ACRONYM = re.compile(r"([A-Z]{2,})s?")
_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")
_NUMBER = r"[0-9]+(?:[.,][0-9]+)*"
_QUANTITY = re.compile(rf"v?({_NUMBER})[a-z]*")


def invented(text: str, evidence: str) -> list[str]:
    """Each of them once. Plain words are not judged here."""
    in_backticks = {word for span in _CODE_SPAN.findall(text) for word in _TOKEN.findall(span)}
    missing = (
        token[0]
        for token in _TOKEN.finditer(text)
        if _is_lacking(token[0], evidence, as_code=token[0] in in_backticks or text.startswith("()", token.end()))
    )
    return list(dict.fromkeys(missing))


def holds(evidence: str, name: str) -> bool:
    """As a whole name or a whole part of a path: `ws.py` is in `src/ws.py`, but not in `news.py`."""
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", evidence, re.ASCII | re.IGNORECASE) is not None


def _is_lacking(word: str, evidence: str, *, as_code: bool) -> bool:
    if quantity := _QUANTITY.fullmatch(word):
        return not _readings(quantity[1]) & _numbers_in(evidence)
    if as_code:
        return not holds(evidence, word)
    if acronym := _ACRONYM.fullmatch(word):
        return acronym[1].casefold() not in evidence.casefold()
    return bool(_CODE_LIKE.search(word)) and not _ABBREVIATION.fullmatch(word) and not holds(evidence, word)


def _numbers_in(evidence: str) -> set[str]:
    """`1,5` may be one number or, as in a call's arguments, two."""
    written = re.findall(_NUMBER, evidence)
    return {reading for number in written for part in (number, *number.split(",")) for reading in _readings(part)}


def _readings(number: str) -> set[str]:
    """Languages differ on which of `.` and `,` marks the decimals and which the thousands."""
    return {number.replace(",", "."), re.sub(r"[.,](?=[0-9]{3}(?![0-9]))", "", number)}
