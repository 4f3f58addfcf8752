"""Secrets that a model wrote into a change. Rows get its lines masked, and the lines as written stay in memory."""

from dataclasses import dataclass, field, replace

from pair.engine.turn import Turn
from pair.models.suggestion import Suggestion
from pair.privacy.masking import mask
from pair.workspace.change import Change

_MOST_CHANGES = 100


@dataclass
class _Withheld:
    """By owner, such as `suggestion:7`: the new lines as they are stored, and as they were written. Oldest first."""

    lines: dict[str, tuple[list[str], list[str]]] = field(default_factory=dict)


def for_storing(turn: Turn, owner: str, change: Change) -> Change:
    """The change with its new secrets masked. The lines as written are kept in memory, under `owner`."""
    held, old = turn.live.feature_state.get(_Withheld).lines, set(change.old)
    # They are masked whole, since a key block spans lines.
    masked = mask("\n".join(line.replace("\n", " ") for line in change.new)).split("\n") if change.new else []
    stored = [line if line in old else hidden for line, hidden in zip(change.new, masked, strict=True)]
    held.pop(owner, None)
    if stored != change.new:
        held[owner] = stored, change.new
    if len(held) > _MOST_CHANGES:
        del held[next(iter(held))]
    return replace(change, new=stored)


def as_written(turn: Turn, owner: str, change: Change) -> Change:
    """The stored change with its secrets put back. After a restart the masks stay, and such a change is refused."""
    stored, written = turn.live.feature_state.get(_Withheld).lines.get(owner, (None, change.new))
    return replace(change, new=written) if stored == change.new else change


def change_of(turn: Turn, suggestion: Suggestion) -> Change:
    return as_written(turn, f"suggestion:{suggestion.id}", suggestion.change)


def store_lines(turn: Turn, suggestion: Suggestion, lines: list[str]) -> None:
    suggestion.new = for_storing(turn, f"suggestion:{suggestion.id}", replace(suggestion.change, new=lines)).new
