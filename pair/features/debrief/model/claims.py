"""Checking that a line of a note claims only what its facts hold.

The check is an allow-list, since no list of lies is complete. Each fact that the line names becomes `@`. What is left
must consist of phrases that are true of every fact of that kind, so a negation, a second claim or the goal's words fail
without being looked for.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from pair.features.debrief.model.mentions import mentions, plain
from pair.models.facts import Fact, FactSheet, Kind

Role = Literal["done", "open", "first"]

LINE_CHARS = 240
_FRAME_WORDS = 14


class UngroundedError(ValueError):
    """The line says what its facts do not. The message tells the model how."""


class _Phrases(NamedTuple):
    """A clause needs one of the `claims`, unless its mention says it all, and may add any that are `neutral`."""

    claims: str
    neutral: str = ""


class _Named(NamedTuple):
    start: int
    end: int
    fact: Fact
    says_it: bool


_IS = "(?:is|are)"
_WAS = "(?:was|were|ha(?:s|ve) been)"
_NOT = "(?:not|(?:is|are|does|do|has|have)(?: not|n't))(?: yet)?(?: been)?"
_DID = "i|we|you|now|today|also|successfully|(?:in )?this session"
_TEST = "(?:unit )?test(?: case)?(?= @)|tests(?= @)|(?<=@ )test(?: case)?"
_COMMAND = "command(?= @)|(?<=@ )command"

_PASSES = (
    f"(?:ha(?:s|ve) )?passed|pass(?:es)?|passing|(?:back to |went |turned |went from red to )?green|succeeds|succeeded"
    f"|(?:{_WAS} )?(?:fixed|repaired|resolved)|(?:fixed|repaired|resolved) (?:failing|broken|red)(?= @| test| command)"
    f"|(?<=@ )(?:now )?(?:works?|{_IS} (?:now )?working)|no longer (?:fails?|failing|red)|(?:stopped|not) failing"
    f"|{_NOT} fail(?:ing)? any ?more|(?:got|made) @ (?:to )?(?:pass|passing|green)|went from failing to passing"
    "|(?:which )?(?:was failing|failed)(?: earlier| before)? (?:, )?(?:but |and )?(?:it )?(?:now passes|passes now)"
)
_AGAIN = (
    f"{_DID}|{_IS}|again|once more|once again|finally|both|it(?= passes| now passes)"
    "|(?:which|that) (?:failed|was failing) (?:earlier|before)|previously failing(?= @| test| command)"
)
_FAILS = (
    f"fails?|failed|failing|red|broken|unresolved|unfixed|(?:keeps?|continues? to) fail(?:ing)?|fix(?= @)"
    f"|{_NOT} (?:pass|passing|green|fixed|resolved|working)|needs? (?:fixing|fix|work|attention|to be fixed)"
)
_FINISHED = f"(?:{_IS} |{_WAS} )?(?:now )?(?:done|finished|completed|complete(?! @))"
_STILL = f"{_IS}|still|yet|remains?|both|currently"
_GO_ON = "continue|resume|go on|carry on|keep going|pick up|start"
_WORK_ON = f"(?:(?:{_GO_ON}|keep) working|work) on|(?:{_GO_ON})(?: with| on)?|tackle|look (?:at|into)"
_MEND = (
    f"{_WORK_ON}|(?:(?:start by|continue) )?(?:fixing|debugging)|fix|repair|debug|investigate|resolve|address|check"
    "|re-?run|run|(?:find out|figure out|see|check|investigate) why @ (?:still )?(?:fails|is (?:still )?failing)"
    "|(?:make|get) @ (?:to )?(?:pass|passing|green)|(?:make sure|ensure)(?: that)? @ pass(?:es)?"
)
_TO_MEND = (
    "then|again|it|(?:still )?(?:failing|red|broken)(?= @| test| command)|failure (?:in|of)(?= @)|(?<=@ )failure"
    "|so (?:that )?it passes|(?:which|that) (?:still fails|is still failing)"
)
_CHANGES = "(?:(?:your|my) )?(?:uncommitted )?(?:changes?|edits?|work)(?: (?:to|in|on|of)(?= @))?|files?(?= @)"
_COMMIT = _Phrases("commit", f"review|save|stage|then|{_CHANGES}")

_PHRASES: dict[tuple[Role, Kind], _Phrases] = {
    ("done", "test_fixed"): _Phrases(_PASSES, f"{_AGAIN}|{_TEST}"),
    ("done", "command_fixed"): _Phrases(_PASSES, f"{_AGAIN}|{_COMMAND}"),
    ("done", "step_done"): _Phrases(f"{_FINISHED} steps?|steps? (?:@ )?{_FINISHED}", f"{_DID}|steps?|{_FINISHED}"),
    ("done", "number"): _Phrases("improved", _DID),
    ("done", "commit"): _Phrases(
        f"(?:committed|(?:made |new )?commits?)(?= (?:, )?@)|(?<=@ )(?:(?:{_IS} |{_WAS} )?(?:now )?committed|commit)",
        f"{_DID}|committed(?: it)?",
    ),
    ("done", "change_kept"): _Phrases(
        "(?:kept|accepted|took|applied) (?:pair's|my|suggested) (?:changes?|edits?|suggestions?|code) (?:to|in|for)",
        _DID,
    ),
    ("done", "race"): _Phrases(
        "races? (?:has |have )?(?:met|reached|achieved)(?: goals?)?(?= (?:, )?@)"
        f"|(?<=@ )(?:(?:{_IS}|{_WAS}) )?(?:met|reached|achieved) (?:by|in) races?",
        "today|goals?(?= (?:, )?@)",
    ),
    ("done", "changed"): _Phrases(
        f"(?:{_WAS} )?(?:changed|edited|modified|updated)|worked (?:on|in)|made (?:changes|edits) (?:to|in)",
        "i|we|you|today|files?(?= @)",
    ),
    ("done", "ran"): _Phrases(f"ran|{_WAS} run", f"i|we|you|today|{_COMMAND}"),
    ("done", "asked"): _Phrases("asked", "i|we|you|question"),
    ("done", "searched"): _Phrases("searched", "i|we|you"),
    ("open", "test_red"): _Phrases(_FAILS, f"{_STILL}|{_TEST}"),
    ("open", "command_red"): _Phrases(_FAILS, f"{_STILL}|{_COMMAND}"),
    ("open", "step_open"): _Phrases(
        f"{_NOT} (?:done|finished|completed?)|open|pending|unfinished|(?:left )?to do|(?:need|have) to(?= @)",
        f"{_STILL}|steps?",
    ),
    ("first", "test_red"): _Phrases(_MEND, f"{_TO_MEND}|{_TEST}"),
    ("first", "command_red"): _Phrases(_MEND, f"{_TO_MEND}|{_COMMAND}"),
    ("first", "step_open"): _Phrases(
        f"{_WORK_ON}|(?:finish|complete|do)(?= @| step| next)|(?:make sure|ensure)(?: that)?", "(?:next )?steps?"
    ),
    ("first", "changed"): _COMMIT,
    ("first", "status"): _COMMIT,
    ("first", "cursor"): _Phrases(f"(?:{_GO_ON})(?: work| working)?", "from|at"),
}
_UNCOMMITTED = f"but|(?:it is |is )?(?:{_NOT} committed(?: yet)?|(?:still )?uncommitted)"
# What holds only for the facts with this detail.
_BY_DETAIL: dict[tuple[Role, Kind, str], str] = {
    ("done", "changed", "uncommitted"): _UNCOMMITTED,
    ("done", "changed", "unsaved"): f"{_UNCOMMITTED}|{_NOT} saved(?: yet)?|(?:still )?unsaved",
    ("done", "changed", "discarded"): "(?:but )?did not save(?: the edits)?",
    ("done", "ran", "passed"): "(?:which|it) passed",
    ("done", "ran", "failed"): "(?:which|(?:but )?it) failed",
}
_JOINT = re.compile(r"[,;]|\.(?= )|\band\b", re.IGNORECASE)
_UNFINISHED = re.compile(r"^(?:and|is|are|but)\b|\b(?:and|is|are|but|i|we|you|which|from|at|then)$|\b(\w+) \1\b")
_ALL_CHANGES = re.compile(f"(?:(?:review|save|stage) and )?commit(?: {_CHANGES})?", re.IGNORECASE)


def grounds(text: str, role: Role, cited: Sequence[Fact], sheet: FactSheet) -> list[Fact]:
    """Those of the `cited` facts that the line is about. Raises UngroundedError if it says any more than they do."""
    if (
        len(text) > LINE_CHARS
        or not text.isprintable()
        or "@" in text.split()
        or text.count('"') % 2
        or text.count("`") % 2
    ):
        raise UngroundedError("is not one short, plain line")
    words = plain(text)
    if role == "first" and cited and cited[0].kind in ("changed", "status") and _ALL_CHANGES.fullmatch(words):
        return list(cited)
    named = _find_named(words, cited, sheet)
    if not named:
        raise UngroundedError("does not name the fact that it cites")
    for frame, clause in _clauses(words, named):
        if not _is_allowed(frame, role, clause):
            raise UngroundedError("says something that its fact does not")
    return list(dict.fromkeys(one.fact for one in named))


def _find_named(words: str, cited: Sequence[Fact], sheet: FactSheet) -> list[_Named]:
    """The longest mention wins, even of a fact that is not cited: `make test` is not about `make`."""
    found = _every_mention(words, cited, sheet)
    if found:
        runs = sheet.of("test_fixed", "test_red", "command_fixed", "command_red")
        found += _every_mention(words, [fact for fact in runs if plain(fact.subject) in words], sheet)
    chosen: list[_Named] = []
    for one in sorted(found, key=lambda one: (one.start - one.end, one.fact not in cited, not one.says_it)):
        if all(one.end <= other.start or other.end <= one.start for other in chosen):
            chosen.append(one)
    return sorted((one for one in chosen if one.fact in cited), key=lambda one: one.start)


def _every_mention(words: str, facts: Sequence[Fact], sheet: FactSheet) -> list[_Named]:
    return [
        _Named(match.start(), match.end(), fact, mention.says_it)
        for fact in facts
        for mention in mentions(fact, sheet)
        for match in re.finditer(rf"(?<![^ (])(?:{mention.pattern})(?=$|[ ,;)]|[.:] )", words, re.IGNORECASE)
        if match[0]
    ]


def _clauses(words: str, named: list[_Named]) -> list[tuple[str, list[_Named]]]:
    """The line cut where it turns to another kind of fact, each piece with `@` for its mentions."""
    runs = [list(run) for _, run in groupby(named, lambda one: _sort_of(one.fact))]
    cuts = [0]
    for before, after in pairwise(runs):
        joints = list(_JOINT.finditer(words, before[-1].end, after[0].start))
        if not joints:
            raise UngroundedError("runs two facts together")
        cuts += joints[-1].span()
    cuts.append(len(words))
    clauses = []
    for run, start, end in zip(runs, cuts[::2], cuts[1::2], strict=True):
        edges = [start, *(edge for one in run for edge in (one.start, one.end)), end]
        clauses.append((" @ ".join(words[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)), run))
    return clauses


def _sort_of(fact: Fact) -> tuple[Kind, str]:
    return fact.kind, fact.detail if fact.kind in ("changed", "ran") else ""


def _is_allowed(frame: str, role: Role, named: list[_Named]) -> bool:
    kind, detail = _sort_of(named[0].fact)
    phrases = _PHRASES[role, kind]
    frame = _without_whereabouts(frame, [one.fact for one in named])
    frame = " ".join(re.sub(r"[,;:()—–]|\.(?= )| - ", " , ", frame).lower().split()).strip(" ,")
    frame = re.sub(r"@(?: (?:, and|,|and) @)+", "@", frame)
    if len(frame.split()) > _FRAME_WORDS or _UNFINISHED.search(frame) or "@ @" in frame:
        return False
    either = "|".join(filter(None, ("@|,|and", phrases.claims, phrases.neutral, _BY_DETAIL.get((role, kind, detail)))))
    filler = f"(?:(?:{either}) )*"
    claim = "" if all(one.says_it for one in named) else f"(?:{phrases.claims}) {filler}"
    return re.fullmatch(filler + claim, f"{frame} ") is not None


def _without_whereabouts(frame: str, facts: list[Fact]) -> str:
    """Take out a file, a place or a hash, where it is that of every fact in the clause."""
    shared = set.intersection(*(_whereabouts(fact) for fact in facts))
    for where in sorted(shared, key=len, reverse=True):
        # Only as an aside: in `test_a and test_ws.py pass` the file is a claim of its own.
        lead = "in|as" if facts[0].kind == "commit" else "in|at"
        frame = re.sub(rf"\b(?:{lead}) {re.escape(where)}(?=$|[ ,;)])|(?<!and) \({re.escape(where)}\)", " ", frame)
    return frame


def _whereabouts(fact: Fact) -> set[str]:
    known = {fact.place.file, str(fact.place)} if fact.place else set()
    if fact.kind == "commit" or (fact.kind in ("test_fixed", "test_red") and "::" in fact.detail):
        known.add(fact.detail.partition("::")[0])
    return known - {""}
