"""Storing, changing and forgetting entries."""

import random
import shutil

import pytest

from pair import paths
from pair.errors import PairError
from pair.models import database
from pair.models.entry import connection_of, entry_by_number, knowledge, lines_of, open_questions
from pair.search import store
from pair.search.deleting import forget_entry, forget_project, forget_session, scrub
from tests.support.recalled import NOW, Recalled


def test_adding_twice_adds_nothing(db, project):
    lines = [project.draft("chat", "hello", session="s"), project.draft("chat", " \n", session="s")]
    decision = project.draft("decision", "Use SQLite", id=store.knowledge_id("s", "decision", "Use SQLite"))
    assert [store.add_lines(db, project.family, lines) for _ in range(2)] == [1, 0]
    assert [store.add_knowledge(db, project.family, decision)[1] for _ in range(2)] == [True, False]
    assert store.knowledge_id("s", "decision", " use  sqlite") == decision.id


def test_a_rollback_takes_the_entries_back(db, project):
    db.commit()
    project.chat("the timeout")
    db.rollback()
    assert project.find("timeout") == []


def test_secrets_and_escapes_are_never_stored(db, project):
    secret = "API_TOKEN=f81d4fae7dec11d0a765"
    project.chat(f"\x1b[31mexport {secret}", goal=secret)
    question = project.know("question", secret, quote=secret, reason=secret)
    store.close_question(db, question, secret, NOW)
    assert project.find("export") == ["export API_TOKEN=[masked]"]
    assert "f81d4fae" not in "".join(connection_of(db).iterdump())


def test_session_keys_differ_between_machines(db, project, tmp_path):
    elsewhere = database.writer(tmp_path / "other" / "sessions.sqlite")
    theirs = store.session_key(elsewhere, Recalled(elsewhere).family, 7)
    database.close(elsewhere)
    ours = store.session_key(db, project.family, 7)
    assert [store.own_session_id(db, project.family, key) for key in (ours, theirs, "s1")] == [7, None, None]


def test_a_question_is_open_until_it_is_closed(db, project):
    question, decision = project.know("question", "Which queue?"), project.know("decision", "Use tabs")
    assert open_questions(db, project.family) == [question]
    store.close_question(db, question, "RabbitMQ", NOW)
    assert (open_questions(db, project.family), project.find("rabbitmq")) == ([], ["Which queue?"])
    with pytest.raises(PairError, match="only a question"):
        store.close_question(db, decision, "yes", NOW)


def test_a_rewritten_convention_keeps_its_number(db, project):
    convention = project.know("convention", "Indent with tabs")
    store.rewrite(db, convention, project.draft("convention", "Indent with spaces"))
    assert (project.find("tabs"), project.hits("spaces")[0].entry.number) == ([], 1)


def test_a_forgotten_number_is_not_given_again(db, project):
    forget_entry(db, project.know("decision", "Use tabs"))
    assert project.know("decision", "Use spaces").number == 2
    assert [entry_by_number(db, project.family, number) for number in (1, 0, -1, 10**30)] == [None] * 4


def test_knowledge_takes_the_turn_that_it_quotes_with_it(db, project):
    cites = project.chat("so: Redis is out, and we use tabs", "agreed")
    rejection = project.know("rejection", "No Redis", quote="Redis is out", cites=cites)
    other = project.know("convention", "Tabs", quote="we use tabs", cites=cites[:1])
    assert [entry.id for entry in forget_entry(db, rejection)] == [rejection.id, cites[0]]
    assert (project.find("redis"), project.find("agreed")) == ([], ["agreed"])
    assert (knowledge(db, project.family), other.cites) == ([other], [])


def test_a_line_takes_the_knowledge_that_rests_on_it_alone(db, project):
    first, second = project.chat("Redis is out", "too heavy")
    project.know("rejection", "No cache server", quote="Redis is out", cites=[first])
    both = project.know("decision", "Stay light", quote="Redis is out", cites=[first, second])
    forget_entry(db, project.entry(first))
    assert (knowledge(db, project.family), both.cites, project.find("redis")) == ([both], [second], [])


def test_forgetting_a_decision_mends_the_chain(db, project):
    first, second, third = (project.know("decision", f"Wait {seconds} s") for seconds in (5, 10, 30))
    store.supersede(db, first, second)
    store.supersede(db, second, third)
    forget_entry(db, second)
    assert first.superseded_by == third.id
    forget_entry(db, third)
    assert first.superseded_by is None


def test_a_forgotten_goal_heads_no_line(db, project):
    [goal] = project.chat("buy Initech", kind="goal", session="s", goal="buy Initech")
    project.chat("hello", session="s", goal="buy Initech")
    forget_entry(db, project.entry(goal))
    assert [(line.text, line.goal) for line in lines_of(db, project.family, "s")] == [("hello", None)]


@pytest.mark.parametrize("what", ["entry", "session", "project"])
@pytest.mark.parametrize("others", [0, 30])
def test_forgotten_text_is_in_no_byte_of_the_data_folder(db, project, home, what, others):
    def holders():
        return {file.name for file in home.iterdir() if b"zqxjkvw" in file.read_bytes()}

    rng, bystander = random.Random(1), Recalled(db, "/other")
    cites = project.chat("the launch is called zqxjkvw" + " and so on" * 900, session="s")
    decision = project.know("decision", "Call it zqxjkvw", session="s", quote="called zqxjkvw", cites=cites)
    connection_of(db).execute("INSERT INTO entry_vector VALUES (?, ?)", (decision.slot, b"zqxjkvw"))
    for _ in range(others):
        db.commit()
        project.chat(*(f"word{rng.randrange(9999)} " * rng.randrange(1, 40) for _ in range(10)))
    bystander.chat("the launch")
    db.commit()
    shutil.copy(home / "sessions.sqlite-wal", home / "sessions.sqlite.v1.backup")
    assert len(holders()) >= 2

    match what:
        case "entry":
            assert len(forget_entry(db, decision)) == 2
        case "session":
            assert forget_session(db, project.family, "s") == 2
        case "project":
            assert forget_project(db, project.family, NOW) == 2 + 10 * others
    db.commit()
    scrub(paths.database_file())

    assert holders() == set()
    assert (project.find("launch"), bystander.find("launch")) == ([], ["the launch"])
    connection = connection_of(db)
    connection.execute("INSERT INTO entry_index (entry_index, rank) VALUES ('integrity-check', 1)")
    tallies = connection.execute("SELECT sum(entries), sum(length) FROM recall_project").fetchone()
    assert tallies == connection.execute("SELECT count(*), sum(length) FROM entry").fetchone()
