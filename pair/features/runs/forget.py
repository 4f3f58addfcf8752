"""Forgetting a session takes the red tests that later ones inherited, and the commands that only it ran."""

from sqlmodel import col, delete, select, update

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.run import Check, Run


def _erase(db: Db, going: SessionRows) -> Copies:
    session = going.session
    elsewhere = select(Run.command).where(Run.project_id == session.project_id, Run.session_id != session.id)
    commands = db.exec(select(Run.command).where(Run.session_id == session.id, col(Run.command).not_in(elsewhere)))
    quoted = [form for command in commands for form in (f"`{command}`", f"$ {command}")]
    # The next session showed what this one left red, even if it went on to run those tests itself.
    theirs = select(Check.message).where(Check.project_id == session.project_id, Check.session_id != session.id)
    left_red = Check.session_id == session.id, Check.result == "red", col(Check.message).not_in(theirs)
    errors = db.exec(select(Check.message).where(*left_red)).all()
    # No later session ran those tests, so even its note only repeats them.
    return Copies([*quoted, *errors], everywhere=_take_red_tests(db, session.id))


def _take_red_tests(db: Db, session_id: int) -> list[str]:
    """Delete the tests that failed in the session, and return the words of those that no other has run."""
    failed_in_it = col(Check.run_id).in_(select(Run.id).where(Run.session_id == session_id))
    its_own = db.exec(select(Check).where(failed_in_it)).all()
    elsewhere = ~failed_in_it | ((Check.result == "green") & (Check.session_id != session_id))
    same = col(Check.project_id).in_({check.project_id for check in its_own})
    others = select(Check.name, Check.message, Check.key).where(same, elsewhere).distinct()
    shared = {text for words in db.exec(others) for text in words}
    texts = {text for check in its_own if check.session_id != session_id for text in _words_of(check)}
    db.exec(delete(Check).where(failed_in_it, col(Check.result) != "green"))
    db.exec(update(Check).where(failed_in_it).values(command="", message=""))
    return [*texts - shared]


def _words_of(check: Check) -> tuple[str, ...]:
    return (check.name, check.message, check.key) if check.kind == "test" else (check.name, check.message)


FORGET = Forget(erase=_erase)
