"""Reading what the user stated: its sentences, whether it settles something, its reason, and what it replaces."""

import re
from collections.abc import Sequence

from pair.models.entry import Entry
from pair.phrasing import folded
from pair.search.terms import terms

_COMMA = r",\s+"
# What somebody can say of themselves and mean the project: `I'll use argon2`, where `I'll grab lunch` is no decision.
_ADOPTING = (
    "(?:not |never |always |only |just )?(?:use|keep|stick|stay|switch|go (?:with|for)|adopt|store|support|target"
    "|drop|pin|cap|limit|name|migrate|standardi[sz]e|require|ship|depend|replace|decide|settle|revisit|leave \\w+ open)"
)


def _any(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(re.split(_COMMA, phrases))})(?!\w)", re.IGNORECASE)


# The words with which people state each kind. Where a statement has those of several, the first is the most telling.
CUES = {
    "question": _any(
        r"""undecided, unresolved, open question, still open, tbd, not sure, unsure, no idea, don't know, unclear,
        (?:haven't|not|yet to|need to|have to|can't) (?:yet )?(?:decided?|settled?|figured? out|worked? out), wonder,
        (?:decide|settle|revisit|discuss)\b.* (?:later|tomorrow|next \w+), leave\b.* open, park, come back to"""
    ),
    "rejection": _any(
        r"""reject\w*, rul\w+\b.* out, drop\w*, ditch\w*, scrap\w*, abandon\w*, turn\w*\b.* down, against,
        (?:is|are) out, (?:won't|not going to|don't want to|let's not|(?:we're|we are|i'm|i am|we will) not),
        no to, not worth, forget, skip, off the table, (?:do not|don't) (?:use|want|add), ^no \w+"""
    ),
    "constraint": _any(
        r"""must\w*, (?:has|have|needs?) to, can(?:not|'t| only| never), may (?:not|never|only), required?s?, never,
        (?:do not|don't) ever, should (?:always|stay|remain), not allowed, forbid\w*, at (?:most|least), no more than,
        limit\w*, only (?:has|have|allows?|supports?)"""
    ),
    "convention": _any(
        r"""always, never, convention\w*, from now on, (?:in|for) this (?:project|repo\w*|codebase), our (?:rule|style),
        as a rule, house style, we (?:name|put|write|prefix|keep|call|use|prefer), (?:go|goes|live|lives) (?:in|under),
        every, all \w+(?: \w+)? (?:are|get|use|start|end)"""
    ),
    "decision": _any(
        r"""decid\w+, decision, cho(?:se|ose|sen|ice), pick\w*, settl\w+, go(?:ing)? (?:with|for),
        went with, opt\w* for,
        let'?s (?!see|look|check|try|have a look|take a look|think|start|continue|call it|run)\w+,
        stick\w* (?:with|to),
        (?:we|i)(?:'ll| will|'re going to| are going to|'m going to) (?!see|look|check|try|think|be back|run)\w+,
        switch\w*, mov(?:e|ing)\b.* to, instead, ^use, we(?:'re| are)? us(?:e|ing), ^keep,
        it is[.!,]?$, agreed, final"""
    ),
}
DOUBT = _any(
    r"""maybe, perhaps, might, could, probably, possibly, not sure, unsure, wonder\w*, what if, suppose, guess,
    thinking (?:of|about), consider(?:ing)?, undecided, hypothetically, haven't decided, kidding, tempted"""
)
# Sentences that have a cue and settle nothing.
_IN_PASSING = re.compile(
    "|".join(
        (
            r"^(?:(?:ok|okay|so|then|well|right|fine|but|and|now)\W+)*"
            rf"i(?:'ll| will|'m going to| need to| have to| must| can't| cannot) (?!{_ADOPTING}\b)(?!.*\bwe\b)",
            r"\b(?:lunch|dinner|coffee|take a break|keep going|(?:show|tell|give|help) me)\b|^explain\b",
            r"\b(?:i|we) (?:disagree|don't (?:agree|buy|think so)|do not agree)\b",
            r"\b(?:which|that)(?: is|'s) (?:wrong|nonsense|not true|outdated)\b",
            r"^(?!i |we )(?:\w+ ){1,2}(?:wants|thinks|suggests|suggested|proposes|proposed|claims|would like) ",
            r"^(?:\w*(?:error|exception|warning)|fatal|panic)(?:\[\w+\])?:",
            r"^(?:it|this|that) (?:returns|gives|prints|shows|says|raises|throws|fails|crashes)\b",
            r"\bnever (?:passes|works|finishes)\b|\bdropped again\b",
            r"\b(?:not sure|don't know|no idea|wonder) (?:why|(?:what|how) (?:this|that|it))\b",
        )
    )
)
_CITATION = re.compile(r'"[^"]* [^"]*"|“[^”]* [^”]*”')
_TAKEN_BACK = re.compile(
    r"\W*(?:(?:actually|no|wait|oh|hm+|sorry)\W+)*"
    r"(?:(?:just )?kidding|(?:scratch|forget|ignore) that|never ?mind|i take (?:that|it) back|(?:i )?changed my mind)\b"
)
DENIAL = _any(r"not, no, never, \w+n't, cannot, without, against, reject\w*, drop\w*, avoid\w*, rul\w+\b.* out")
PROPOSING = _any(
    r"suggest, recommend, propose, i'd, i would, (?:shall|should) we, (?:we|you) (?:should|could), let's, ^use"
)
_ASSENT = re.compile(
    r"\W*(?:(?:ok|okay|good|great|right)\W+)?(?:yes|yep|yeah|agreed|sounds good|"
    r"(?:let's )?(?:do|go with) (?:that|it|this)|go ahead|deal)\b",
    re.IGNORECASE,
)
# How a statement may open without that being any of its content.
_OPENING = re.compile(
    r"(?:(?:ok|okay|so|then|good|great|right|well|fine|yes|and|also|decision) )*"
    r"(?:(?:(?:we|i)(?:'ll| will|'ve| have|'re going to)?|let'?s) )?(?:(?:decided|agreed) (?:to|on|that) )?"
    r"(?:(?:use|go with|going with|chose|picked|suggest|recommend|propose) )?"
)
_PRONOUNS = (["it"], ["they"], ["these"], ["those"])
_RESERVATION = _any("but, however, though, except")
_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>.*?$", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")
_REASONS = (
    re.compile(r"\b(?:because(?: of)?|since|due to)\s+(.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?:[:;,.]\s|\s[-–—]+\s|—|\()\s*(.+)", re.DOTALL),
)
_SECTION = re.compile(r"[\w./-]+\.(?:md|rst|adoc|txt)(?:#[\w-]+|,? (?:§ ?|section )(?:[0-9.]*[0-9]|\"[^\"]+\"|\w+))?")
_GIVEN_UP = re.compile(
    r"\b(?:instead of|rather than|no longer|in place of|(?:switch|mov|migrat)\w* (?:\w+ ){0,3}?from|replac\w+)\s+"
    r"(.+?)(?=\s(?:for|to|with|in|by|because|since)\b|[,;:]|$)",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"\b(?:for|as)\s+(?!now\b)(.+?)(?=\s(?:because|since|instead|rather)\b|[,;:]|$)", re.IGNORECASE)


