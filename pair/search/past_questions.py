"""Telling a question about the project's past from any other."""

import re

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SIGNS = (
    rf"yesterday|the other day|last (?:time|night|week|month|year|session|sprint|{_DAYS})",
    r"(?:days?|weeks?|months?|years?|sessions?|while) ago|(?:earlier|previous|past|old) sessions?",
    r"(?:did|didn't|had|have|haven't|were|weren't|why do|why don't) we",
    r"(?:what|why|how|when|where|which \w+) (?:did|was) i(?! just)|did i (?:ever|already|say|try)",
    r"(?:didn't|haven't) i|have i (?:ever|already|seen|tried)",
    r"why (?:was|were) .{1,80} (?:chosen|picked|ruled out|turned down)",
    r"we(?:'ve| have| had)?(?: already| once| ever)? "
    r"(?:tried|decided|chose|picked|agreed|discussed|talked|rejected|dropped|said|settled|ruled)",
    r"(?:do|can|don't) you (?:remember|recall)|remember (?:when|why|how|what)",
    r"remind me (?:why|what|how|when|where|which)",
    r"(?:what|which) (?:was|were|is|are) (?:our|the) (?:decision|conclusion|convention|constraint|open question)s?",
    rf"(?:did|was|were|happened)\b.{{0,80}}\b(?:in (?:{_MONTHS})|on {_DAYS})",
)
_LOOKS_BACK = re.compile(rf"\b(?:{'|'.join(_SIGNS)})\b", re.IGNORECASE)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)


def looks_back(question: str) -> bool:
    return _LOOKS_BACK.search(" ".join(_CODE.sub(" ", question).replace("’", "'").split())) is not None
