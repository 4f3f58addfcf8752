"""One thing that changed in the code, as a note keeps it. All its text is masked."""

from pydantic import BaseModel

from pair.syntax import Action, Kind


class CodeChange(BaseModel, frozen=True):
    action: Action
    file: str
    line: int = 1
    # What changed. With no name it is the file, or a part of it that has none.
    kind: Kind | None = None
    name: str = ""
    # A constant's or a key's, when it is short and no secret.
    value: str | None = None
    old_value: str | None = None
    # For what was renamed or moved.
    old_name: str = ""
    old_file: str = ""
    # In lines.
    size: int = 0
    # The session's commits to its file, if none of the change is left uncommitted.
    commits: tuple[str, ...] = ()
    # For a test that was added, if Pair can tell.
    has_run: bool | None = None
    # False for docs, comments and layout, which cannot change what a test does.
    is_code: bool = True

    @property
    def label(self) -> str:
        """How a sentence names it: `onClose()`, `RETRIES`, or else the file."""
        return spelled(self.kind, self.name) or self.file


def spelled(kind: Kind | None, name: str) -> str:
    if kind == "function":
        return f"{name}()"
    return f'"{name}"' if kind == "section" or " " in name else name
