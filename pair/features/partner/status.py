"""In the status: the Partner's role, whether it is answering, and where it pointed."""

from pair.engine.contract.status import Status
from pair.engine.turn import Turn
from pair.features.partner.tool_handlers import Pointers
from pair.models.approval import open_approvals
from pair.models.message import unanswered
from pair.models.setting import settings_of


def fill_status(turn: Turn, project: int, status: Status) -> None:
    answers = unanswered(turn.db, project)
    status.role = answers[0].role if answers else settings_of(turn.db, project).role
    if answers and not status.busy:
        status.busy = "asking" if open_approvals(turn.db, project) else "answering"
    if pointers := turn.live.project_state(project, Pointers):
        status.can_jump = True
        status.signs += [pointer.place for pointer in pointers]
