"""Masking a long word that looks random, whoever issued it, unless it is a hash, a public key or a path."""

import re

from pair.privacy.secret_clues import MASK

_JUDGED_CHARS = 200
_LABEL_CHARS = 40
# Of a random word's neighbouring characters about a quarter are ordinary pairs, and of a name's three quarters.
_MOST_ORDINARY = 0.45

_WORD = re.compile(
    r"(?:(?<![\w+/~.\\-])|(?<=\\[nrt]))(?=[\w+/~.-]{20})[\w+/~.-]*[\w+/~-](?:={1,2}(?![\w\"'=]))?", re.ASCII
)
_RUN = re.compile(r"[A-Za-z0-9]+")
# Two digits, or two letters that are among the 200 commonest pairs in English and in code.
_ORDINARY_PAIR = re.compile(
    r"(?=(?![a-z][A-Z])(?i:a[bcdgiklmnprstuvy]|b[aeilou]|c[aehiklortu]|d[adeiosu]|e[acdefglmnprstvx]|f[aefioru]|g[eis]"
    r"|h[aeio]|i[abcdefglmnoprstvz]|ke|l[adeilostuy]|m[aeiopu]|n[acdegiostuv]|o[bcdlmnoprstuvw]|p[aeiloprtu]|qu"
    r"|r[acdegimnorstuy]|s[acehiopstuy]|t[acehilorstuy]|u[bceilmnprst]|v[aei]|w[aehior]|x[ct]|y[pst]|ze)|[0-9]{2})"
)
_ALPHABET = re.compile(r"(?i)abcdef|0123456|qwerty|(.)\1{5}")
_HEX = re.compile(r"(?i)(?:0x|[a-z])?[0-9a-f]++[lu]{0,3}|[0-9]++T[0-9]++Z?")
_BASE64 = re.compile(r"(?!(?:.*/)?[A-Z]?[a-z]{3,}+(?:/|$))[A-Za-z0-9+/]++=*+")
_FILE = re.compile(r"\.[a-z][a-z0-9]{0,5}$")
# Mangled names, an SSH public key, a ULID and IPFS's hashes.
_PUBLIC = re.compile(r"_{1,2}[ZR]|AAAA[BCE]|sha[0-9]{1,3}-|(?:01[0-9A-Z]{24}|Qm\w{44}|baf[ky]\w{50,})$")
_PUBLIC_LABEL = re.compile(
    r"(?i)(?:sha-?[0-9]*|md5|\bh1|hash|digest|sum|integrity|fingerprint|etag|commit|revision|public[ _-]?key|boundary"
    r"|(?:request|trace|span|build|message|correlation)[ _-]?(?:id)?)[\s\"':=]{1,6}$|;base64,$"
)


def mask_random_words(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        word = found[0]
        if not _is_random(word[:_JUDGED_CHARS]) or _FILE.search(word) or _PUBLIC.match(word.lstrip("+-")):
            return word
        if _PUBLIC_LABEL.search(text, max(0, found.start() - _LABEL_CHARS), found.start()):
            return word
        starts_line = text[found.start() - 1 : found.start()] in ("", "\n")
        return word[0] + MASK if starts_line and word[0] in "+-" else MASK

    return _WORD.sub(replace, text)


def _is_random(word: str) -> bool:
    if "/" in word and not _BASE64.fullmatch(word):
        return False
    runs = [run for run in _RUN.findall(word) if not _HEX.fullmatch(run)]
    # Dashes fall at random in some tokens, so that no run of theirs is long.
    is_scattered = sum(map(len, runs)) >= 20 and any(len(run) >= 9 and _has_both_cases(run) for run in runs)
    return any(_is_jumble([run]) for run in runs if len(run) >= 20) or (is_scattered and _is_jumble(runs))


def _has_both_cases(run: str) -> bool:
    return bool(re.search("[a-z][0-9]*[A-Z]", run))


def _is_jumble(runs: list[str]) -> bool:
    joined, pairs = " ".join(runs), sum(len(run) - 1 for run in runs)
    return len(_ORDINARY_PAIR.findall(joined)) <= _MOST_ORDINARY * pairs and not _ALPHABET.search(joined)
