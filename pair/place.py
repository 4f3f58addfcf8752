"""A line of a file in a project."""

import re
from pathlib import Path
from typing import NamedTuple, TypedDict


class PlaceJson(TypedDict):
    file: str
    line: int


class Place(NamedTuple):
    """A file, relative to the project's root, and a line counted from 1."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def as_json(self, root: Path | str) -> PlaceJson:
        """This place as the protocol and `--json` spell it, with the file's whole path."""
        return {"file": str(Path(root, self.file)), "line": self.line}

    def renamed(self, text: str, moved: "Place") -> str:
        """`text`, naming `moved` wherever it named this place."""
        return str(moved).join(re.split(rf"{re.escape(str(self))}\b", text))

    @classmethod
    def parse(cls, text: str) -> "Place":
        file, _, line = text.rpartition(":")
        return cls(file, int(line))
