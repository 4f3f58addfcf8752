"""Asking git what is uncommitted now, for the Now view."""

from pathlib import Path

from pair.events import InProject
from pair.git import lineage
from pair.git.history import StatusLine
from pair.jobs.call import Call


class StatusRead(InProject):
    status: list[StatusLine]
    # Whether the user waits for the Now view.
    asked: bool


def read_git_status(project: int, root: Path, asked: bool) -> Call:
    async def read() -> StatusRead:
        return StatusRead(project, await lineage.uncommitted(root), asked)

    return Call(read, "card", lambda reason: StatusRead(project, [], asked))
