"""Checking a model's wording of a remark: it neither reverses the moment's fact nor adds one."""

import re

from pair.llm.declining import declines
from pair.llm.grounding import invented

MOST_WORDS = 30

_PLACE = re.compile(r"([\w./-]+):([0-9]+)")
_NOT = r"(?:\bnot|n't|\bnever|\bno longer|\bstopped)(?: \w+)?"
_PASS = r"(?:pass(?:es|ed|ing)?|green|fixed|resolved|succe(?:eds|eded)|work(?:s|ing))\b"
_FAIL = r"(?:fail\w*|red|broken?)\b"
_NOT_PASSING = re.compile(rf"{_NOT} {_PASS}|{_NOT} work\b")
# What held earlier, or would hold after a fix, says nothing of now. Nor does passing an argument.
_NOT_NOW = re.compile(
    rf"\b(?:was|were|had|used to|to|should|would|will|until|make it|get it)(?: \w+)? {_PASS}|\bfrom {_PASS}"
    rf"|\b{_PASS}[^.,;]{{,30}}?\b(?:before|earlier|previous\w*|until|ago)\b|\bpreviously {_PASS}"
    r"|\bpass(?:es|ed|ing)? (?:[0-9`\"']|last |an? |the |none\b|to )|\bpass\b|\b(?:a|the) fixed\b|[0-9] passed"
    r"|\bworking (?:on|in|directory|tree)\b"
)
_RECOVERED = re.compile(rf"\b{_PASS}|{_NOT} {_FAIL}|\b(?:error|failure) is gone|\bno (?:more )?(?:errors?|failures?)\b")
_FAILING = re.compile(
    rf"\b{_FAIL}|error|exception|\b(?:break|exit|regress|crash|expect|assert|rais|throw|stuck|tim\w+ out)"
    r"|\b(?:undefined|missing|not found|mismatch|wrong)"
)
_OWN_DEED = re.compile(
    r"\bi(?:'ve| have)?(?: just| already)? (?:fixed|changed|reverted|applied|updated|(?:re-?)?ran)\b"
)
_COUNT = re.compile(r"\b(\w+) (?:times|runs in a row)\b|\b(twice)\b")
_TEST = re.compile(r"\b[Tt]est[_A-Z]\w*+(?!\.\w)")


def is_sound(text: str, own_words: str, about: str, shown: str) -> bool:
    """`about` is what Pair knows of the moment itself, and `shown` all that the model read."""
    words = _PLACE.sub(" ", text).replace("’", "'")
    said = words.lower()
    return (
        len(text.split()) <= MOST_WORDS
        and len(words.split()) > 2
        and not re.search(r'\{"|"\s*[}\]]|```', text)
        and not invented(text, shown)
        and not any(invented("".join(count), about) for count in _COUNT.findall(said))
        and all(_is_shown(file, line, shown) for file, line in _PLACE.findall(text) if "." in file)
        and not _OWN_DEED.search(said)
        and not _reverses(said, own_words)
        and not _swaps_test(words, own_words)
        and not declines(words.lstrip(" :"))
    )


def _is_shown(file: str, line: str, shown: str) -> bool:
    """As a place, in a traceback's form, or as a numbered line of the code around the cursor."""
    file = re.escape(file)
    numbered = rf"{file}:[0-9]+(?:\n[ >] *[0-9]+(?: .*)?)*?\n[ >] *{line}\b"
    return re.search(rf'{file}(?::|", line |\(){line}\b|{numbered}', shown) is not None


def _reverses(said: str, own_words: str) -> bool:
    """Words of success count only if they are the model's own, and not those of an error or a test's title."""
    now = _NOT_NOW.sub(" ", _NOT_PASSING.sub(" ", re.sub(r"`[^`]*`", "`", said)))
    own = _NOT_NOW.sub(" ", own_words.lower())
    return bool(_FAILING.search(own)) and any(found not in own for found in _RECOVERED.findall(now))


def _swaps_test(words: str, own_words: str) -> bool:
    """Whether it names tests, and Pair's is not among them. One that names none may be giving the cause."""
    own, named = (set(_TEST.findall(text)) for text in (_PLACE.sub(" ", own_words), words))
    return bool(own and named) and own.isdisjoint(named)
