"""Changes are tried with real pytest on the code as proposed, and offered with what that showed."""

import pytest

from pair import paths
from tests.support.model_server import Calls, ModelServer
from tests.support.repos import git

TESTS = """from pathlib import Path

from retry import LIMIT, backoff


def test_backoff():
    assert backoff(3) == 8


def test_limit():
    assert LIMIT == 5


def test_nothing_private_is_here():
    assert not Path(".env").exists()
"""
FILES = {
    "retry.py": "LIMIT = 5\n\n\ndef backoff(tries):\n    return 2 * tries\n",
    "test_retry.py": TESTS,
    ".env": "KEY=1\n",
}
COMMAND = "pytest -q"
FIX = {"path": "retry.py", "old": "2 * tries", "new": "2**tries", "title": "double it"}
BREAK = {"path": "retry.py", "old": "LIMIT = 5", "new": "LIMIT = 6", "title": "one more"}
MENDED = f"test_backoff passes with this; nothing else broke in `{COMMAND}`"
BROKEN = "test_limit fails with this, and did not before"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    with ModelServer() as serving:
        yield serving


@pytest.fixture
def begin(story, server):
    def begin(command=COMMAND, **config):
        model = server.config | {"contextWindow": config.pop("window", 12_000)}
        day = story(files=FILES, model=model, watcherModel=None, plan=False, level="quiet", **config)
        return day.open("nvim").open("chat").move("retry.py", 5).pytest(command=command)

    return begin


def test_a_suggestion_that_breaks_a_test_goes_back_and_the_next_is_offered(begin, server):
    server.add(Calls(("suggest", BREAK)), Calls(("suggest", FIX)), "There.")
    played = begin(tryChanges=True).say("Why is it red?").play()
    assert "assert 6 == 5" in server.requests[1].results[0]
    assert played.said("goes back") == [f"A suggestion goes back to the model: {BROKEN}."]
    assert played.rows("SELECT title, tried FROM suggestion") == [("double it", MENDED)]
    assert played.said(f"retry.py:5: double it · {MENDED}\n")
    assert played.received("preview")[0]["tried"] == MENDED
    assert git(played.player.root, "status", "--porcelain", "--ignored") == ""
    assert not list((paths.data_folder() / "copies").iterdir())


def test_a_break_that_the_model_insists_on_is_offered_as_one(begin, server):
    server.add(Calls(("suggest", BREAK)), Calls(("suggest", BREAK)), "As you asked.")
    played = begin().say("Allow six tries").say("/yes").play()
    assert played.said(f"one more · {BROKEN}\n")
    assert played.said("May I") == [f"May I run this on that change?\n$ {COMMAND}"]
    assert played.chat.index("+LIMIT = 6") < played.chat.index("May I")


@pytest.mark.parametrize("way", ["suggest", "hidden", "edit", "edit and run", "gen"])
def test_a_models_code_runs_only_on_the_users_word(begin, server, tmp_path, way):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w').close()" + (f"  # ghp_{'a1B2c3D4e5' * 4}" if way == "hidden" else "")
    change = BREAK | {"new": f"LIMIT = 5\n{code}"}
    replies, lines = {
        "suggest": ([Calls(("suggest", change))], ["Why?", "/no"]),
        "hidden": ([Calls(("suggest", change))], ["Why?", "/yes"]),
        "edit": ([Calls(("edit", change))], ["/drive it", "/no"]),
        "edit and run": ([Calls(("edit", change), ("run", {"command": COMMAND}))], ["/drive it", "/no", "/no"]),
        "gen": ([f"```\n{code}\n```"], ["/gen here one"]),
    }[way]
    server.add(*replies, "Done.")
    day = begin().move("retry.py", 2)
    for line in lines:
        day.say(line)
    assert day.play().said("not tried: " + ("you did not say yes" if "edit" in way else "/try runs your tests on it"))
    assert not ran.exists()


def test_a_question_from_neovim_gets_the_diff_in_the_message_that_asks(begin, server):
    server.add(Calls(("suggest", FIX)), "There.")
    [question] = begin().ex("Pair ask Why?").ex("Pair no").play().said("May I")
    assert "+    return 2**tries\nMay I run this on that change?" in question


def test_try_runs_the_tests_on_what_is_on_offer(begin, server):
    server.add(Calls(("suggest", FIX)), "There.")
    played = begin(tryChanges=False).say("/try").say("Why?").say("/try").play()
    assert played.said("Nothing is on offer to try.")
    assert played.said(f"retry.py:5: {MENDED}.")
    assert played.received("preview")[-1]["tried"] == MENDED


