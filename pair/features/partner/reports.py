"""The Partner's role, its latest questions and the commands that await approval, for the status, debrief and views."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.status import Status
from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.turn import Turn
from pair.features.partner.tool_handlers import Pointers
from pair.models.approval import open_approvals
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.message import answers_of, unanswered
from pair.models.setting import settings_of
from pair.times import clock

_QUESTIONS = 3


def in_working(view: Viewing) -> Iterator[Section]:
    for approval in open_approvals(view.db, view.project):
        asked = f"Asked at {clock(approval.asked_at, view.now)}"
        # `no` comes first: one key on an old card must not approve a later command.
        item = Item("May the Partner run this?", asked, ("no", "yes"), mark="?", code=(approval.command,))
        yield Section("Needs you", 110, [item])


def fill_status(turn: Turn, project: int, status: Status) -> None:
    answers = unanswered(turn.db, project)
    status.role = answers[0].role if answers else settings_of(turn.db, project).role
    if answers and not status.busy:
        status.busy = "asking" if open_approvals(turn.db, project) else "answering"
    if pointers := turn.live.project_state(project, Pointers):
        status.can_jump = True
        status.signs += [pointer.place for pointer in pointers]


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    for answer in reversed(answers_of(db, covered.session.id, _QUESTIONS)):
        yield Fact(kind="asked", subject=answer.question[:300])
