"""From a model's reply to a note: a line that its evidence supports is kept, and Pair words the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from pair.evidence.checker import Checker
from pair.evidence.claims import Citation, Claim, Quoted
from pair.features.debrief import wording
from pair.features.debrief.model.material import Piece
from pair.models.facts import TESTS, Fact, FactSheet, Kind
from pair.models.note_body import Line, Note
from pair.place import Place
from pair.privacy.cleaning import cleaned_line

Role = Literal["done", "open", "first"]

_RUNS: tuple[Kind, ...] = (*TESTS, "command_fixed", "command_red", "command_unrun", "ran")
# A line that cites one of these begins with Pair's words for it.
_OUTCOMES: tuple[Kind, ...] = (*_RUNS, "conflict", "untested", "step_done", "step_open", "number", "race")
_URGENT: tuple[Kind, ...] = ("conflict", "test_red", "command_red")
_FRAMES: dict[Role, str] = {
    "done": "something that was done, found or settled",
    "open": "something about what is still unfinished, wrong or unsettled",
    "first": "a next step, not yet taken, that the evidence gives reason for",
}
_MOST_CITED = 6


class Draft(BaseModel):
    """A line as the model gave it."""

    cites: list[Citation]
    text: str


class Debrief(BaseModel):
    done: list[Draft] = []
    open: list[Draft] = []
    first: Draft | None = None


@dataclass(frozen=True)
class _Cited:
    """A draft whose citations fit its role, with the facts that it tells."""

    role: Role
    claim: Claim
    facts: list[Fact]
    # The turns of the chat that it rests on.
    said: tuple[str, ...]


async def note_from(reply: Debrief, pieces: Sequence[Piece], sheet: FactSheet, checker: Checker) -> Note:
    """A line that is not supported still counts as the model's choice among Pair's own."""
    drafts: dict[Role, list[Draft]] = {
        "done": reply.done[: wording.DONE_LINES],
        "open": reply.open[: wording.OPEN_LINES],
        "first": [reply.first] if reply.first else [],
    }
    cited = [one for role in drafts for draft in drafts[role] if (one := _cited(draft, role, pieces, sheet))]
    verdicts = await checker.supported([one.claim for one in cited])
    kept = [one for one, is_supported in zip(cited, verdicts, strict=True) if is_supported]
    chosen = {fact.id for one in cited if one.role != "first" for fact in one.facts}
    done = _filled(_lines(kept, "done", sheet), wording.done_facts(sheet), chosen, wording.DONE_LINES)
    still_open = _filled(_lines(kept, "open", sheet), wording.open_facts(sheet), chosen, wording.OPEN_LINES)
    first, place = _first(
        next((one for one in cited if one.role == "first"), None), _lines(kept, "first", sheet), sheet
    )
    return Note(done=done or (wording.what_happened(sheet),), open=still_open, first=first, place=place)


def _cited(draft: Draft, role: Role, pieces: Sequence[Piece], sheet: FactSheet) -> _Cited | None:
    """Whether a line may be ✓ or ○ comes from what it cites."""
    by_id = {piece.id: piece for piece in pieces}
    cites = draft.cites[:_MOST_CITED]
    if any(cite.id not in by_id for cite in cites):
        return None
    its_pieces = [by_id[cite.id] for cite in cites]
    sources = {piece.source for piece in its_pieces}
    standing = "done" if role == "done" else "open"
    facts = list({f.id: f for piece in its_pieces for f in piece.facts if f.standing == standing}.values())
    if role == "done":
        fits = sources & {"done", "diff", "user"} and not sources & {"open", "error"}
    elif role == "first" and (urgent := sheet.of(*_URGENT)):
        fits = any(fact.kind == urgent[0].kind for fact in facts)
    else:
        fits = sources & {"open", "user"}
    if not fits:
        return None
    quoted = [Quoted(cite.quote, _evidence(piece, pieces)) for cite, piece in zip(cites, its_pieces, strict=True)]
    text = cleaned_line(draft.text).rstrip(" .。")
    claim = Claim(text, quoted, _FRAMES[role], [fact.subject for fact in sheet.of(*_RUNS) if fact.subject])
    said = tuple(piece.said for piece in its_pieces if piece.said)
    return _Cited(role, claim, facts, said)


def _evidence(piece: Piece, pieces: Sequence[Piece]) -> str:
    """A turn of the chat goes with the one that it answers, and the next ones, which may take it back."""
    chat = [turn for turn in pieces if turn.source in ("user", "pair")]
    if piece not in chat:
        return piece.text
    index = chat.index(piece)
    return "\n".join(turn.text for turn in chat[max(index - 1, 0) : index + 3])


def _lines(kept: Iterable[_Cited], role: Role, sheet: FactSheet) -> list[Line]:
    """Without a line that repeats an earlier one's words or outcome."""
    lines: list[Line] = []
    for one in (one for one in kept if one.role == role):
        # Who made a change is no more the model's to say than how a test went.
        outcomes = [fact for fact in one.facts if fact.kind in _OUTCOMES or fact.author]
        if role == "first":
            own = [wording.step_for(fact) for fact in _to_work_on(outcomes, sheet)[:1]]
        else:
            own = [wording.lines(list(same), 1)[0] for _, same in groupby(outcomes, lambda fact: fact.kind)]
        text = ": ".join(filter(None, [". ".join(line.text for line in own), one.claim.text]))
        if len(_untold(outcomes, lines)) == len(outcomes) and all(line.text != text for line in lines):
            lines.append(Line(text=text, cites=tuple(fact.id for fact in one.facts), said=one.said, by_model=True))
    return lines


def _first(cited: _Cited | None, worded: list[Line], sheet: FactSheet) -> tuple[Line, Place | None]:
    facts = _to_work_on(cited.facts, sheet) if cited else []
    if cited and worded:
        return wording.placed(worded[0], [*facts, *cited.facts], sheet)
    if facts:
        return wording.placed(wording.step_for(facts[0]), facts[:1], sheet)
    return wording.first_step(sheet)


def _filled(kept: list[Line], facts: list[Fact], chosen: set[str], room: int) -> tuple[Line, ...]:
    """`kept`, and Pair's wording of the other facts. The model's last line gives way to an outcome that has none."""
    rank = {fact.id: index for index, fact in enumerate(facts)}

    def weight(line: Line) -> int:
        return min((rank[cite] for cite in line.cites if cite in rank), default=len(rank))

    kept = sorted(kept, key=weight)
    if len(kept) == room and any(fact.kind in _OUTCOMES for fact in _untold(facts, kept)):
        kept.pop()
    kinds = [fact.kind for fact in facts]
    rest = sorted(_untold(facts, kept), key=lambda fact: (kinds.index(fact.kind), fact.id not in chosen))
    if kept and room - len(kept) == 1 and any(fact.kind in _OUTCOMES for fact in rest):
        # Changes would take the one line that is left.
        rest = [fact for fact in rest if not fact.change]
    own = wording.lines(rest, room - len(kept)) if len(kept) < room else []
    return wording.with_count(sorted([*kept, *own], key=weight), facts)


def _untold(facts: list[Fact], lines: list[Line]) -> list[Fact]:
    return [fact for fact in facts if not any(fact.id in line.cites for line in lines)]


def _to_work_on(facts: list[Fact], sheet: FactSheet) -> list[Fact]:
    """Those that a first step may be about, the most pressing first."""
    return [fact for fact in wording.facts_to_work_on(sheet) if fact in facts]
