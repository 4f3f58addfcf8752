"""Reading a chat line: whether it states the next step, asks where the user was, or asks anything at all."""

import re

from pair.phrasing import folded, one_line

_QUESTION = re.compile(
    r"(?:(?:ok|okay|so|and|but|hm+|hey|wait)\W+)*"
    r"(?:(?:why|how|what|which|who)\b|(?:when|where) (?:did|do|does|is|are|was|were|have|should)\b|remind me\b"
    r"|remember (?:when|why|how|what)\b"
    r"|(?:should|shall|can|could|would|will|did|do|does|is|are|was|were|have|had)(?:n't)? (?:we|i|you|there)\b)"
)
_WHERE_WAS_I = re.compile(
    r"(?:(?:ok|okay|so|now|right|hi|hey|hello|pair|hm+|um+|(?:good )?morning|remind me|tell me) )*"
    r"(?:where (?:was i|were we|am i|are we|i was|we were)(?: at| up to)?"
    r"|where (?:did |had |have )?(?:i|we) (?:leave off|left off|leave it|leave things|stop(?:ped)?|g[eo]t (?:up )?to)"
    r"|what (?:was i|were we|i was|we were) (?:doing|working on|up to|in the middle of)"
    r"|catch me up)"
    r"(?: (?:again|here|now|last(?: time| night| week| session)?|yesterday|on \w+day|before(?: lunch)?|please))*"
)
_STEP = re.compile(
    r"(?:tomorrow(?: morning)?|next(?: up| time| session| steps?(?: is(?: to)?| are)?)?)(?:,? first(?: thing)?)?"
    r"(?P<pause>\s*[:,：]\s*|\s+[-–—]+\s+|\s+)"
    r"(?P<intent>(?:(?:I|we)(?:['’]ll| will| (?:need|have|want) to| should| must|(?:['’]m|['’]re| am| are) going to)"
    r"|let['’]?s|need to) )?(?P<step>.+)",
    re.IGNORECASE,
)
# With no colon or comma, `next` or `tomorrow` may only describe something: `next week`, `next build fails`.
_DESCRIBES = re.compile(
    r"(?:week|month|year|sprint|\w+day|to|of|one|time|question|\d+)\b|\W"
    r"|(?:(?!why |if |whether |that |what |how |sure )\S+ ){0,3}"
    r"(?:is|are|was|were|has|does|did|will|won't|can't|cannot|should|\w+n't|seems|looks|keeps|returns|throws|gives"
    r"|(?:fail|crash|hang|break)(?:s|es|ed))\b"
)
_TO_THE_PARTNER = re.compile(r"(?:please|explain|(?:show|tell|give|help) me)\b")


def is_question(line: str) -> bool:
    return "?" in line or "？" in line or bool(_QUESTION.match(folded(line)))


def asks_where_i_was(line: str) -> bool:
    return bool(_WHERE_WAS_I.fullmatch(" ".join(re.findall(r"\w+", line.casefold()))))


def next_step_in(line: str) -> str | None:
    """`cap the retries`, from `tomorrow: cap the retries` or `Next I'll cap the retries`."""
    found = _STEP.fullmatch(one_line(line))
    if found is None or line.endswith(("?", "？")):
        return None
    step = folded(found["step"])
    is_bare = not found["pause"].strip() and not found["intent"]
    if _QUESTION.match(step) or _TO_THE_PARTNER.match(step) or (is_bare and _DESCRIBES.match(step)):
        return None
    return found["step"]
