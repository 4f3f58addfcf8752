"""Forgetting leaves no copy in the data folder, takes nothing else, and leaves Pair working."""

import asyncio
import json
import threading
from contextlib import closing

import pytest

from pair.daemon.features import FEATURES
from pair.daemon.gateway import Gateway
from pair.features.forgetting.copies import StrikeCopies
from pair.features.forgetting.striking import Words
from pair.models import background_writes, database
from pair.search.deleting import scrub
from tests.support.memory import Distiller, holding


def test_an_entry_goes_with_its_command_its_cards_and_the_answers_that_drew_on_it(story):
    with Distiller(answer="You picked Zanzibar, I see.") as partner:
        day = story(**partner.settings()).open("chat").say("/question is zanzibar right for the queue?")
        day.say("/decide keep the quokka").say("/new later").say("/recall zanzibar").say("/source 1")
        day.say("why did we pick zanzibar?").say("/today").say("/context").say("/new later").say("/forget 1")
        played = day.say("/recall quokka").say("/end").play()

    assert len(played.said("anzibar")) >= 6
    assert played.said("is forgotten") == ["Question 1 is forgotten."]
    assert holding(played.player.data, "zanzibar") == []
    assert "keep the quokka" in played.said("best matches")[-1]


def test_a_distilled_entry_goes_with_its_turn(story):
    said = "We go with zanzibar for the queue."
    with Distiller([(said, "decision", said)]) as partner:
        day = story(**partner.settings()).open("chat").say(f"Long story.\n{said}\nIt was Ozymandias who asked.")
        played = day.say("is the wombat fed?").say("/end").say("/forget 1").restart().say("/first rest").play()

    assert holding(played.player.data, "zanzibar") == holding(played.player.data, "ozymandias") == []
    assert played.rows("select text from entry where speaker = 'you'") == [("is the wombat fed?",)]


@pytest.mark.parametrize("child_fails", [False, True])
def test_a_large_database_is_searched_in_a_child_or_else_here(story, monkeypatch, child_fails):
    monkeypatch.setattr("pair.models.database._LARGE_BYTES", 0)
    if child_fails:
        monkeypatch.setattr("pair.processes.child._free", [])
        monkeypatch.setattr("sys.executable", "false")
    else:
        monkeypatch.setattr("pair.features.forgetting.copies.copies_in_tables", None)
    day = story().open("chat").say("/decide zanzibar fronts the slow old queue").say("/new later").say("/source 1")

    assert holding(day.say("/forget 1").play().player.data, "zanzibar") == []


def test_a_long_question_goes_from_the_note_that_quotes_its_beginning(story):
    question = "why did we put zanzibar in front of " + "the very slow and " * 9 + "old queue?"
    day = story().open("chat").say("/decide zanzibar fronts the slow old queue").say(question).say("/new later")
    played = day.say("/forget 1").play()

    assert "zanzibar" in played.said("Session's end")[0]
    assert holding(played.player.data, "zanzibar") == []


def test_a_short_entry_takes_only_itself_and_another_entry_is_never_taken(story):
    day = story().open("chat").say("/decide xyzzy").say("is active a state?").say("/decide active")
    day.say("/constraint ship on fridays").say("/convention never ship on fridays").run("make")
    played = day.say("/forget 1").say("/forget 2").say("/forget 3").say("/end").play()

    assert holding(played.player.data, "xyzzy") == []
    assert played.rows("select text from thought") == [("is [forgotten] a state?",)]
    assert played.states("session")[-1] == "noted"
    assert played.said("which stay") == [
        "Constraint 3 is forgotten. Its words are also in these entries, which stay: 4."
    ]


def test_a_short_entry_of_two_words_goes_from_longer_sentences(story):
    day = story().open("chat").say("/decide use Quux").say("so we use Quux for it all?").say("can I misuse Quuxes?")
    played = day.say("/end").say("/forget 1").play()

    assert holding(played.player.data, "for it all") == []
    assert played.rows("select text from entry where speaker = 'you'") == [("can I misuse Quuxes?",)]


