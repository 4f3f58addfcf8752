"""What the user read in sessions that left no note of their own."""

from sqlmodel import col, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.note import StoredNote
from pair.models.session import Session, live_session
from pair.phrasing import listed
from pair.privacy.plain import plain

_KEPT_FILES = 20
_NAMED_FILES = 5

routes = Routes()


@routes.on(events.CursorMoved)
def note_file(turn: Turn, event: events.CursorMoved) -> None:
    session = live_session(turn.db, event.project)
    if session and event.file and session.files_read[:1] != [event.file]:
        session.files_read = list(dict.fromkeys([event.file, *session.files_read]))[:_KEPT_FILES]


def read_since(db: Db, note: StoredNote) -> str:
    """`Since then you read a.py and b.py.`, the latest first. Empty when nothing was."""
    noted = select(StoredNote.session_id).where(StoredNote.project_id == note.project_id)
    query = select(Session).where(
        Session.project_id == note.project_id,
        Session.id > note.session_id,
        Session.branch == note.branch,
        col(Session.ended_at).is_not(None),
        col(Session.id).not_in(noted),
    )
    sessions = db.exec(query.order_by(col(Session.id).desc()).limit(_KEPT_FILES))
    files = list(dict.fromkeys(plain(file) for session in sessions for file in session.files_read))
    return f"Since then you read {listed(files, _NAMED_FILES)}." if files else ""
