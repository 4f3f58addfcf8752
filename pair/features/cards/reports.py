"""The next moves in the Now view, and in Memory how each kind of card has fared."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.feature import Features
from pair.features.cards.handlers import MovesShown
from pair.features.cards.ranking import UNKNOWN, WORTH, fates_of, is_unwelcome, next_moves, welcome
from pair.models.move import Move

_EVIDENCE_LINES = 3


def in_now(view: Viewing) -> Iterator[Section]:
    if moves := next_moves(view.db, view.config, view.features, view.project, view.now):
        shown = MovesShown(view.project, tuple(move.id for move in moves))
        yield Section("Next moves", 300, [_card(move, view.features) for move in moves], shown)


def in_memory(view: Viewing) -> Iterator[Section]:
    for kind, fates in sorted(fates_of(view.db, view.project, view.now).items()):
        liking = welcome(view.db, view.config, view.project, kind, view.now)
        effect = "earlier" if liking > UNKNOWN else "later" if liking < UNKNOWN else "in their usual order"
        if is_unwelcome(liking):
            effect += ", and are said only at a clear break"
        counts = " · ".join(f"{fate.replace('_', ' ')} {fates[fate]}" for fate in WORTH if fates[fate])
        text = f"{kind.capitalize()} cards come {effect}"
        yield Section("Tuning", 410, [Item(text, f"{counts}, in the last 30 days", ("tuning", "tuning reset"))])


def _card(move: Move, features: Features) -> Item:
    lines = move.evidence.splitlines()
    most = len(lines) if features.card_of(move).shows_all_evidence else _EVIDENCE_LINES
    evidence = [*lines[:most], "…"] if lines[most:] else lines
    actions = tuple(f"move {verb} {move.number}" for verb in ("take", "decline", "change"))
    return Item(move.text, "\n".join([*evidence, f"Runs /{move.action}"]), actions, move.place, str(move.number))
