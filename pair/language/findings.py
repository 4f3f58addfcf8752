"""The English rules that propose decisions, questions and commitments with no model. No model is held to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from pair.language import time_phrases
from pair.language.transcript_lines import Line
from pair.privacy.masking import mask

Kind = Literal["decision", "question", "commitment"]

_SENTENCE_CHARS = 400
_FINDING_CHARS = 2000
_READ_CHARS = 4000
_FEWEST_WORDS = 4
_MURMURS = 3


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<![ap]\.m\.)\s+|(?<=[。！？])")
_FILLER = _any(
    r"^(?:(?:ok(?:ay)?|so|yeah|yes|yep|right|alright|well|um|uh|and|then|great|good|sure|cool|fine)\b[, ]+)+"
)
_MURMUR = _any(r"(?:(?:m+-?h?m+|h+m+|uh[- ]huh|yeah|yes|yep|right|ok(?:ay)?|sure|i see)\b[,.! ]*)+")
# What stands under a heading with nothing to do: a placeholder, or a box that is ticked.
_NO_ITEM = _any(r"(?:none|nothing|n/a|-+)\.?$", r"\[x\]")
_LABELS: dict[Kind, re.Pattern[str]] = {
    "decision": _any(r"^\W*(?:decisions?|decided|agreed|resolved)\W*(?::\**|$)\s*"),
    "question": _any(r"^\W*(?:open questions?|open|tbd|unresolved|parking lot)\W*(?::\**|$)\s*"),
    "commitment": _any(r"^\W*(?:action(?: items?)?s?|to-?dos?|next steps?)(?: for me)?\W*(?::\**|$)\s*", r"^\[ ?\]\s*"),
}
_DOUBT = _any(
    r"\b(?:maybe|perhaps|might|probably|possibly|not sure|what if|suppose|hopefully|kidding)\b",
    r"\bi (?:guess|doubt|wonder)\b",
    r"^(?:if|unless|once|when|until)\b|\b(?:if|whether|once|until|before) we\b",
    r"(?:\bnot|n't|\bnever|\bnobody|\bnothing|\bno)(?: \w+){0,2} (?:decided|agreed|settled|decision|think)\b",
    r"\b(?:never|didn't|did not) (?:said|say|promised?)\b",
)
_DECIDES = _any(
    r"\b(?:we|i)(?:'ve| have)?(?: all| just| finally)? (?:decided|agreed|settled on|chose|picked|went with|opted)\b",
    r"\b(?:it was|it's|it is|team|everyone) (?:decided|agreed|settled)(?: to| that| on|[:,]) |^(?:decided|agreed) \w",
    r"\b(?:decision|the plan) is\b|\bfrom now on\b|\bit is, then\b",
    r"\b(?:let's|we'll|we will|we won't|(?:we're|we are)(?: not)? (?:going to|gonna))(?: just| not)? "
    r"(?:go (?:with|for)|use|keep|drop|stick|switch|adopt|ship|stay (?:on|with)|migrate|remove|postpone|support|store"
    r"|standardi[sz]e|replace|require|deprecate|freeze|pin|split|cap|limit|release|move(?! on))\b",
    r"\bwe(?:'re| are)(?: not)? (?:going with|sticking|dropping|switching|keeping|moving(?! on))\b|^we go with\b",
)
_LEAVES_OPEN = _any(
    r"\bopen question\b|\bstill (?:open|unclear|undecided)\b|\b(?:undecided|unresolved|tbd)\b|\bto be decided\b",
    r"\b(?:need|have|yet) to (?:decide|figure out|work out|settle|revisit)\b|\b(?:haven't|not)(?: yet)? decided\b",
    r"\b(?:don't know|(?:nobody|no one) knows|not sure|unclear)(?: yet)? (?:whether|if|who|which|how)\b",
)
# A question about what is to be done, as opposed to one about how things are.
_PLANNING = _any(
    r"^(?:should|shall|do we (?:need|want)|who)\b|\b(?:should|will) we\b|^(?:what|how|when) (?:do|are) we\b"
)
_NO_ANSWER = _any(
    r"\b(?:don't know|no idea|not sure|good question|no one knows|nobody knows|unclear|tbd|offline|find out)\b",
    r"\b(?:come|get|circle) back\b|\b(?:park|table|revisit) (?:it|that|this)\b|\bleave (?:it|that) open\b",
    r"\b(?:haven't|not)(?: yet)? decided\b|\bstill open\b",
)
_ANSWER = _any(r"^(?:yes|no|yep|nope|yeah|a:|answer:|because|->|→)")
# About the call itself, or about nothing.
_SMALL_TALK = _any(
    r"\b(?:hear me|my screen|on mute|muted?|how are you|how's it going|weekend|make sense|sounds? good)\b",
    r"\b(?:any(?:thing| other)? (?:questions?|else|objections?|thoughts)|everyone here|get started|right back)\b",
    r"\b(?:drop off|keep (?:it|this) (?:short|brief)|keep going|keep moving|the recording|next (?:item|topic|slide))\b",
    r"\b(?:(?:stop|start) (?:sharing|presenting)|(?:talk to|see|catch) you(?: all| guys)? (?:later|soon))\b",
    r"\b(?:what do you (?:think|mean)|say that again)\b|, (?:right|ok(?:ay)?|no)\?$",
)
_WILL = r"(?:'ll| will| shall|(?:'m| am) (?:going to|gonna))"
_I_COMMIT = _any(rf"\b(?:i{_WILL}|i promised? to|remind me to|i can(?= take (?!a )))\s+(.+)")
_TIMED_REMINDER = _any(r"\bremind me (?!to )(.{1,60}?) to (.+)")
# These are a commitment only with a time.
_I_INTEND = _any(r"(?:\bi (?:need to|have to|must|can)|\blet me|^will)\s+(.+)")
_THEY_COMMIT = re.compile(r"^@?([A-Z][\w'-]+(?: [A-Z][\w'-]+)?) (?:will|is going to|(to))\s+(.+)")
_REQUEST = re.compile(r"^([A-Z][\w'-]+), (?:can|could|will|would) you (?:please )?(.+)\?$")
_ASSENT = _any(r"^(?:yes|yep|yeah|sure|ok(?:ay)?|will do|on it|can do|of course)\b(?!.*\b(?:but|not)\b)")
_DEADLINE = _any(r"^(?!not |never |be ).*\b(?:by|before) ")
_NOBODY = _any(
    r"(?:it|that|this|there|they|he|she|we|you|the|what|who|which|nobody|nothing|everything|things?|need|going|how"
    r"|want|have|got|back|up|next|time|good|nice|happy|hard|welcome|thanks|due|tests|builds|users|jobs)\b"
)
# A commitment is one of these, or has a deadline, or asks for a reminder. `grab a coffee in 5 minutes` is none.
_CHORE = _any(
    r"(?:send|write|update|review|fix|draft|check|ask|prepare|set up|schedule|investigate|follow up|look into|share|add"
    r"|open|file|create|own|take (?:care|over|on|a look)|handle|talk|email|book|test|document|deploy|rotate|finish"
    r"|call|reply|answer|tell|ping|merge|push|ship|release|publish|submit|rerun|migrate|remove|rename|refactor|bump|run|do"
    r"|size|estimate|measure|profile|benchmark|debug|implement|build|port|upgrade|revert|rebase|triage)\b"
)


@dataclass(frozen=True)
class Finding:
    kind: Kind
    # A commitment's is the deed with its time. The others' is the sentence.
    text: str
    # The whole sentence, at the line where it begins.
    source: Line
    # Who made a commitment, unless that is the user.
    owner: str = ""


def sentences(lines: Sequence[Line]) -> list[Line]:
    """Each at the line where it begins, however many captions it runs over."""
    found: list[Line] = []
    for line in lines:
        parts = [part for part in _SENTENCE_END.split(line.text.replace("’", "'")) if part]
        last = _last_spoken(found, line.speaker)
        if parts and found and _runs_on(found[last], line):
            text, more = f"{found[last].text} {parts.pop(0)}", line.number - found[last].number
            found[last] = replace(found[last], text=text, more_lines=more)
        found += [replace(line, text=part) for part in parts]
    # A secret may have been apart from its name, by a caption's end or by markup.
    return [replace(sentence, text=mask(sentence.text)[:_READ_CHARS]) for sentence in found]


def _last_spoken(said: Sequence[Line], speaker: str) -> int:
    """The index of the last sentence, but for the murmurs of others, which Teams puts between a speaker's captions."""
    for index in range(len(said))[: -_MURMURS - 2 : -1] if speaker else ():
        if said[index].speaker == speaker or not _MURMUR.fullmatch(said[index].text):
            return index
    return -1


