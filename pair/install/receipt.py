"""What `pair setup` did that the changed files do not show, so that `pair uninstall` can take exactly that back."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from pair import paths


class ModelEntry(BaseModel):
    """Text put into the config in place of other text."""

    added: str
    replaced: str


class AgentFile(BaseModel):
    """How a JSON file of an agent's was, as far as taking Pair's entries out does not bring that back."""

    # What was put at the end of a file that held no object.
    root: str = ""
    # By their keys, the objects and arrays that were there and empty, with the blanks in them.
    empty: dict[str, str] = {}
    # Whether the MCP server is one that Pair added.
    has_server: bool = False


class Receipt(BaseModel):
    created: set[Path] = set()
    # Where they were, since $ZDOTDIR or $NVIM_APPNAME may differ when they are taken back.
    links: set[Path] = set()
    rc_files: set[Path] = set()
    # Files whose last line had no line ending until the hook was put after it.
    unended: set[Path] = set()
    model: ModelEntry | None = None
    agent_files: dict[Path, AgentFile] = {}

    @classmethod
    def load(cls) -> Self:
        """The stored receipt, or an empty one: the link and the hook's lines are still found in their usual places."""
        try:
            return cls.model_validate_json(_file().read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self) -> None:
        if self == Receipt():
            _file().unlink(missing_ok=True)
            return
        paths.private_folder(paths.data_folder())
        _file().touch(0o600)
        _file().write_text(self.model_dump_json(), encoding="utf-8")


def _file() -> Path:
    return paths.data_folder() / "setup.json"
