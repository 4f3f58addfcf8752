"""The detector that proposes promises and decisions with no model. It knows a few English forms, and prefers none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pair.language import time_phrases
from pair.language.sentences import sentences
from pair.language.transcript_lines import Line

Kind = Literal["decision", "question", "commitment"]

_SENTENCE_CHARS = 400
_FINDING_CHARS = 2000


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_FILLER = _any(r"^(?:(?:ok(?:ay)?|so|yeah|yes|right|well|um|uh|and|then|great|sure)\b[, ]+)+")
# What stands under a heading with nothing to do: a placeholder, or a box that is ticked.
_NO_ITEM = _any(r"(?:none|nothing|n/a|-+)\.?$", r"\[x\]")
_LABELS: dict[Kind, re.Pattern[str]] = {
    "decision": _any(r"^\W*(?:decisions?|decided|agreed|resolved)\W*(?::\**|$)\s*"),
    "question": _any(r"^\W*(?:open questions?|open|tbd|unresolved|parking lot)\W*(?::\**|$)\s*"),
    "commitment": _any(r"^\W*(?:action(?: items?)?s?|to-?dos?|next steps?)(?: for me)?\W*(?::\**|$)\s*", r"^\[ ?\]\s*"),
}
_DOUBT = _any(
    r"\b(?:maybe|perhaps|might|probably|not sure|i guess|i doubt|(?:if|whether|until) we)\b|^(?:if|unless|once|when)\b",
    r"(?:\bnot|n't|\bnever|\bno)(?: \w+){0,2} (?:decided|agreed|decision|think|said|say)\b|[?？]$",
)
_DECIDES = _any(
    r"\b(?:we|i)(?:'ve| have)? (?:decided|agreed|settled on|chose|went with) \w|\b(?:decision|the plan) is \w",
    r"\b(?:let's|we'll|we will|we won't) (?:go with|use|stick|switch)\b|\bwe(?:'re| are) going with\b|\bfrom now on\b",
)
_LEAVES_OPEN = _any(r"\bopen question\b|\w.* tbd\b|\b(?:need|have|yet) to decide \w")
_ANSWER = _any(r"(?:yes|no)\b|a:|->|→")
_I_COMMIT = _any(r"\b(?:i'll|i will|i'm going to|i promised? to|remind me to|(?P<wish>i need to|i have to))\s+(.+)")
_TIMED_REMINDER = _any(r"\bremind me (?!to )(.{1,60}?) to (.+)")
_THEY_COMMIT = re.compile(
    r"^@?(?!(?:It|Th[a-z]{1,3}|He|She|We|You|Need|Time|Remember|How|Wh(?:at|o|en|ere))\b)"
    r"([A-Z][\w'-]+(?: [A-Z][\w'-]+)?) (?:will|to)\s+(.+)"
)
# `grab a coffee in 5 minutes` has no verb of work and no deadline, and so is no promise.
_WORK = _any(
    r"(?:send|write|update|review|fix|draft|check|ask|prepare|set up|follow up|look into|add|create|test|deploy"
    r"|rotate|finish|call|reply|answer|email|merge|push|ship|release|rerun|migrate|remove|rename|refactor"
    r"|run(?! (?:out|into|low|slow)))\b"
)
_DEADLINE = _any(r"^(?!not |never |be ).*\b(?:by|before) ")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    # A commitment's is the deed with its time. The others' is the sentence.
    text: str
    # The whole sentence, at the line where it begins.
    source: Line
    # Who made a commitment, unless that is the user.
    owner: str = ""


def find(said: Sequence[Line]) -> list[Finding]:
    """`said` are sentences. One may hold a decision and a commitment, and is then found twice."""
    found: list[Finding] = []
    heading: Kind | None = None
    for index, sentence in enumerate(said):
        label = next((kind for kind, pattern in _LABELS.items() if pattern.match(sentence.text)), None)
        rest = _LABELS[label].sub("", sentence.text) if label else sentence.text
        if not rest or re.match(r"#|.{,40}:$", rest):
            # `Agreed.` is an answer, and `Decisions:` heads a list.
            heading = label if not sentence.caption and not sentence.text.endswith((".", "!")) else None
            continue
        before = said[index - 1]
        was_an_item = (found and found[-1].source is before) or _NO_ITEM.match(before.text)
        if index and sentence.number > before.number + before.more_lines + 1 and was_an_item:
            heading = None
        if _NO_ITEM.match(rest):
            continue
        if kind := label or heading:
            found.append(as_kind(kind, replace(sentence, text=rest) if label else sentence))
        else:
            found += _by_wording(sentence, said[index + 1 : index + 2])
    return list({(one.kind, one.text.casefold(), one.owner): one for one in reversed(found)}.values())[::-1]


def as_kind(kind: Kind, sentence: Line) -> Finding:
    """A sentence that a label, or a model, says is of this kind."""
    text = _FILLER.sub("", sentence.text)[:_FINDING_CHARS] or sentence.text
    if kind != "commitment":
        is_a_word = re.match(r"[a-z']+(?:\s|$)", text)
        return Finding(kind, text[0].upper() + text[1:] if is_a_word else text, sentence)
    if named := _THEY_COMMIT.match(text):
        return Finding(kind, named[2].rstrip("."), sentence, named[1])
    return _commitment(sentence) or Finding(kind, text.rstrip("."), sentence, sentence.speaker)


def decided_in(sentence: str) -> Finding | None:
    """The decision that a sentence plainly states."""
    if _DECIDES.search(sentence) and not _DOUBT.search(sentence):
        return as_kind("decision", Line("chat", 1, sentence))
    return None


def promised_in(chat_line: str) -> Finding | None:
    """The user's own promise. It needs a time, since `I'll try that` is the commonest thing to say to a partner."""
    own_words = re.sub(r"```.*?(?:```|\Z)|^>.*?$|\"[^\"]*\"|“[^”]*”", "\n", chat_line, flags=re.DOTALL | re.MULTILINE)
    for sentence in sentences([Line("chat", 1, row) for row in own_words.split("\n")]):
        found = _commitment(sentence)
        if found and not found.owner and (time_phrases.split(found.text).when or "remind me" in sentence.text.lower()):
            return found
    return None


def _by_wording(sentence: Line, following: Sequence[Line]) -> Iterator[Finding]:
    if commitment := _commitment(sentence):
        yield commitment
    # Whoever takes notes writes down the questions that matter, while speakers ask many that do not.
    is_noted_question = sentence.is_question and not sentence.speaker and not sentence.caption
    is_answered = any(_ANSWER.match(line.text) for line in following)
    if (is_noted_question and not is_answered) or _LEAVES_OPEN.search(sentence.text[:_SENTENCE_CHARS]):
        yield as_kind("question", sentence)
    elif decided_in(sentence.text):
        yield as_kind("decision", sentence)


def _commitment(sentence: Line) -> Finding | None:
    text = _FILLER.sub("", sentence.text)[:_SENTENCE_CHARS]
    if _DOUBT.search(text):
        return None
    if (reminder := _TIMED_REMINDER.search(text)) and time_phrases.is_only_a_time(reminder[1]):
        text = f"remind me to {reminder[2].rstrip('.!')} {reminder[1]}"
    if found := _I_COMMIT.search(text):
        deed, owner, needs_time = found[2].rstrip(".!"), sentence.speaker, bool(found["wish"])
        # `Tomorrow I'll send it`
        if time_phrases.is_only_a_time(lead := text[: found.start()]):
            deed = f"{deed} {lead.strip(' ,')}"
    elif found := _THEY_COMMIT.match(text):
        deed, owner, needs_time = found[2].rstrip(".!"), found[1], False
    else:
        return None
    what, when = time_phrases.split(deed)
    is_work = _WORK.match(what) or "remind me" in text.lower() or (when and _DEADLINE.search(deed))
    if not is_work or len(what.split()) < 2 - bool(when) or (needs_time and not when):
        return None
    return Finding("commitment", deed, sentence, owner)