def _runs_on(last: Line, line: Line) -> bool:
    is_same_voice = last.is_caption and line.is_caption and line.speaker in (last.speaker, "")
    is_one_cue = last.time == line.time
    is_unfinished = last.text[-1] not in ".!?。！？" and len(last.text) + len(line.text) < _SENTENCE_CHARS
    if line.goes_on is not None:
        return line.goes_on and is_unfinished
    return is_same_voice and is_unfinished and (is_one_cue or not re.match(r"(?:I|We|Let|So|OK|Okay)\b", line.text))


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) and not _SMALL_TALK.search(sentence) and not _REQUEST.match(sentence)


def find(said: Sequence[Line]) -> list[Finding]:
    """`said` are sentences. One may hold a decision and a commitment, and is then found twice."""
    found: list[Finding] = []
    heading: Kind | None = None
    for index, sentence in enumerate(said):
        label = next((kind for kind, pattern in _LABELS.items() if pattern.match(sentence.text)), None)
        rest = _LABELS[label].sub("", sentence.text) if label else sentence.text
        if not rest or re.match(r"#|.{,40}:$", rest):
            # `Agreed.` is an answer, and `Decisions:` heads a list.
            heading = label if not sentence.is_caption and not sentence.text.endswith((".", "!")) else None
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
            found += _by_wording(sentence, said[index + 1 : index + 4])
    return list({(one.kind, one.text.casefold(), one.owner): one for one in reversed(found)}.values())[::-1]