def test_a_rewritten_entry_goes_with_its_earlier_words(story):
    day = story().open("chat").say("/convention name queues after zanzibar").say("/correct 1 name queues by quokka")
    day.say("/convention keep the wombat").say("/new later").say("/convention replaces 1: Xy").say("/correct 1 Ozy")
    played = day.say("/forget 1").play()

    for word in ("zanzibar", "quokka", " xy", "ozy"):
        assert holding(played.player.data, word) == [], word
    assert played.rows("select text from entry where kind = 'convention'") == [("keep the wombat",)]


def test_a_single_word_goes_from_sentences_and_leaves_commands_working(story):
    day = story().open("nvim").open("chat").say("/decide Qzx").say("/goal move to qzx soon").say("is qzx up?")
    day.say("/promise ask about Qzx tomorrow").say("/decide make").run("make all", 2, "no", hidden=True)
    played = day.say("/end").say("/today").say("/forget 1").say("/forget 2").play()

    assert holding(played.player.data, "qzx") == []
    assert played.rows("select command from run") == [("make all",)]


def test_a_short_name_is_told_from_a_chance_word():
    named = ["hunter22", "用红色数据库", "active", "not that", "v2", "好的"]
    lines = [
        "it was hunter22, I think",
        "我们用红色数据库吧",
        "is active a state?",
        "not that one",
        "try v2 now",
        "好的，谢谢",
    ]

    assert Words([], named=named).struck_lines("\n".join(lines)).split("\n") == ["[forgotten]"] * 2 + lines[2:]


def test_a_session_is_asked_about_first_and_goes_with_its_copies_in_later_ones(story):
    day = story().open("nvim").open("chat").say("/goal tame zanzibar").say("is ozymandias awake?").edit("src/ws.py", 1)
    day.say("/decide feed the quokka daily").say("/end").say("/first polish the xylophone").close("chat")
    day.at("2026-10-22T09:00:00").open("chat").say("/recall ozymandias").say("is the wombat fed?")
    day.edit("src/billing.py", 1, "RATE_1 = 7")
    day.say("/end").say("/forget session 2026-10-20").say("/recall quokka")
    played = day.say("/forget session 2026-10-20 --yes").play()

    assert "the session of 2026-10-20 09:00: its chat, its runs, its note and 1 piece" in played.said("undone")[0]
    assert "feed the quokka" in played.said("best matches")[1]
    for word in ("zanzibar", "ozymandias", "quokka", "xylophone"):
        assert holding(played.player.data, word) == [], word
    assert holding(played.player.data, "wombat")
    assert [text for (text,) in played.rows("select text from note") if "forgotten" not in text]


def test_a_session_takes_its_promises_meetings_remarks_and_tasks_out_of_later_ones(story):
    day = story().open("nvim").open("chat").say("/promise send zanzibar the schema by tomorrow 10:00")
    day.say("/promise pet quokka tomorrow").say("/meeting start ozymandias sync").say("I will fix the xylophone today")
    day.say("/meeting end").run("make yttrium", 2, "no\n", hidden=True).wait(minutes=5).say("/investigate")
    day.say("/cancel 1").say("/end").close("nvim").close("chat").at("2026-10-21T09:00:00").open("chat")
    day.say("/promise feed the wombat by Friday").wait(minutes=30).say("/promise").say("/meeting notes").say("/remarks")
    played = day.say("/forget session 2026-10-20").say("/forget session 2026-10-20 --yes").say("/promise").play()

    assert "These open promises go with it: 1, 2, 3. It cannot be undone." in played.said("undone")[0]
    assert played.states("task")[-1] == "cancelled"
    for word in ("zanzibar", "quokka", "ozymandias", "xylophone", "yttrium"):
        assert [said for said in played.messages(word) if said["at"] > "2026-10-21"], word
        assert holding(played.player.data, word) == [], word
    assert "feed the wombat" in played.said("Promise")[-1]


