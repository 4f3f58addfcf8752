"""How a feature takes part in deciding what a chat line that is no command means."""

from collections.abc import Callable

from pair.engine.turn import Turn
from pair.events import Event

# Given the project and the line: the event to emit instead of asking the Partner, if the line is the feature's.
ClaimLine = Callable[[Turn, int, str], Event | None]
# Given the project: while the feature waits for a yes or a no, a sentence that names the commands to type.
HowToAnswer = Callable[[Turn, int], str | None]
