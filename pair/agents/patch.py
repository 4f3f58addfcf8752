"""The `*** Begin Patch` format, in which Codex and OpenCode edit files."""

import re

from pair.agents.agent import Edit

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)


def edits_in(patch: str) -> list[Edit]:
    parts, edits = _FILE.split(patch.replace("\r\n", "\n")), []
    for action, file, moved_to, body in zip(*(parts[at::4] for at in range(1, 5)), strict=True):
        hunks = [hunk.split("\n") for hunk in re.split(r"^@@.*\n", body, flags=re.MULTILINE) if hunk]
        replaced = [(_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks]
        edits.append(Edit((moved_to or file).strip(), replaced=[] if action == "Delete" else replaced))
    return edits


def _side(hunk: list[str], sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if line[:1] in (" ", sign))