def test_a_later_reminder_goes_with_a_promise_too_short_to_be_known_by_its_words(story):
    day = story().open("nvim").open("chat").say("/promise pet okapi tomorrow 10:00").say("/end")
    day.close("nvim").close("chat").at("2026-10-21T09:55:00").open("nvim").open("chat").wait(minutes=10).say("/today")
    played = day.say("/forget session 2026-10-20 --yes").play()

    assert played.said("Promise 1 is due")
    assert holding(played.player.data, "okapi") == []


def test_the_rewrite_gives_way_to_what_the_user_says_and_then_finishes(story, monkeypatch):
    def long_scrub(file):
        def is_stored():
            locked.set()
            return b"quokka" in file.with_name(f"{file.name}-wal").read_bytes()

        # A write that would go on for ever, if it kept the line from being stored.
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n WHERE NOT is_stored()) SELECT i FROM n"
        with closing(database.connect(file)) as connection:
            connection.create_function("is_stored", 0, is_stored)
            background_writes.execute(connection, f"CREATE TABLE rewritten AS SELECT count(*) FROM ({endless})")
        scrub(file)

    async def receive_once_locked(gateway, client, raw):
        if b"quokka" in raw:
            await asyncio.to_thread(locked.wait)
        return await receive(gateway, client, raw)

    locked, receive = threading.Event(), Gateway.receive
    monkeypatch.setattr("pair.search.deleting.scrub", long_scrub)
    monkeypatch.setattr(Gateway, "receive", receive_once_locked)
    played = story().open("chat").say("/decide zanzibar").say("/forget 1").meanwhile("/decide quokka").play()

    assert played.rows("select text from entry where kind = 'decision'") == [("quokka",)]
    assert holding(played.player.data, "zanzibar") == []


def test_the_next_daemon_strikes_the_copies_that_were_left(story):
    day = story().open("chat").say("/decide zanzibar fronts the queue").say("/recall zanzibar").say("/end")
    played = day.say("/forget 1").after().restart().say("/first rest").play()

    assert played.states("forgetting") == ["deleted", "scrubbed"]
    assert holding(played.player.data, "zanzibar") == []


def test_a_row_that_changes_during_the_search_keeps_its_change_and_loses_its_copy(story, monkeypatch):
    def search_then_change(job):
        found = search(job)
        with closing(database.connect(job.file)) as connection:
            connection.execute("UPDATE thought SET text = 'quokka' || char(10) || text WHERE text LIKE 'so %'")
        return found

    search = StrikeCopies._search
    monkeypatch.setattr(StrikeCopies, "_search", search_then_change)
    day = story().open("chat").say("/decide zanzibar fronts the queue").say("so zanzibar fronts the queue, yes?")
    played = day.say("/forget 1").play()

    assert played.rows("select text from thought") == [("quokka\n[forgotten]",)]
    assert holding(played.player.data, "zanzibar") == []


def test_a_session_that_was_taken_over_leaves_nothing_in_the_next(story):
    day = story().open("chat").say("/goal tame zanzibar").say("why?").close("chat").wait(minutes=5).open("chat")
    played = day.say("how?").say("/end").say("/forget session 1 --yes").say("/new later").play()

    assert "Goal, from the last session: tame zanzibar" in played.chat
    assert holding(played.player.data, "zanzibar") == []


def test_the_live_session_can_be_forgotten_and_the_next_one_works(story):
    day = story().open("nvim").open("chat").say("is zanzibar up?").pytest("test_zanzibar", hidden=True)
    played = day.say("/forget session --yes").edit("src/ws.py", 1).wait(hours=2).play()

    assert holding(played.player.data, "zanzibar") == []
    assert played.states("session", 2)[-1] == "noted"
    assert played.rows("select machine from deadline") == []


def test_a_project_goes_whole_while_it_is_in_use_even_if_the_daemon_dies(story):
    with Distiller() as partner:
        day = story(**partner.settings()).open("nvim").open("chat").say("/constraint zanzibar stays")
        day.commit("Add zanzibar").say("is zanzibar up?").say("/new zanzibar").pytest("test_zanzibar", hidden=True)
        day.say("/forget project").say("/recall zanzibar").say("/forget project --yes").after().restart()
        played = day.edit("src/ws.py", 1).say("is the wombat fed?").wait(hours=2).play()

    assert "zanzibar stays" in played.said("best matches")[0]
    assert played.states("forgetting") == ["deleted", "scrubbed"]
    assert holding(played.player.data, "zanzibar") == []
    assert played.rows("select state from session") == [("noted",)]


