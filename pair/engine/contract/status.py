"""The status that the chat's header and Neovim's statusline draw. Each feature fills in its own fields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pair.engine.turn import Turn
from pair.place import Place


@dataclass
class Status:
    # The live session's state, or `ending`.
    session: str | None = None
    goal: str | None = None
    step: str | None = None
    # The talk level, or `muted`.
    level: str = ""
    role: str = ""
    # `stale` is a green whose code has changed since.
    tests: Literal["red", "green", "stale"] | None = None
    failing: int = 0
    # The coding agents in whose runs they failed, those that are at work, and how many of their lines are unread.
    red_by: list[str] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    unread: int = 0
    busy: Literal["debriefing", "asking", "answering"] | None = None
    # What speech is being taken for, and whether the microphone is still on for it.
    listening: Literal["question", "meeting"] | None = None
    microphone: bool = False
    # How far work has come that the user is waiting for.
    progress: str | None = None
    # Whether the keys for a verdict, and the key for a jump, would do something now.
    can_rate: bool = False
    can_jump: bool = False
    # Whether the return screen has a note to show.
    can_go_back: bool = False
    # Where the editor shows a sign.
    signs: list[Place] = field(default_factory=list)


# Given the project and its status so far.
FillStatus = Callable[[Turn, int, Status], None]