def as_kind(kind: Kind, sentence: Line) -> Finding:
    """A sentence that a label, or a model, says is of this kind."""
    text = _FILLER.sub("", sentence.text)[:_FINDING_CHARS] or sentence.text
    if kind != "commitment":
        is_a_word = re.match(r"[a-z']+(?:\s|$)", text)
        return Finding(kind, text[0].upper() + text[1:] if is_a_word else text, sentence)
    named = _THEY_COMMIT.match(text)
    if named and not _NOBODY.fullmatch(named[1]):
        return Finding(kind, named[3].rstrip("."), sentence, named[1])
    return _commitment(sentence, ()) or Finding(kind, text.rstrip("."), sentence, sentence.speaker)


def decided_in(sentence: str) -> Finding | None:
    """The decision that a sentence plainly states."""
    if _DECIDES.search(_FILLER.sub("", sentence)) and not sentence.endswith("?") and not _DOUBT.search(sentence):
        return as_kind("decision", Line("chat", 1, sentence))
    return None


def promised_in(chat_line: str) -> Finding | None:
    """The user's own promise. It needs a time, since `I'll try that` is the commonest thing to say to a partner."""
    own_words = re.sub(r"```.*?(?:```|\Z)|^>.*?$|\"[^\"]*\"|“[^”]*”", "\n", chat_line, flags=re.DOTALL | re.MULTILINE)
    for sentence in sentences([Line("chat", 1, row) for row in own_words.split("\n")]):
        found = _commitment(sentence, ())
        if found and not found.owner and (time_phrases.split(found.text).when or "remind me" in sentence.text.lower()):
            return found
    return None


def _by_wording(sentence: Line, following: Sequence[Line]) -> Iterator[Finding]:
    text = sentence.text
    if _SMALL_TALK.search(text) and not _I_COMMIT.search(text):
        return
    if commitment := _commitment(sentence, following):
        yield commitment
    if len(text.split()) < _FEWEST_WORDS:
        return
    if _LEAVES_OPEN.search(text) or (is_question(text) and _goes_unanswered(sentence, following)):
        if not _NO_ANSWER.search(text) or len(_NO_ANSWER.sub("", text).split()) >= _FEWEST_WORDS:
            yield as_kind("question", sentence)
    elif decided_in(text):
        yield as_kind("decision", sentence)


def _goes_unanswered(question: Line, following: Sequence[Line]) -> bool:
    if not question.speaker and not question.is_caption:
        # Whoever takes notes writes down the questions that matter.
        return not any(_ANSWER.match(line.text) for line in following[:1])
    replies = [line.text for line in takewhile(lambda line: not line.text.endswith("?"), following[:2])]
    if not following or any(map(_NO_ANSWER.search, replies)):
        return True
    about = set(re.findall(r"\w{5,}", question.text.lower()))
    is_taken_up = any(
        _ANSWER.match(reply) or len(reply.split()) < _FEWEST_WORDS or about & set(re.findall(r"\w+", reply.lower()))
        for reply in replies
    )
    return bool(_PLANNING.search(_FILLER.sub("", question.text))) and not is_taken_up


def _commitment(sentence: Line, following: Sequence[Line]) -> Finding | None:
    text = _FILLER.sub("", sentence.text)[:_SENTENCE_CHARS]
    if asked := _REQUEST.match(text):
        agreed = any(_ASSENT.match(line.text) and line.speaker != sentence.speaker for line in following[:1])
        return Finding("commitment", asked[2], sentence, asked[1]) if agreed else None
    if text.endswith("?") or _DOUBT.search(text):
        return None
    if (reminder := _TIMED_REMINDER.search(text)) and time_phrases.is_only_a_time(reminder[1]):
        text = f"remind me to {reminder[2].rstrip('.!')} {reminder[1]}"
    if found := _I_COMMIT.search(text) or _I_INTEND.search(text):
        deed, owner, needs_time = found[1], sentence.speaker, found.re is _I_INTEND
        # `Tomorrow I'll send it`
        if time_phrases.is_only_a_time(lead := text[: found.start()]):
            deed = f"{deed.rstrip('.!')} {lead.strip(' ,')}"
    elif (found := _THEY_COMMIT.match(text)) and not _NOBODY.fullmatch(found[1]):
        deed, owner, needs_time = found[3], found[1], False
    else:
        return None
    deed = re.sub(r"^(?:(?:also|just|definitely|then|go ahead and|make sure to) )+", "", deed).rstrip(".!")
    what, when = time_phrases.split(deed)
    is_work = (
        _CHORE.match(what) or re.search(r"\bremind me\b", text, re.IGNORECASE) or (when and _DEADLINE.search(deed))
    )
    if not is_work or _SMALL_TALK.search(what) or len(what.split()) < 2 - bool(when) or (needs_time and not when):
        return None
    return Finding("commitment", deed, sentence, owner)
