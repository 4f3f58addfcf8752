"""The lines of `pair stats` about `/gen` and `/drive`: what was taken, and how much the user has made theirs."""

from collections import Counter
from datetime import datetime
from fractions import Fraction

from sqlmodel import col, select

from pair.features.generation.jobs import Request
from pair.features.remarks.verdicts import percent
from pair.models.database import Db
from pair.models.suggestion import SHAPES, Ownership, Suggestion, pieces_of
from pair.models.task import Task
from pair.phrasing import counted


class Generated:
    def __init__(self, db: Db, project: int | None, since: datetime) -> None:
        query = select(Task).where(Task.kind == "gen", Task.created_at >= since)
        tasks = [task for task in db.exec(query) if project in (None, task.project_id)]
        numbers = [task.id for task in tasks]
        pieces = pieces_of(db, numbers)
        rows = db.exec(select(Ownership).where(col(Ownership.task_id).in_(numbers))).all()
        driven = select(Ownership).join(Suggestion).where(Suggestion.offered_at >= since)
        edits = [row for row in db.exec(driven) if project in (None, row.project_id)]
        rows, self._edits = [*rows, *edits], len(edits)
        gone = Counter(mark.gone for row in rows for mark in row.all_marks())
        self._shapes = Counter(task.read(Request).shape for task in tasks)
        self._taken = sum(piece.taken_at is not None for piece in pieces)
        self._dropped = sum(piece.taken_at is None and piece.state != "offered" for piece in pieces)
        self._lines = sum(row.taken for row in rows)
        self._yours, self._not_yet, self._gone = self._lines - gone.total(), gone[False], gone[True]

    def as_json(self) -> dict[str, object]:
        return {
            "requests": {shape: self._shapes[shape] for shape in SHAPES},
            "pieces": {"taken": self._taken, "dropped": self._dropped},
            "driveEdits": self._edits,
            "lines": {"taken": self._lines, "yours": self._yours, "notYoursYet": self._not_yet, "gone": self._gone},
        }

    def lines(self) -> list[str]:
        count = self._shapes.total()
        shapes = " · ".join(f"{shape} {self._shapes[shape]}" for shape in SHAPES)
        lines = []
        if count:
            lines.append(
                f"/gen: {counted(count, 'request')} ({shapes}); pieces taken {self._taken} · dropped {self._dropped}"
            )
        if self._edits:
            lines.append(f"/drive: {counted(self._edits, 'edit')}")
        if lines:
            share = percent(Fraction(self._yours, self._lines) if self._lines else None)
            lines.append(
                f"{counted(self._lines, 'line')} taken: yours {self._yours} ({share}) · "
                f"not yours yet {self._not_yet} · gone {self._gone}"
            )
        return lines
