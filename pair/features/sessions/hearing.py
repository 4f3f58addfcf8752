"""In which session a brief or a due promise is said, since neither can wait for the user to touch the editor."""

from datetime import timedelta

from pair.engine.turn import Turn
from pair.models.session import LIVE, Session, latest_session, live_session, sessions_in


def hearing_session(turn: Turn, project: int, within: timedelta = timedelta.max) -> Session | None:
    """The live one once it has greeted. Else, while a client is open, one that idled out `within` that long."""
    if live := live_session(turn.db, project):
        return live if live.greeted_at else None
    latest = latest_session(turn.db, project) if turn.live.attached(project) else None
    idled_out = latest and latest.ended_by_itself and latest.state != "ending"
    return latest if latest and idled_out and turn.clock - latest.active_at <= within else None


def hearing_projects(turn: Turn) -> list[int]:
    """Those that a calendar's meetings apply to."""
    idled_out = [project for project in turn.live.projects if hearing_session(turn, project)]
    return idled_out + [session.project_id for session in sessions_in(turn.db, *LIVE)]