def test_the_tests_that_a_driver_runs_see_its_edits_and_a_break_goes_back(begin, server):
    undo = BREAK | {"old": BREAK["new"], "new": BREAK["old"]}
    server.add(Calls(("edit", FIX), ("edit", BREAK), ("run", {"command": COMMAND})), "All pass.")
    server.add(Calls(("edit", undo)), "Mended.")
    played = begin().say("/drive mend it").say("/yes").say("/yes").play()
    assert played.said("May I") == [f"May I run this on the model's edits to retry.py?\n$ {COMMAND}"] * 2
    assert "failed: test_retry.py::test_limit assert 6 == 5" in server.requests[1].results[2]
    assert "1 failed, 2 passed" in server.requests[1].results[2]
    assert BROKEN in server.requests[2].text
    assert played.said("The keyboard is yours")[0].endswith(f"\nTests: {MENDED}.")
    assert (played.player.root / "retry.py").read_text() == FILES["retry.py"]


def test_gen_writes_again_after_a_break_and_the_users_unsaved_lines_count(begin, server):
    server.add("```\nLIMIT = 6\n```", "```\nSPARE = 6\n```")
    day = begin(tryChanges=True).edit("retry.py", 5, "    return 2**tries").move("retry.py", 1)
    played = day.say("/gen here a spare limit").play()
    assert "assert 6 == 5" in server.requests[1].text
    assert played.rows("SELECT tried FROM suggestion") == [(f"`{COMMAND}` passes with this (3 tests), and without it",)]
    assert played.said("+SPARE = 6")


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ({"command": "pytest -q && touch made"}, "Pair has seen you run no plain test command here"),
        ({"command": "pytest --snapshot-update"}, "Pair has seen you run no plain test command here"),
        ({"tryChanges": False}, '"tryChanges" is off'),
    ],
)
def test_nothing_runs_that_the_policy_would_ask_about(begin, server, setting, why):
    server.add(Calls(("suggest", FIX)), "There.")
    played = begin(**setting).say("Why?").play()
    assert played.said(f"double it · not tried: {why}\n")
    assert not played.said("$ ")


def test_the_lines_of_a_drive_are_marked_and_its_bounds_are_settings(begin, server):
    server.add(Calls(("edit", FIX), ("edit", BREAK)), "Done.")
    played = begin(tryChanges=False, drive={"edits": 1}).say("/drive it").say("/stats").say("/own retry.py").play()
    assert played.said("Driving, for up to 1 edit.") and played.said("the limit is 1 for one answer")
    assert [marks["lines"] for marks in played.received("marks")] == [[(5, 5)], []]
    assert "/drive: 1 edit\n" in played.chat and "1 line taken: yours 0 (0%) · not yours yet 1" in played.chat


def test_a_navigator_and_gen_search_outline_and_diff_without_a_command(begin, server):
    looks = Calls(("search", {"pattern": "LIMIT =="}), ("outline", {"path": "retry.py"}), ("diff", {}))
    server.add(looks, "Seen.", looks, "Ready.", "```\nX = 1\n```")
    secret = "ghp_" + "a1B2c3D4e5" * 4
    day = begin(tryChanges=False, window=32_000).do("write", file=".env", text="KEY=zebrafish\n")
    day.do("write", file="new.py", text="NEW = 1\n").edit("retry.py", 1, f"TOKEN = '{secret}'")
    assert not day.say("What now?").say("/gen here one").play().said("$ ")
    for request in (server.requests[1], server.requests[4]):
        assert "test_retry.py:11:    assert LIMIT == 5" in request.text
        assert "4-5 def backoff(tries):" in request.text
        assert "-LIMIT = 5\n+TOKEN = '[masked]'" in request.text and "+NEW = 1" in request.text
        assert secret not in request.text and "zebrafish" not in request.text and "KEY=1" not in request.text


def test_a_diff_of_a_wrong_path_does_not_say_that_nothing_changed(begin, server):
    server.add(Calls(("diff", {"path": "my_file.py"}), ("diff", {"path": "test_retry.py"})), "Seen.")
    begin().edit("retry.py", 1, "LIMIT = 6").say("What changed?").play()
    missing, unchanged = server.requests[1].results
    assert "there is no my_file.py" in missing and unchanged.startswith("Nothing under test_retry.py has changed")
