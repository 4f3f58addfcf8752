"""What a new user reads first: `/help`, `/plan`, `/runs` and Now, and then `pair standup` and `pair sessions`."""

from datetime import date

import pytest

from pair.models import database
from pair.ui.past_sessions import past_sessions
from pair.ui.standup import BranchWork, as_markdown, last_working_day, work_since
from tests.support.worked_day import CART, WS, worked_day


@pytest.fixture
def day(story, monkeypatch):
    return worked_day(story, monkeypatch)


def test_help_plan_and_runs(day):
    day.begin().run("source .venv/bin/activate").run("git status").run("cat x; false", 1).run("git commit -m x")
    played = day.pytest().say("/runs").say("/plan cap it; ship").say("/help").play()
    assert [line.split(maxsplit=1)[1] for line in played.said("pytest -q")[0].split("\n")] == [
        "✓ make (ok)",
        "✓ pytest -q (4 passed)",
    ]
    assert played.said("Plan:") == ["Plan:\n→ 1 cap it\n○ 2 ship"]
    (page,) = played.said("A normal day:")
    assert "/gen* " in page
    assert "Other:" not in page, "a new command needs its group in help_page.py"


@pytest.mark.parametrize("left", ["red", "stub", "uncommitted"])
def test_the_first_step_leaves_now_once_it_is_done(day, left):
    stub = "\n\ndef cap():\n    raise NotImplementedError\n" if left == "stub" else "LIMIT = 2\n"
    day.begin().write("src/cart.py", CART + stub).pytest(*["test_reconnect"] * (left == "red"), place="src/cart.py:1")
    day.next_day().say("/now").edit("src/cart.py", 13, "    return 5").save("src/cart.py")
    day.commit("Cap it").pytest().wait(seconds=30).say("/now")
    before, after = day.play().said("Goal\n")
    assert "First" in before
    assert "First" not in after


def test_standup_and_sessions(day):
    day.begin().write("src/ws.ts", WS.replace("5000", "30000")).next_day().say("/goal tidy the cart")
    day.write("src/cart.py", CART + "\n\ndef __total__():\n    return 1\n").pytest("test_reconnect")
    played = day.say("tomorrow: ask Ann").say("/end").play()
    with database.reading(played.player.data / "sessions.sqlite") as db:
        since = last_working_day(db, date(2026, 10, 26))
        assert since == date(2026, 10, 21)
        assert as_markdown(work_since(db, since), since).split("\n")[2:] == [
            "**hookd** (main): tidy the cart",
            "- Done: Added `__total__()` in src/cart.py",
            "- Open: test_reconnect still fails",
            "- Next: ask Ann",
        ]
        assert len(work_since(db, date(2026, 10, 20))[0].done) == 2
        newer, older = past_sessions(db, 1)
        assert "main  ✓ RECONNECT_TIMEOUT_MS in src/ws.ts is now 30000" in older.as_line()
        assert "Tomorrow, first: ask Ann" in newer.as_page()
        assert past_sessions(db, 1, 9) == past_sessions(db, 2, 1) == []


def test_standup_has_no_next_step_for_finished_work_and_quotes_no_comma(day):
    played = day.begin().write("src/cart.py", CART + "RATE = 2\n").commit("Mend _cart.py, at last").say("/end").play()
    with database.reading(played.player.data / "sessions.sqlite") as db:
        since = date(2026, 10, 20)
        assert as_markdown(work_since(db, since), since).endswith('- Done: Committed "Mend `_cart.py`, at last"')


def test_standup_quotes_a_whole_name_as_code():
    work = BranchWork("hookd", "/hookd", None, open=['"test_a[x < y, z]", f(*a), `_b` and List<T>; "the _c one"'])
    last = as_markdown([work], date(2026, 10, 20)).split("\n")[-1]
    assert last == '- Open: "`test_a[x < y, z]`", `f(*a)`, `_b` and `List<T>`; "the `_c` one"'


def test_standup_tells_what_the_note_only_counts(day):
    day.begin().say("/plan cap it; ship").pytest("test_a").write("src/cart.py", CART + "# TODO: round it\n")
    played = day.write("src/ws.ts", WS.replace("5000", "30000")).say("/end").play()
    assert "cap it" not in played.said("/last all has")[0]
    with database.reading(played.player.data / "sessions.sqlite") as db:
        assert 'the step "cap it" is not done yet' in work_since(db, date(2026, 10, 20))[0].open


def test_standup_tells_the_red_tests_that_a_running_session_took_over_once(day):
    played = day.begin().pytest("test_a", "test_b").next_day().play()
    with database.reading(played.player.data / "sessions.sqlite") as db:
        assert work_since(db, date(2026, 10, 20))[0].open == ["test_a and test_b still fail"]


def test_forgetting_the_last_kept_line_leaves_the_one_before(day):
    day.begin().say("/note the lock is fine").say("/note the walrus deal is off").next_day().say("/note")
    played = day.say("/forget note").wait(seconds=5).play()
    assert played.rows("select text from thought") == [("the lock is fine",)]
    for table in ("message", "entry"):
        assert played.rows(f"select * from {table} where text like '%walrus%'") == []
        assert played.rows(f"select * from {table} where text like '%the lock is fine%'")


@pytest.mark.parametrize("forget", ["/forget note", "/forget session --yes"])
def test_a_command_that_opened_its_session_is_forgotten_with_what_it_kept(day, forget):
    played = day.begin().say("/end").say("/note the walrus deal is off").say(forget).wait(seconds=5).play()
    assert played.said("is forgotten")
    assert played.rows("select text from message where text like '%walrus%'") == []


def test_a_step_after_the_end_goes_into_the_note_and_starts_no_session(day):
    played = day.begin().say("/end").say("tomorrow, ask Ann").play()
    assert played.rows("select step from note") == [("ask Ann",)]
    assert played.rows("select id from session") == [(1,)]


def test_a_finding_is_said_with_the_budget_spent_and_reaches_the_note_and_recall(story, monkeypatch):
    day = worked_day(story, monkeypatch, level="quiet").begin().say("/plan test_a passes; test_b passes")
    day.pytest("test_a").pytest().wait(seconds=20).pytest("test_b").pytest().wait(seconds=20)
    day.write("src/cart.py", CART.replace("RATE = 1", "RATE = 2")).say("/investigate `grep -q 'RATE = 1' src/cart.py`")
    played = day.wait(seconds=30).say("/today").say("/end").say("/last all").say("/recall what broke it").play()
    assert played.said("for the budget")
    assert played.said("Task 1, investigate `grep -q 'RATE = 1' src/cart.py`, completed: Your uncommitted")
    assert "  Investigated `grep -q 'RATE = 1' src/cart.py`: your uncommitted" in played.said("Done:")[0]
    assert "what an investigation found" in played.said("best matches")[0]


def test_what_broke_a_test_leaves_the_note_once_it_passes(story):
    files = {"rate.py": "RATE = 1\n", "test_a.py": "from rate import RATE\n\n\ndef test_a():\n    assert RATE == 1\n"}
    day = story(files=files).open("nvim").open("chat").edit("rate.py", 1, "RATE = 2").save("rate.py")
    day.pytest("test_a.py::test_a", passed=0).say("/investigate test_a").wait(seconds=30)
    day.edit("rate.py", 1, "RATE = 1.0").save("rate.py").pytest(passed=1)
    played = day.say("/end").say("/last all").play()
    assert played.said("investigate test_a, completed")
    assert "test_a passes again" in played.said("Done:")[0]
    assert "Investigated" not in played.said("Done:")[0]
