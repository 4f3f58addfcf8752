"""A project's sessions with their notes, as `pair sessions` shows them."""

from collections import defaultdict
from dataclasses import dataclass

from sqlmodel import col, select

from pair.models.database import Db
from pair.models.note import StoredNote
from pair.models.session import LIVE, Goal, Session
from pair.phrasing import clipped
from pair.privacy.plain import plain
from pair.times import duration, json_time

_SUMMARY_CHARS = 70


@dataclass(frozen=True)
class PastSession:
    session: Session
    goal: str | None
    # The branch, the heading and the text of each of its notes.
    notes: list[tuple[str | None, str, str]]

    @property
    def _began(self) -> str:
        return f"{self.session.started_at.astimezone():%a %Y-%m-%d %H:%M}"

    @property
    def _without_note(self) -> str:
        return "still running" if self.session.state in (*LIVE, "ending") else "no note of its own"

    def as_line(self) -> str:
        branches = [branch for branch, _, _ in self.notes] or [self.session.branch]
        summary = self.notes[0][2].partition("\n")[0] if self.notes else self._without_note
        about = "  ".join(filter(None, [", ".join(filter(None, branches)), clipped(summary, _SUMMARY_CHARS)]))
        return plain(f"{self.session.id:>4}  {self._began}  {duration(self.session.active_seconds):>10}  {about}")

    def as_page(self) -> str:
        title = f"Session {self.session.id}, {self._began}" + (f". Goal: {self.goal}" if self.goal else "")
        notes = [f"On {branch}:\n{text}" if branch else text for branch, _, text in self.notes]
        return plain("\n\n".join([title, *(notes or [f"{self._without_note.capitalize()}."])]))

    def as_json(self) -> dict[str, object]:
        return {
            "session": self.session.id,
            "startedAt": json_time(self.session.started_at),
            "endedAt": json_time(self.session.ended_at),
            "activeSeconds": round(self.session.active_seconds),
            "goal": self.goal,
            "branch": self.session.branch,
            "notes": [{"branch": branch, "heading": heading, "text": text} for branch, heading, text in self.notes],
        }


def past_sessions(db: Db, project: int, number: int | None = None) -> list[PastSession]:
    """Those with work in them, newest first, or only the one of that number."""
    chosen = Session.project_id == project, Session.id == number if number else col(Session.worked_at).is_not(None)
    notes: dict[int, list[tuple[str | None, str, str]]] = defaultdict(list)
    columns = select(StoredNote.session_id, StoredNote.branch, StoredNote.heading, StoredNote.text).join(Session)
    for session_id, branch, heading, text in db.exec(columns.where(*chosen).order_by(col(StoredNote.id))):
        notes[session_id].append((branch, heading, text))
    rows = db.exec(select(Session, Goal.text).join(Goal).where(*chosen).order_by(col(Session.id).desc()))
    return [PastSession(session, goal, notes[session.id]) for session, goal in rows]