def test_each_machine_has_its_tables_name_by_which_its_deadlines_are_forgotten():
    assert [machine.name for machine in FEATURES.machines] == [
        machine.row.__tablename__ for machine in FEATURES.machines
    ]


def test_a_copy_that_is_cut_short_or_respaced_is_struck():
    text = "The importer  stays on executemany " + "because " * 50

    assert Words([text]).struck(f"kept\nsaid: {' '.join(text.upper().split())[:300]}…") == "kept\n[forgotten]"


def test_a_short_text_is_struck_from_the_lists_that_pair_makes():
    listed = "✓ Fix zorb (since squashed)\n○ Fix zorb\n✓ test_zorb passes\n✓ Fix zorb's twin (commit 5d6e7f8)"

    assert Words(["Fix zorb", "test_zorb"]).struck(listed) == "[forgotten]\n" * 3 + "✓ Fix zorb's twin (commit 5d6e7f8)"


def test_a_routine_goes_with_the_last_session_that_has_its_commands(story):
    day = story()
    for _ in range(3):
        day.after(days=1).open("chat").run("make zanzibar").run("sh quokka-tool.sh").wait(minutes=1).close("chat")
    day.after(days=1).open("chat").say("/forget session 1 --yes").say("/forget session 2 --yes").say("/routine")
    played = day.say("/memory").say("/now").say("/forget session 3").say("/forget session 3 --yes").play()

    assert "Learned from sessions 3 (" in played.said("Routine make-quokka")[0]

    assert "The routine make-quokka goes with it." in played.said("undone")[0]
    assert holding(played.player.data, "zanzibar") == holding(played.player.data, "quokka") == []


def test_a_session_takes_its_unfinished_task_red_tests_steps_and_code_out_of_later_views(story):
    day = story().open("chat").pytest("test_zanzibar", error="no quokka", command="pytest --ozymandias")
    day.run("make yttrium", 2, "no\n").say("/investigate").edit("src/ws.py", 5, "wombat = 'burrow'").save("src/ws.py")
    day.say("/plan tune the xylophone; rest").say("/plan done 1").wait(minutes=6).say("/end").close("chat")
    day.after(days=1).open("chat").say("/now").say("/working").say("/runs").say("/meeting brief")
    day.edit("src/ws.py", 1).say("/end")
    played = day.say("/forget session 1").say("/forget session 1 --yes").play()

    assert "These unfinished tasks go with it: 1." in played.said("undone")[0]
    assert played.states("task")[-2:] == ["blocked", "cancelled"]
    for word in ("zanzibar", "quokka", "ozymandias", "yttrium", "xylophone", "wombat"):
        assert holding(played.player.data, word) == [], word


@pytest.mark.parametrize(
    "text", ["Use Zürich time", "用红色的按钮", "zorb", 'say "a\\b" twice', "it’s the Straße", "🙂🙂"]
)
def test_the_quick_test_for_copies_misses_none(text):
    words, copy = Words([], named=[text]), f"kept\nsaid:  {text.upper()}"
    assert words.struck(copy) != copy
    assert words.may_be_in(copy)
    assert words.may_be_in(json.dumps({"text": copy}))


@pytest.mark.parametrize("word", ["forgotten", "[forgotten", "forgotten]"])
def test_striking_again_changes_nothing_so_the_search_ends(word):
    words = Words([], named=[word])
    once = words.struck(f"it is {word} now")
    assert words.struck(once) == once == "it is [forgotten] now"


def test_the_quick_test_for_copies_passes_over_other_text():
    assert not Words(["Use Zürich time"]).may_be_in(json.dumps({"text": "Use Bern’s time"}))
