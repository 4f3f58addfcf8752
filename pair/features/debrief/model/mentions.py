"""The ways in which a line may name a fact.

A subject is named whole and in its order. Part of one can say something else: `Add retry to the TODO list` did not add
a retry. The patterns apply to text that went through `plain`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pair.features.debrief import wording
from pair.models.facts import Fact, FactSheet

# A commit shows that code was edited. With another verb (ship, deploy, release) its subject can only be quoted.
_ADDING = r"add|implement|introduce|create|write"
_MENDING = r"fix|resolve|repair|correct|handle"
_EDITING = (
    rf"{_ADDING}|{_MENDING}|remove|delete|drop|rename|move|refactor|extract|split|simplify|update|change|replace|use"
    r"|bump|raise|lower|increase|reduce|document|revert|rewrite|clean|tidy|format|inline|cache|log|pin|set|switch"
)
_IRREGULAR = {
    "build": "built",
    "cut": "cut",
    "find": "found",
    "get": "got",
    "make": "made",
    "put": "put",
    "read": "read",
    "rewrite": "rewrote",
    "run": "ran",
    "send": "sent",
    "set": "set",
    "split": "split",
    "write": "wrote",
}
_CONVENTIONAL_PREFIX = re.compile(r"^(?:feat|fix|chore|refactor|perf)(?:\([^)]*\))?!?: ", re.IGNORECASE)
_ALL_TESTS = re.compile(r"(?:^|(?:all|fix|make|get|failing|every) )(?:tests?|suite|build|ci)\b", re.IGNORECASE)
_MOVE = re.compile(r"(.+) went from (([0-9][0-9,]*\.?[0-9]*) ?(.*)) to (([0-9][0-9,]*\.?[0-9]*) ?(.*))")
_STATE = re.compile(r"(?:make |get )?(.+?) (?:to )?(pass|work)(?:e?s)?", re.IGNORECASE)
_OUTCOME = re.compile(r" (?:is|are|pass|passes|work|works|[a-z]+ed$)\b", re.IGNORECASE)
_COMMON_PARTS = frozenset({"test", "tests", "spec", "src", "py", "js", "ts", "go", "rs", "to", "in", "of", "on", "and"})


class Mention(NamedTuple):
    """With `says_it`, the words tell by themselves what happened, as `added the retry loop` does."""

    pattern: str
    says_it: bool = False


def plain(text: str) -> str:
    """Without quotation marks, articles and closing punctuation, none of which changes what is claimed."""
    text = re.sub(r"""["`“”]|(?<!\w)['‘’]|['‘’](?!\w)""", "", text).replace("’", "'")
    return " ".join(word for word in text.split() if word.lower() not in ("a", "an", "the")).rstrip(" .!")


def mentions(fact: Fact, sheet: FactSheet) -> list[Mention]:
    subject = plain(fact.subject)
    own = plain(wording.name(fact))
    found = [Mention(_exact(own))] if own and fact.kind not in ("cursor", "number") else []
    match fact.kind:
        case "test_fixed" | "test_red":
            found += _of_test(subject, plain(fact.detail))
        case "commit" if subject:
            found += _of_commit(subject, contested=_is_contested(subject, sheet))
        case "step_done" if subject:
            found += [Mention(_words(subject))] if _is_contested(subject, sheet) else _of_done_step(subject)
        case "step_open" if subject:
            found += _of_open_step(subject)
        case "race" if subject:
            found.append(Mention(_words(subject)))
        case "number":
            found += _of_number(subject)
        case "asked":
            found.append(Mention(_words(subject.rstrip("?")) + r"\??"))
        case "searched":
            found.append(Mention("searched(?: in editor)?", True))
        case "cursor":
            found.append(Mention("cursor|where (?:you|we|I) (?:left off|stopped)"))
        case "command_fixed" | "command_red" | "ran" | "changed" | "change_kept":
            found.append(Mention(_exact(subject)))
    return found


def _of_test(name: str, full_id: str) -> Iterator[Mention]:
    yield Mention(_exact(name))
    if full_id:
        yield Mention(_exact(full_id))
    if re.fullmatch(r"[Tt]est[_A-Z]\w+", name) and (topic := "[ -]".join(_parts(name)[1:])):
        yield Mention(f"{topic} test|test (?:for |of )?{topic}")


