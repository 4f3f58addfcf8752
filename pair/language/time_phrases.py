"""Finding the words in a sentence that say when. `pair.language.times` works out what they mean."""

import re
from typing import NamedTuple

WEEKDAY = r"(?:mon(?:day)?|tue(?:s(?:day)?)?|wed(?:nesday)?|thu(?:rs?(?:day)?)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_TO_TWELVE = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
NUMBERS = {word: count for count, word in enumerate(_TO_TWELVE.split("|"), 1)}
MINUTES = {"fifteen": 15, "thirty": 30, "forty-five": 45}
# `three`, or `three thirty`.
HOUR_IN_WORDS = rf"\b({_TO_TWELVE})\b(?: ({'|'.join(MINUTES)}))?"
_HOUR = rf"(?:\d\d?|{HOUR_IN_WORDS})"
COUNTS = NUMBERS | {"a": 1, "an": 1, "half an": 0.5, "half a": 0.5, "a couple of": 2, "twenty": 20, "thirty": 30}
PARTS = {"morning": 9, "noon": 12, "midday": 12, "lunch": 12, "afternoon": 14, "evening": 18, "night": 20}
ZONES = (
    r"(?-i:(?:[A-Z][a-z]+ )?[A-Z][A-Za-z]+) time|pacific|mountain|central|eastern"
    r"|[ecmp][sd]?t|[ce]es?t|bst|ist|jst|msk|ae[sd]t"
)
UTC_OFFSET = r"(?:utc|gmt)([+-])(\d\d?):?(\d\d)?"

# A count and its unit.
AMOUNT = (
    rf"(\d{{1,4}}(?:[.,]\d\d?)?|(?:{'|'.join(sorted(COUNTS, key=len, reverse=True))})(?= )) ?"
    r"(sec(?:ond)?s?|months?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|[smhdw])(?![a-z])"
)
SPAN = rf"(?:in|within|after) (?:the next )?{AMOUNT}(?: ?(?:and )?{AMOUNT}| and a half)?(?: from now)?"
SESSION = r"(?:(?:in|at) )?(?:the start of )?(?:(?:the|my) )?next (?:session|time)"
COMMIT = r"(?:(?:after|at|on) )?(?:(?:the|my) )?next commit|(?:after|when|once) i (?:next )?commit"
DATE = (
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?(?:/(?:\d{4}|\d\d))?|\d\d?[.-]\d\d?[.-]\d{4}"
    rf"|(?:the )?(?:{_ORDINAL}|\d\d?\.?)(?: of)? {MONTH}\b(?:,? \d{{4}})?"
    rf"|{MONTH}\.? (?:the )?(?:{_ORDINAL}|\d\d?)(?![\d:])(?:,? \d{{4}})?|the {_ORDINAL}"
)
END_OF = r"(?:the )?end of (?:the |this )?(?:next )?(?:day|week|month)|eo[dwm]|cob"
PAST_OR_TO = r"(?:half past|(?:a )?quarter (?:past|to))"
CLOCK = (
    rf"(?:{PAST_OR_TO} {_HOUR}(?: ?[ap]\.?m\b\.?)?"
    rf"|{_HOUR}(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|{_HOUR} o'clock"
    rf"|(?:(?<=\bat )|(?<=\bby )|(?<=\bbefore )|(?<=\buntil )){_HOUR}(?:\.\d\d)?)"
    rf"(?:z|[+-]\d\d:?\d\d| (?:{UTC_OFFSET}|utc|gmt|{ZONES}))?"
)

_PREPOSITION = r"(?:(?:due )?(?:by|on|at|before|until|till)|due|no later than) "
_DAY = (
    rf"(?:(?:{WEEKDAY},? )?(?:{DATE})|(?:the )?day after tomorrow|today|tonight|tomorrow|yesterday|{END_OF}"
    rf"|{WEEKDAY},? {SPAN}|{SPAN}(?:,? (?:on )?{WEEKDAY})?"
    rf"|next week,? (?:on )?{WEEKDAY}|(?:this coming |this |next )?{WEEKDAY}(?: (?:next|this) week)?"
    r"|(?:this|next) (?:week|month))"
)
_PART = rf"(?:(?:this |in the )?(?:{'|'.join(PARTS)})|midnight|eod|(?:the )?end of (?:the )?day)"
_TIME = rf"(?:{_PART},? (?:{_PREPOSITION})?{CLOCK}|{CLOCK}(?: {_PART})?|{_PART})"
_JOIN = rf"(?:,? (?:{_PREPOSITION}|after |@ )?(?:(?:about|around|roughly) )?)"
_PHRASE = re.compile(
    rf"(?<![\w/.:#'-])(?P<preposition>{_PREPOSITION})?"
    rf"(?P<when>{SESSION}|{COMMIT}|{_TIME}{_JOIN}{_DAY}|{_DAY}(?:(?:{_JOIN}|t){_TIME})?|{_TIME})"
    r"(?![\w/'-]|[.:]\w)",
    re.IGNORECASE | re.ASCII,
)
# In the middle of a sentence, `1/2`, `Sun` and `at 3` are as likely to be something else.
_PLAIN = re.compile(
    r"tomorrow|tonight|today|^this |^next (?!time)|next (?:session|commit)|^(?:with)?in ", re.IGNORECASE
)
_DOUBTFUL = re.compile(r"[\d.]+|(?:the )?\d+[a-z]{2}|\d+/\d+", re.IGNORECASE)
_NO_TIME_ALONE = re.compile(rf"{'|'.join(PARTS)}|sun|sat", re.IGNORECASE)
# The time that follows is not when it is due: `the notes from Monday`, `2 days before Friday`, `the 5th of next month`.
_LEADS_ELSEWHERE = re.compile(
    rf"\b(?:from|since|last|between \S+ and|(?:minute|hour|day|week)s? (?:before|after)|weeks? on"
    rf"|(?:{_ORDINAL}|end) of) $",
    re.IGNORECASE,
)
_EDGES = " ,;:.!-–—"


class Split(NamedTuple):
    what: str
    # Without its leading preposition, and empty when the text names no time.
    when: str


def split(text: str) -> Split:
    """`text` without its time, and that time. Of several, the last one counts."""
    text = " ".join(text.replace("’", "'").split())
    found = next((found for found in reversed(list(_PHRASE.finditer(text))) if _is_time(found)), None)
    if found is None:
        return Split(text.strip(_EDGES), "")
    before, after = text[: found.start()].strip(_EDGES), text[found.end() :].rstrip(_EDGES)
    what = before + after if before else after.lstrip(_EDGES)
    return Split(what, found["when"])


def is_only_a_time(text: str) -> bool:
    what, when = split(text)
    return bool(when) and not what


def _is_time(found: re.Match[str]) -> bool:
    before, after = found.string[: found.start()].strip(_EDGES), found.string[found.end() :].strip(_EDGES)
    if before and not found["preposition"] and _NO_TIME_ALONE.fullmatch(found["when"]):
        return False
    # `look at one` names no hour, and `Friday week` is not this Friday.
    if (before and re.fullmatch(_TO_TWELVE, found["when"].lower())) or re.match(r"week\b", after):
        return False
    if _LEADS_ELSEWHERE.search(found.string, 0, found.start("when")):
        return False
    if not after:
        return True
    if _DOUBTFUL.fullmatch(found["when"]):
        return bool(found["preposition"]) and found.string[found.end()] in ",;"
    return bool(found["preposition"] or not before or _PLAIN.search(found["when"]))
