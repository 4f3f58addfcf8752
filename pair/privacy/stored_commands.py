"""Whether a command as Pair stored it is still the one that the user typed, and so is safe to run again."""

from pair.limits import COMMAND_CHARS
from pair.privacy.masking import MASK

# A command is clipped before it is trimmed and cleaned, so one well short of the limit may have lost its end.
_WHOLE_BYTES = COMMAND_CHARS // 2


def why_altered(command: str) -> str | None:
    """Why the stored command differs from what was typed, as the rest of a sentence. None if it does not."""
    if MASK in command:
        return "holds a secret, which Pair does not keep. Take it from a variable or a file."
    if len(command.encode()) > _WHOLE_BYTES:
        return "is too long for Pair to keep whole. Put it in a script."
    return None