def _of_commit(subject: str, *, contested: bool) -> Iterator[Mention]:
    yield Mention(_words(subject))
    verb, _, rest = re.sub(r" \(#[0-9]+\)$", "", _CONVENTIONAL_PREFIX.sub("", subject)).partition(" ")
    verb = verb.lower()
    if not rest or not re.fullmatch(_EDITING, verb):
        return
    yield Mention(_joined(verb, _words(rest)))
    if re.fullmatch(_ADDING, verb):
        yield Mention(_words(rest))
    if verb == "fix":
        yield Mention(f"{_words(rest)} fix|fix (?:for|to) {_words(rest)}")
    if not (contested and re.fullmatch(_MENDING, verb)):
        yield Mention(_in_the_past(verb, rest), True)


def _of_done_step(step: str) -> Iterator[Mention]:
    verb, _, rest = step.partition(" ")
    yield Mention(_words(step), True)
    yield Mention(_in_the_past(verb, rest), True)
    yield Mention(_joined("(?:finished|completed)", _inflected(verb, "ing"), _words(rest)), True)
    if state := _STATE.fullmatch(step):
        holds = f"(?:now )?{state[2]}(?:e?s)?|(?:is|are) (?:now )?{state[2]}ing"
        yield Mention(f"{_words(state[1])} (?:{holds})", True)


def _of_open_step(step: str) -> Iterator[Mention]:
    verb, _, rest = step.partition(" ")
    # A step may be put as its outcome, `the bogo code works`, which by itself reads as achieved.
    yield Mention(_words(step), says_it=verb.lower() in ("make", "get") or not _OUTCOME.search(step))
    yield Mention(_joined(_inflected(verb, "ing"), _words(rest)))
    if state := _STATE.fullmatch(step):
        yield Mention(f"(?:make|get) {_words(state[1])} (?:to )?{state[2]}(?:ing)?", True)


def _of_number(subject: str) -> Iterator[Mention]:
    yield Mention(_words(subject), True)
    move = _MOVE.fullmatch(subject)
    if not move:
        return
    what, old_unit, new_unit = _words(move[1]), _words(move[4]), _words(move[7])
    old, new = f"{re.escape(move[3])}(?: ?{old_unit})", f"{re.escape(move[6])}(?: ?{new_unit})"
    moved = "went|moved|changed|improved"
    if old_unit == new_unit:
        old += "?"
        fell = float(move[6].replace(",", "")) < float(move[3].replace(",", ""))
        moved += "|fell|dropped|decreased|reduced|cut|lowered" if fell else "|rose|grew|increased|raised|climbed"
        moved += "|(?:went )?down" if fell else "|(?:went )?up"
    span = f"(?:from {old} to {new}|to {new}(?:,? from {old})?)"
    yield Mention(f"{what} (?:(?:is|are|has|have|was|were) )?(?:now )?(?:{moved}) {span}", True)
    yield Mention(f"(?:{moved}) {what} {span}", True)
    yield Mention(f"{what} (?:is|are) (?:now )?{new}(?:,? (?:{moved}) from {old})?", True)


def _is_contested(subject: str, sheet: FactSheet) -> bool:
    """Whether something that still fails may belie the subject, as a red test_backoff does `Fix the backoff`."""
    red = sheet.of("test_red", "command_red")
    names = " ".join(f"{fact.subject} {fact.detail}" for fact in red)
    return bool(red and (_ALL_TESTS.search(subject) or _telling_parts(names).intersection(_parts(subject))))


# Every line of a reply asks about the same names, and a broken suite has thousands.
@lru_cache(maxsize=1)
def _telling_parts(names: str) -> frozenset[str]:
    return frozenset(_parts(names)) - _COMMON_PARTS


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _in_the_past(verb: str, rest: str) -> str:
    past = _IRREGULAR.get(verb.lower()) or _inflected(verb, "ed")
    passive = f"|{_words(rest)} (?:is|are|was|were|has been|have been) (?:now )?{past}" if rest else ""
    return _joined(past, _words(rest)) + passive


def _inflected(verb: str, ending: str) -> str:
    """Any regular spelling: added, moved, dropped, simplified."""
    stem, last = re.escape(verb[:-1]), re.escape(verb[-1])
    return f"{stem}(?:{last}{{1,2}}{ {'e': '|', 'y': '|i'}.get(verb[-1], '') }){ending}"


def _joined(*patterns: str) -> str:
    return " ".join(pattern for pattern in patterns if pattern)


def _words(prose: str) -> str:
    return " ".join(re.escape(word.rstrip(",:;")) + "[,:;]?" * (word[-1] in ",:;") for word in prose.split())


def _exact(name: str) -> str:
    return f"(?-i:{re.escape(name)})"
