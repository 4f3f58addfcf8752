"""Forgetting a session takes the routines that only it taught."""

from collections.abc import Iterator

from sqlmodel import col, func, select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.features.routines.commands import runs_of
from pair.features.routines.learning import actions_of
from pair.models.database import Db
from pair.models.machine import Row
from pair.models.message import Message
from pair.models.routine import Routine, routines_of
from pair.models.run import OWN_ROUTES, Run
from pair.models.session import Session


def _rows(db: Db, session: Session) -> list[Row]:
    """Those with a step or a name that the user ran or typed in this session alone, and their runs under way."""
    routines = routines_of(db, session.project_id)
    taught = {one.id: one for one in routines if any(_is_only_in(db, session, words) for words in _words_of(one))}
    running = [task for routine in taught for task in runs_of(db, session.project_id, routine)]
    return [*taught.values(), *running]


def _words_of(routine: Routine) -> list[str]:
    return [routine.name, *(step.command for step in routine.invocations)]


def _is_only_in(db: Db, session: Session, words: str) -> bool:
    ran = Run.project_id == session.project_id, Run.command == words, col(Run.route).not_in(OWN_ROUTES)
    typed = Message.project_id == session.project_id, Message.speaker == "you", func.instr(Message.text, words) > 0
    changing = col(Message.text).ilike("%routine%edit%") | col(Message.text).ilike("%routine%rename%")
    sessions = {
        *db.exec(select(Run.session_id).where(*ran)),
        *db.exec(select(Message.session_id).where(*typed, changing)),
    }
    return sessions == {session.id}


def _warning(going: SessionRows) -> Iterator[str]:
    return (f"The routine {routine.name} goes with it" for routine in going.of(Routine))


def _erase(db: Db, going: SessionRows) -> Copies:
    """Take the session out of the sources of the routines that stay, and name the words of those that go."""
    session, gone = going.session, going.of(Routine)
    for routine in routines_of(db, session.project_id):
        routine.cites = [cite for cite in routine.cites if cite[0] != session.id]
    copies = [text for one in gone for text in (one.name, f"routine {one.name}", *actions_of(one))]
    copies += [f"`{step.command}`" for one in gone for step in one.invocations]
    return Copies(copies)


FORGET = Forget(rows=_rows, warning=_warning, rank=40, erase=_erase)
