"""An answer that is cached is never older than the rows."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import event
from sqlmodel import delete, update

from pair.features.cards.ranking import fates_of
from pair.models import database
from pair.models.move import Move
from pair.models.project import Project
from pair.models.query_cache import clear_query_cache
from pair.models.run import Check, checks_of
from pair.models.session import Session, is_ending, live_session

NOW = datetime(2026, 10, 20, 9, tzinfo=UTC)


@pytest.fixture
def db(home):
    db = database.writer(home / "sessions.sqlite")
    db.add_all([Project(root="/a"), Project(root="/b")])
    db.flush()
    yield db
    database.close(db)


def add_session(db, project=1):
    session = Session(project_id=project, state="open", started_at=NOW, active_at=NOW, counted_until=NOW)
    db.add(session)
    db.flush()
    return session


def add_check(db, session, key):
    check = Check(project_id=session.project_id, session_id=session.id, kind="test", key=key, name=key, result_at=NOW)
    db.add(check)
    return check


def keys(db, session):
    return [check.key for check in checks_of(db, session.id)]


def test_asking_again_reads_nothing_even_after_a_commit_and_a_new_row(db):
    session, statements = add_session(db), []
    assert (live_session(db, 1), keys(db, session)) == (session, [])
    db.commit()
    event.listen(db.get_bind(), "before_cursor_execute", lambda *call: statements.append(call[2].split()[0]))
    add_check(db, session, "a")
    assert (live_session(db, 1), keys(db, session)) == (session, ["a"])
    assert "INSERT" in statements
    assert "SELECT" not in statements


def test_a_new_row_joins_its_own_list_with_its_id(db):
    one, other = add_session(db), add_session(db, project=2)
    assert keys(db, one) == keys(db, other) == []
    add_check(db, other, "b")
    assert [check.id for check in checks_of(db, other.id)] == [1]
    assert keys(db, one) == []


def test_a_new_row_or_a_set_column_drops_the_answer(db):
    assert live_session(db, 1) is None
    session = add_session(db)
    assert (live_session(db, 1), is_ending(db, 1)) == (session, False)
    session.state = "ending"
    assert (live_session(db, 1), is_ending(db, 1)) == (None, True)


def test_a_bulk_update_drops_the_answer(db):
    add_session(db)
    assert not is_ending(db, 1)
    db.exec(update(Session).values(state="ending"))
    assert is_ending(db, 1)


@pytest.mark.parametrize(
    "remove",
    [
        lambda db, session, check: db.delete(check),
        lambda db, session, check: db.delete(session),
        lambda db, session, check: db.exec(delete(Session)),
    ],
    ids=["itself", "by cascade", "by a bulk cascade"],
)
def test_a_deleted_row_is_gone(db, remove):
    session = add_session(db)
    check = add_check(db, session, "a")
    assert keys(db, session) == ["a"]
    remove(db, session, check)
    assert checks_of(db, 1) == []


@pytest.mark.parametrize("remove", [lambda db, check: db.delete(check), lambda db, check: db.exec(delete(Check))])
def test_a_deletion_leaves_the_answers_from_other_tables(db, remove):
    session, statements = add_session(db), []
    check = add_check(db, session, "a")
    assert (live_session(db, 1), keys(db, session)) == (session, ["a"])
    remove(db, check)
    event.listen(db.get_bind(), "before_cursor_execute", lambda *call: statements.append(call[2].split()[0]))
    assert live_session(db, 1) == session
    assert "SELECT" not in statements


def test_a_row_that_was_rolled_back_is_gone(db):
    session = add_session(db)
    db.commit()
    add_check(db, session, "a")
    assert keys(db, session) == ["a"]
    db.rollback()
    clear_query_cache(db)
    assert checks_of(db, 1) == []


def test_a_card_that_is_seen_after_it_lapsed_counts_from_then_on(db):
    times = {"offered_at": NOW, "until": NOW, "answered_at": NOW}
    words = dict.fromkeys(("kind", "key", "text", "evidence", "action"), "look")
    card = Move(
        project_id=1, session_id=add_session(db).id, state="left_alone", number=1, moment_id=1, **times, **words
    )
    db.add(card)
    assert fates_of(db, 1, NOW) == {}
    card.seen_at = NOW
    assert fates_of(db, 1, NOW) == {"look": {"left_alone": 1}}
