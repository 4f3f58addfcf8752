"""The events by which features offer changes to the user's code, and hear what became of them."""

from typing import Literal

from pair.events import BufferChanged, InProject
from pair.workspace.change import Change

Origin = Literal["answer", "remark", "task", "drive", "here", "file", "scaffold", "leftover"]


class Suggested(InProject):
    """Show `change` as a diff, for the user to take. This is the only way to change their code.

    It speaks at once, so it must be asked for or go with a remark: a task emits it when the gate has said its result.
    """

    change: Change
    # What it does, in a few words.
    title: str
    origin: Origin = "task"
    # The remark that carries it, whose verdict it decides.
    remark: int | None = None
    task: int | None = None
    # It is then refused if it only takes back the user's own latest edits.
    mends_regression: bool = False
    # What the user's tests showed of it.
    tried: str = "not tried"


class AboutSuggestion(InProject):
    suggestion: int


class SuggestionMoved(AboutSuggestion):
    """It has been offered, or has reached another state."""


class SuggestionTaken(AboutSuggestion):
    pass


class SuggestionDeclined(AboutSuggestion):
    pass


class ChangeMade(BufferChanged):
    """The editor has applied a suggestion."""

    suggestion: int


class ChangeRefused(AboutSuggestion):
    """Its lines have `changed`, its buffer is `locked`, or the user `interrupted` it."""

    reason: str


class ScratchWritten(AboutSuggestion):
    """The user wrote the scratch buffer of a proposed file, which holds `lines`."""

    lines: list[str]
