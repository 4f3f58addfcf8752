"""From a model's drafts to a note: a line that its facts bear out is kept, and Pair words the rest."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice, takewhile

from pair.features.debrief import wording
from pair.features.debrief.model.claims import Role, UngroundedError, grounds
from pair.features.debrief.model.replies import ROLES, Draft
from pair.models.facts import UNSETTLED, Fact, FactSheet
from pair.models.note_body import Line, Note
from pair.place import Place

# A note has no room to name more, and Pair counts the rest itself.
OFFERED_PER_KIND = 6


def citable(sheet: FactSheet, role: Role) -> list[Fact]:
    """The facts that a line in this role may rest on, weightiest first. Pair words the others itself."""
    if role == "done":
        facts = wording.done_facts(sheet) or wording.happened_facts(sheet)
    elif role == "open":
        facts = wording.open_facts(sheet)
    else:
        facts = wording.facts_to_work_on(sheet)
        if not facts and not sheet.of("changes_read"):
            facts = wording.uncommitted_facts(sheet) or sheet.of("cursor")
        facts = list(takewhile(lambda fact: not fact.text, facts))
    is_pairs_own = [fact.id for fact in facts if fact.unnamed or fact.text or fact.change or fact.ending]
    facts = [fact for fact in facts if fact.kind not in UNSETTLED and fact.id not in is_pairs_own]
    return [fact for _, same in groupby(facts, lambda fact: fact.kind) for fact in islice(same, OFFERED_PER_KIND)]


def places(facts: Sequence[Fact], sheet: FactSheet) -> list[Place]:
    """Where a first step about `facts` may start. Pair's own choice leads."""
    known = (wording.place_for(facts, sheet), *(fact.place for fact in (*facts, *sheet.of("cursor"))))
    return list(dict.fromkeys(place for place in known if place))


def checked(draft: Draft, role: Role, sheet: FactSheet) -> Line:
    """The draft as a line that cites just the facts it names. Raises UngroundedError."""
    allowed = citable(sheet, role)
    cited = [fact for fact in allowed if fact.id in draft.cites] if draft.cites else allowed
    if set(draft.cites) - {fact.id for fact in cited}:
        raise UngroundedError(f'cites a fact that "{role}" may not cite')
    text = _without_place(draft.text, sheet) if role == "first" else draft.text
    return Line(text=text, cites=tuple(fact.id for fact in grounds(text, role, cited, sheet)), by_model=True)


def settle(attempts: Sequence[Sequence[Draft]], sheet: FactSheet) -> Note:
    """The note from the drafts of each attempt, the latest first. With none that passes it is Pair's own."""
    passed: dict[Role, list[tuple[Line, Draft]]] = {role: [] for role in ROLES}
    every = list(dict.fromkeys(chain.from_iterable(attempts)))
    for draft in every:
        for role in (draft.role,) if draft.role else ROLES:
            with suppress(UngroundedError):
                passed[role].append((checked(draft, role, sheet), draft))
                break
    done, still_open = ([line for line, _ in passed[role]] for role in ("done", "open"))
    wanted = {cite for draft in every for cite in draft.cites}
    first, place = _first(passed["first"], every, sheet)
    return Note(done=_done(done, wanted, sheet), open=_open(still_open, wanted, sheet), first=first, place=place)


def _without_place(step: str, sheet: FactSheet) -> str:
    """The note adds the place itself. One that no fact has stays, and fails the line."""
    known = {where for fact in sheet.facts if fact.place for where in (str(fact.place), fact.place.file)}
    for where in known:
        if ending := re.search(rf"(?:,? (?:in|at) `?{re.escape(where)}`?| \({re.escape(where)}\))$", step):
            rest = step[: ending.start()]
            # `commit the changes in ws.py` is about that file alone.
            return rest if ":" in where or not re.search(r"(?i)\bcommit\b", rest) else step
    return step


def _done(passed: list[Line], wanted: set[str], sheet: FactSheet) -> tuple[Line, ...]:
    facts = wording.done_facts(sheet)
    if not facts:
        return (passed[0] if passed else wording.what_happened(sheet),)
    room = wording.DONE_LINES - any(fact.change for fact in facts)
    return _filled(_distinct(passed)[:room], facts, wanted, wording.DONE_LINES)


def _open(passed: list[Line], wanted: set[str], sheet: FactSheet) -> tuple[Line, ...]:
    facts, red = wording.open_facts(sheet), sheet.of("test_red")
    kept = _by_weight(_distinct(passed), facts)[: wording.OPEN_LINES]
    if len(kept) == wording.OPEN_LINES and (left_out := _untold(red, kept)):
        last = kept.pop()
        if any(test.id in last.cites for test in red):
            [more] = wording.lines(left_out, 1)
            kept.append(Line(text=f"{last.text}; {more.text}", cites=last.cites + more.cites))
    return _filled(kept, facts, wanted, wording.OPEN_LINES)


def _first(passed: list[tuple[Line, Draft]], every: list[Draft], sheet: FactSheet) -> tuple[Line, Place | None]:
    if passed:
        line, draft = passed[0]
        offered = places([fact for fact in sheet.facts if fact.id in line.cites], sheet)
        chosen = (place for place in offered if str(place) == draft.place or f" {place} " in f"{draft.text} ")
        return line, next(chain(chosen, offered), None)
    cites = {cite for draft in every if draft.role == "first" for cite in draft.cites}
    if meant := [fact for fact in wording.facts_to_work_on(sheet) if fact.id in cites]:
        return wording.step_for(meant[0]), wording.place_for(meant[:1], sheet)
    return wording.first_step(sheet)


def _filled(kept: list[Line], facts: list[Fact], wanted: set[str], room: int) -> tuple[Line, ...]:
    """`kept`, and in the room that is left Pair's wording of the other facts: first those whose lines failed."""
    kinds = [fact.kind for fact in facts]
    rest = sorted(_untold(facts, kept), key=lambda fact: (kinds.index(fact.kind), fact.id not in wanted))
    own = wording.lines(rest, room - len(kept)) if len(kept) < room else []
    return tuple(_by_weight([*kept, *own], facts))


def _distinct(lines: Iterable[Line]) -> list[Line]:
    kept: list[Line] = []
    for line in lines:
        if all(set(line.cites).isdisjoint(other.cites) for other in kept):
            kept.append(line)
    return kept


def _untold(facts: list[Fact], lines: list[Line]) -> list[Fact]:
    return [fact for fact in facts if not any(fact.id in line.cites for line in lines)]


def _by_weight(lines: list[Line], facts: list[Fact]) -> list[Line]:
    rank = {fact.id: index for index, fact in enumerate(facts)}
    return sorted(lines, key=lambda line: min(rank[cite] for cite in line.cites))
