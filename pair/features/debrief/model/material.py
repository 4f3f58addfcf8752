"""What the Partner is shown of a session, as pieces of evidence that a line of the note can cite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pair.features.debrief import wording
from pair.models.facts import Fact, FactSheet

Source = Literal["done", "open", "context", "diff", "error", "user", "pair"]

_SHOWN_CHANGES = 60


@dataclass(frozen=True)
class Material:
    """What there is of a session beyond its facts. None of it is kept with the note."""

    # By file.
    diffs: Mapping[str, str] = field(default_factory=dict)
    # Each command that is still red, with its error text.
    errors: Sequence[tuple[str, str]] = ()
    # Each turn's speaker, `user` or `pair`, and words.
    chat: Sequence[tuple[Literal["user", "pair"], str]] = ()


@dataclass(frozen=True)
class Piece:
    id: str
    source: Source
    text: str
    # The facts that a line tells by citing it.
    facts: Sequence[Fact] = ()
    # For a turn of the chat: its words, without their speaker.
    said: str = ""


def pieces_of(sheet: FactSheet, material: Material) -> list[Piece]:
    changes = sheet.of("change")
    shown = [
        *wording.open_facts(sheet),
        *(fact for fact in sheet.standing("done") if not fact.change),
        *changes[:_SHOWN_CHANGES],
        *sheet.of("goal"),
        *(() if sheet.standing("done") else wording.happened_facts(sheet)),
    ]
    pieces = [Piece(fact.id, fact.standing, _described(fact), [fact]) for fact in shown]
    for number, (command, error) in enumerate(material.errors, 1):
        pieces.append(Piece(f"e{number}", "error", f"Output of the failing run of `{command}`\n{error}"))
    for number, (file, diff) in enumerate(material.diffs.items(), 1):
        its_changes = [fact for fact in changes if fact.change and fact.change.file == file]
        pieces.append(Piece(f"d{number}", "diff", f"Diff of {file}\n{diff}", its_changes))
    for number, (speaker, words) in enumerate(material.chat, 1):
        pieces.append(Piece(f"m{number}", speaker, f"{speaker}: {words}", said=words))
    return pieces


def _described(fact: Fact) -> str:
    if fact.kind == "commit":
        return f'Committed "{fact.subject}" as {fact.detail}'
    return wording.describe(fact) + (f" ({fact.place})" if fact.place else "")
