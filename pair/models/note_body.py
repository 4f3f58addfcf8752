"""The note: the part of a debrief that is kept, and shown again next time."""

from pydantic import BaseModel, Field

from pair.place import Place
from pair.wire import Role


class Line(BaseModel, frozen=True):
    """One line's words, without its mark or its full stop, and the facts that they rest on."""

    text: str
    cites: tuple[str, ...] = ()
    # The turns of the chat that a model's line rests on. If one is forgotten, so is the line.
    said: tuple[str, ...] = ()
    by_model: bool = False
    by_user: bool = False
    # On the last ✓ or ○ line: how many more facts there are than the lines had room for.
    more: int = 0

    def __str__(self) -> str:
        return f"{self.text} (/last all has {self.more} more)" if self.more else self.text


class Note(BaseModel, frozen=True):
    done: tuple[Line, ...] = Field(min_length=1, max_length=3)
    open: tuple[Line, ...] = Field(max_length=2)
    first: Line
    place: Place | None

    @property
    def last_line(self) -> str:
        return f"Tomorrow, first: {self.first.text}{f', in {self.place}' if self.place else ''}."

    @property
    def roles(self) -> list[Role]:
        """Of each line of its text."""
        counts: dict[Role, int] = {"done": len(self.done), "open": len(self.open), "first": 1}
        return [role for role, count in counts.items() for _ in range(count)]

    def __str__(self) -> str:
        done, open_ = (f"✓ {line}." for line in self.done), (f"○ open: {line}." for line in self.open)
        return "\n".join([*done, *open_, self.last_line])
