"""What becomes searchable when, and which questions get a search."""

from pair.errors import PairError
from pair.search.wording import HEADING, NO_MATCH
from tests.support.model_server import Calls
from tests.support.partner import Partner

LINES = "select kind, speaker, text from entry order by kind, slot"


def test_an_ended_session_is_searchable_and_the_live_one_is_not(story):
    with Partner(answer="It waits longer now.") as partner:
        day = story(**partner.settings()).open("nvim").open("chat").pytest("test_wakes")
        day.say("does raising the timeout help?").say("/help").say("/recall timeout")
        day.edit("src/ws.py", 42, "SETTING_42 = 30")
        day.save("src/ws.py").pytest().commit("Raise the timeout").say("/end")
        played = day.at("2026-10-27T09:00:00").say("/new").say("/recall timeout").play()

    during, after = played.said(NO_MATCH), played.said(HEADING)
    assert len(during) == len(after) == 1
    assert "2026-10-20 09:00 (goal: reconnect after sleep), the user: does raising the timeout help?" in after[0]
    assert played.rows(LINES) == [
        ("change", None, "SETTING_42 in src/ws.py is now 30 (was 42)"),
        ("chat", "you", "does raising the timeout help?"),
        ("chat", "pair", "It waits longer now."),
        ("commit", None, "Raise the timeout"),
        ("error", None, "test_wakes: AssertionError"),
        ("goal", None, "reconnect after sleep"),
        ("note", None, played.rows("select text from note")[0][0]),
        ("test", None, "tests/test_ws.py::test_wakes"),
    ]
    booked = played.rows("select text from booking where kind = 'recalled'")
    shown = after[0].count("\n- ")
    assert booked == [("no matches for: timeout",), (f"{shown} matches for: timeout",)]


def test_a_session_is_indexed_though_its_model_fails_and_so_is_a_later_first_step(story):
    with Partner(500) as partner:
        day = story(**partner.settings()).open("chat").say("is the jitter needed?").say("/end").after().restart()
        day.say("/recall jitter").say("/first water the aspidistra").say("/recall aspidistra")
        played = day.play()

    assert played.states("session")[-1] == "noted"
    chat, note = played.said(HEADING)
    assert "the user: is the jitter needed?" in chat
    assert "Tomorrow, first: water the aspidistra" in note
    assert played.rows("select count(*) from entry where kind = 'note'") == [(1,)]


def test_with_no_model_the_matches_answer_a_question_that_looks_back(story):
    day = (
        story().open("chat").say("redis keeps losing jobs").say("/reject redis because it loses jobs").say("/new later")
    )
    day.say("why did we drop redis?").say("did we try kafka?").say("what is redis?").say("/end")
    played = day.play()

    (found,) = played.said(HEADING)
    assert found.splitlines()[1].startswith("- Rejection 1 of 2026-10-20")
    assert "the user: redis keeps losing jobs" in found
    assert played.said("Nothing in") == [NO_MATCH]
    assert len(played.said("No model is set up")) == len(played.said("Kept. An answer would need a model.")) == 1
    assert played.rows("select text from entry where speaker = 'pair'") == []


def test_only_a_question_that_looks_back_arrives_with_the_search_done(story):
    with Partner() as partner:
        day = story(**partner.settings()).open("chat").say("is the zebra cache warm?").say("/new later")
        played = day.say("how big is a cache?").say("what did we say of the cache yesterday?").say("/end").play()

    assert HEADING not in partner.asked("how big is a cache?")
    assert "the user: is the zebra cache warm?" in partner.asked("what did we say")
    assert played.rows("select count(*) from booking where kind = 'recalled'") == [(1,)]
    # The third answer rests on recalled text.
    assert played.rows("select count(*) from entry where speaker = 'pair'") == [(2,)]


def test_the_partner_has_a_recall_tool(story):
    with Partner() as partner:
        partner.add(Calls(("recall", {"query": "queue"})), "SQLite.")
        day = story(**partner.settings()).open("chat").say("/decide use SQLite for the queue")
        played = day.say("which store is it?").play()

    assert "Decision 1 of 2026-10-20" in partner.requests[1].results[0]
    assert played.rows("select text from booking where kind = 'recalled'") == [("1 match for: queue",)]


def test_search_goes_on_by_words_when_the_embedding_model_cannot_be_had(story, monkeypatch, caplog):
    def absent(*, download):
        raise PairError("No embedding model.")

    monkeypatch.setattr("pair.search.meaning.embedder", absent)
    played = story(recall={"meaning": True}).open("chat").say("/decide use SQLite").say("/recall sqlite").play()

    assert "The job embed:1 failed: No embedding model." in caplog.text
    assert "use SQLite" in played.said(HEADING)[0]


def test_a_commit_is_forgotten_by_its_hash_also_in_the_session_that_made_it(story, tmp_path_factory):
    day = story().open("nvim").open("chat").edit("src/ws.py", 42, "X = 1").save("src/ws.py")
    day.commit("Drop zorb\n\nOps will not run another server.").after(minutes=1).say("/end")
    [(commit,)] = day.play().rows('SELECT hash FROM "commit"')
    day.scratch = tmp_path_factory.mktemp("again")
    played = day.say("/forget commit 0000000").say(f"/forget commit {commit[:7]}").say("/recall ops server").play()

    assert played.said("Recall has no such commit.") and played.said(f"Commit {commit[:7]} is forgotten.")
    assert played.said(NO_MATCH)
    assert b"zorb" not in b"".join(file.read_bytes() for file in played.player.data.glob("sessions.sqlite*"))


def test_the_first_session_recalls_gits_history_and_a_forgotten_commit_stays_forgotten(story):
    day = story().open("nvim").open("chat").edit("src/ws.py", 42, "X = 1").save("src/ws.py")
    day.commit("Drop redis\n\nOps will not run another server.").after(minutes=1).say("why did we drop redis?")
    day.say("/forget session --yes").after(minutes=1).restart().say("/new").after(minutes=1).say("/recall redis")
    played = day.play()

    assert "Drop redis\n  Ops will not run another server.\n  In src/ws.py" in played.said(HEADING)[0]
    assert played.said(NO_MATCH)
    assert played.rows("select subject from recall_commit where subject like '%redis%'") == []
