"""One entry of the Now, Working or Memory view."""

from dataclasses import dataclass

from pair.place import Place

# An action that ends so needs more words from the user before it can run.
MORE = " …"


@dataclass(frozen=True)
class Item:
    text: str
    # Where it came from, or why Pair believes it.
    evidence: str = ""
    # The commands that act on it, without the slash. The first is its one action.
    actions: tuple[str, ...] = ()
    place: Place | None = None
    mark: str = "·"
    # Masked lines, from `place` on.
    code: tuple[str, ...] = ()
