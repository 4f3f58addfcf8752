"""Text as search terms. Entries and queries go through the same function, so no text can be FTS5 syntax."""

import re
import sqlite3
import threading
import unicodedata
from functools import cache, lru_cache

from pair.search.english import PLAIN_FORMS, STOP_WORDS

# Scripts with no spaces between words (Thai, Lao, Burmese, Khmer, kana, Han), and Hangul, whose endings are attached.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED}]+")
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"(?<!\w)[A-Za-z](?:\+\+|#)(?![A-Za-z])|{_LETTER}++(?:'[A-Za-z]{{1,2}}\b)?|{UNSPACED.pattern}")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_HASH = re.compile(r"(?=.*[0-9])[0-9a-f]{7,}")
# Accents, the optional vowels of Hebrew and Arabic, and invisible joiners.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad\u200c\u200d\ufe0f]")
# Letters whose stroke Unicode does not count as an accent.
_UNSTROKED = str.maketrans(
    dict(zip("øØłŁđĐı’", "oOlLdDi'", strict=True)) | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"}
)
_TERM_CHARS = 64

_porter_lock = threading.Lock()


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of_word(word)]


def words(text: str) -> list[str]:
    """Without their accents, and with their case, which marks an identifier's parts."""
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_UNSTROKED)
        text = unicodedata.normalize("NFC", text)
    return _WORD.findall(text)


def terms_of_word(word: str) -> tuple[str, ...]:
    """No term for a stop word; the parts and then the whole of an identifier; pairs of characters for Chinese."""
    if not word.isascii() and UNSPACED.match(word):
        return tuple(word[start : start + 2] for start in range(len(word)))
    return _spaced(word[: 4 * _TERM_CHARS])


@lru_cache(maxsize=1 << 16)
def _spaced(word: str) -> tuple[str, ...]:
    word, _, clitic = word.partition("'")
    if clitic.lower() == "t":
        return ()
    if word[-1] in "+#":
        return (word.lower(),)
    whole = word.replace("_", "")
    parts = _PART.findall(word) if word.isascii() and not _HASH.fullmatch(word) else word.split("_")
    # Single letters in an identifier say nothing, as in `x86` or `iOS`.
    parts = [part for part in parts if len(part) > 1 and part != whole]
    folded = (part.casefold()[:_TERM_CHARS] for part in (*parts, whole))
    return tuple(_stem(PLAIN_FORMS.get(part, part)) for part in folded if part and part not in STOP_WORDS)


def _stem(word: str) -> str:
    """By FTS5's porter tokenizer. Ranking needs the stems themselves, which only an index's vocabulary gives away."""
    if not (word.isascii() and word.isalpha()):
        return word
    with _porter_lock:
        porter = _porter()
        porter.execute("BEGIN")
        try:
            porter.execute("INSERT INTO word (rowid, text) VALUES (1, ?)", (word,))
            return str(porter.execute("SELECT term FROM stem").fetchone()[0])
        finally:
            porter.rollback()


@cache
def _porter() -> sqlite3.Connection:
    porter = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    porter.execute("CREATE VIRTUAL TABLE word USING fts5 (text, content='', columnsize=0, tokenize='porter ascii')")
    porter.execute("CREATE VIRTUAL TABLE stem USING fts5vocab (word, row)")
    return porter