def sentences(turn: str) -> list[str]:
    """Without code blocks and quoted lines, which are somebody else's words."""
    return [found.strip() for found in _SENTENCE_END.split(_NOT_THEIR_WORDS.sub("\n", turn)) if found.strip()]


def is_asking(sentence: str) -> bool:
    asks = re.match(
        r"(?:should|shall|can|could|would|did|do|does|is|are) (?:we|i|you|it|the)\b|(?:why|how|what) ", folded(sentence)
    )
    return sentence.endswith(("?", "？")) or bool(asks and not folded(sentence).startswith("do it"))


def stated(quote: str) -> list[str]:
    """Its sentences that may settle something, folded, and without the words that they only cite."""
    own = (_CITATION.sub("…", folded(sentence)) for sentence in sentences(quote) if not is_asking(sentence))
    return [sentence for sentence in own if not is_in_passing(sentence)]


def is_in_passing(sentence: str) -> bool:
    """Whether it is an errand, a request, a report of a fault, or a view that is not the user's."""
    return bool(_IN_PASSING.search(folded(sentence)))


def is_doubtful(sentence: str) -> bool:
    """A doubt in its reason is none about the statement: `no Celery, since it might lose tasks`."""
    return bool(DOUBT.search(_REASONS[0].sub("", sentence) or sentence) or re.match(r"if (?:we|i) ", sentence))


def takes_back(following: str) -> bool:
    """Whether the words after a statement begin by withdrawing it."""
    return bool(_TAKEN_BACK.match(folded(following)))


def assents(turn: str) -> bool:
    """A plain yes to what was said before."""
    said = folded(turn)
    return (
        bool(_ASSENT.match(said)) and "?" not in said and not any(p.search(said) for p in (DOUBT, DENIAL, _RESERVATION))
    )


def restates(text: str, quote: str, turn: str) -> bool:
    """Whether `text` is `quote` but for its opening, or with its `they` spelt out as the sentence before begins.

    No word is too small to matter: `over` for `under`, or a lost `only in staging`, makes it another statement.
    """
    new, old = _bare(text), _bare(quote)
    while new and old and new[-1] == old[-1]:
        new, old = new[:-1], old[:-1]
    opening, theirs = ("".join(f"{word} " for word in words) for words in (new, old))
    if old in _PRONOUNS and new:
        before = sentences(turn[: turn.index(quote)])[-1:]
        return _bare("".join(before))[: len(new)] == new and not DENIAL.search(opening)
    return bool(_OPENING.fullmatch(opening) and _OPENING.fullmatch(theirs))


def _bare(sentence: str) -> list[str]:
    words = (word.rstrip('.,:!"`。').lstrip('"`') for word in folded(sentence).split())
    return [word for word in words if word not in ("", "a", "an", "the")]


def reason_in(statement: str) -> str | None:
    return next((found[1].strip(" .)") for pattern in _REASONS if (found := pattern.search(statement))), None) or None


def section_in(statement: str) -> str | None:
    """The document that it names, with the section if it names that too."""
    found = _SECTION.search(statement)
    return found[0] if found else None


def replaced_by(text: str, standing: Sequence[Entry]) -> Entry | None:
    """The one entry of which `text` is plainly a later version. `standing` are all of its kind."""

    def terms_after(pattern: re.Pattern[str], statement: str) -> set[str]:
        found = pattern.search(statement)
        return set(terms(found[1])) if found else set()

    def but_for_numbers(statement: str) -> list[str]:
        return re.sub(r"[0-9]+", "0", folded(statement)).rstrip(".").split()

    given_up, purpose = terms_after(_GIVEN_UP, text), terms_after(_PURPOSE, text)

    def is_replaced(entry: Entry) -> bool:
        its_purpose = terms_after(_PURPOSE, entry.text)
        if purpose and its_purpose and not purpose & its_purpose:
            return False
        return (
            bool(given_up and given_up <= set(terms(_GIVEN_UP.sub("", entry.text))))
            or but_for_numbers(text) == but_for_numbers(entry.text)
            # Rewriting loses the old words, so a shared purpose is not enough for a convention.
            or bool(entry.kind == "decision" and purpose and purpose == its_purpose)
        )

    found = [entry for entry in standing if is_replaced(entry)]
    return found[0] if len(found) == 1 else None
