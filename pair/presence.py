"""The right time to speak: a pause in typing for what is urgent, and a break for the rest."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

PAUSE = timedelta(seconds=2)
REST = timedelta(seconds=3)
REST_IN_INSERT_MODE = timedelta(seconds=15)
LONG_REST = timedelta(minutes=1)
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Presence:
    typed_at: datetime = _NEVER
    # Any key, or a move of the cursor.
    pressed_at: datetime = _NEVER
    # The latest edit or move in a buffer, as opposed to keys in a terminal or the chat.
    in_editor_at: datetime = _NEVER
    # The latest save, commit or end of a command.
    boundary_at: datetime = _NEVER
    insert: bool = False

    def ready_at(self, urgent: bool, now: datetime, patient: bool = False) -> datetime:
        """When Pair may speak if the user does nothing more. What is `patient` waits for a boundary or a long rest."""
        # A clock that was set back must not silence Pair until it has caught up.
        self.typed_at, self.pressed_at = min(self.typed_at, now), min(self.pressed_at, now)
        paused = self.typed_at + PAUSE
        if patient and self.boundary_at < self.pressed_at:
            return max(now, self.pressed_at + LONG_REST)
        if urgent or self.boundary_at >= self.pressed_at:
            return max(now, paused)
        return max(now, paused, self.pressed_at + (REST_IN_INSERT_MODE if self.insert else REST))
