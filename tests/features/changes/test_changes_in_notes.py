"""The note says what the session changed, what is unfinished, and which code the tests ran on."""

import pytest

from tests.support.worked_day import CART, FILES, TESTS, WS, notes, worked_day

STUB = "\nexport function retryBudget() {\n  // TODO: cap at five tries\n}\n"
RATE, TOTAL, EMPTY = ("RATE = 1", "RATE = 2"), ("sum(items)", "sum(items) * RATE"), ("not items", "items == []")


@pytest.fixture
def day(story, monkeypatch):
    return worked_day(story, monkeypatch)


def cart(*replacements):
    text = CART
    for old, new in replacements:
        text = text.replace(old, new)
    return text


def done(lines):
    return [line for line in lines if line.startswith("✓")]


def test_an_afternoon_that_raised_a_timeout_and_began_a_function(day):
    day.begin().edit("src/ws.ts", 3, "export const RECONNECT_TIMEOUT_MS = 30000;").save("src/ws.ts")
    day.pytest("test_reconnect")
    day.write("src/ws.ts", WS.replace("5000", "30000").replace("open(code)", "open(0)") + STUB).pytest()
    assert notes(day.move("src/ws.ts", 1))[0] == [
        "✓ RECONNECT_TIMEOUT_MS in src/ws.ts is now 30000 (was 5000).",
        "✓ test_reconnect passes again, after the change to onClose().",
        '○ open: retryBudget() is unfinished: "TODO: cap at five tries".',
        "Tomorrow, first: finish retryBudget(), in src/ws.ts:14.",
    ]


def test_what_was_dirty_already_or_changed_back_is_left_out_and_the_start_survives_a_restart(day):
    day.write("src/cart.py", cart(RATE, EMPTY)).begin().restart()
    day.edit("src/ws.ts", 10, "  return 0;").save("src/ws.ts").edit("src/ws.ts", 10, "  return tries * 2;").save(
        "src/ws.ts"
    )
    day.edit("src/cart.py", 1, "RATE = 3").save("src/cart.py").move("README.md", 1)
    assert notes(day)[0] == [
        "✓ RATE in src/cart.py is now 3 (was 2).",
        "Tomorrow, first: commit the changes, in src/cart.py:1.",
    ]


def theirs(day):
    """Before the session, a colleague's branch changes `empty` and the timeout."""
    day.git("switch -qc theirs").write("src/cart.py", cart(EMPTY)).write("src/ws.ts", WS.replace("5000", "1"))
    return day.commit("Their work").git("switch -q main")


@pytest.mark.parametrize("taking_in", ["merge -q --no-edit theirs", "rebase -q theirs"])
def test_what_a_merge_or_a_rebase_brought_is_left_out(day, taking_in):
    theirs(day).begin().write("src/cart.py", cart(RATE)).commit("wip").git(taking_in)
    day.write("src/cart.py", cart(RATE, EMPTY, TOTAL))
    assert done(notes(day)[0]) == ["✓ RATE in src/cart.py is now 2 (was 1).", "✓ Changed total() in src/cart.py."]


def test_what_a_switch_brought_is_left_out(day):
    theirs(day).begin().git("switch -q theirs").write("src/cart.py", cart(EMPTY, TOTAL))
    assert done(notes(day)[0]) == ["✓ Changed total() in src/cart.py."]


def test_an_old_stash_that_is_popped_is_left_out_and_a_new_one_is_a_loose_end(day):
    day.write("src/cart.py", cart(RATE, EMPTY)).git("stash -q").begin().git("stash pop -q")
    day.write("src/cart.py", cart(RATE, EMPTY, TOTAL)).next_day().git("stash push -qm 'half a total'")
    first, second = notes(day)
    assert done(first) == ["✓ Changed total() in src/cart.py."]
    assert second[:2] == ["✓ Ran `make`, which passed.", '○ open: work is in the stash: "On main: half a total".']


def test_amending_yesterdays_commit_tells_only_todays_part(day):
    day.write("src/cart.py", cart(RATE)).commit("wip").begin().write("src/cart.py", cart(RATE, TOTAL))
    assert done(notes(day.do("commit", message="wip", amend=True))[0]) == ["✓ Changed total() in src/cart.py."]


def test_a_telling_commit_stands_for_its_changes(day):
    day.begin().write("src/cart.py", cart(TOTAL)).commit("Apply the rate to the total").write(
        "src/cart.py", cart(TOTAL, RATE)
    )
    assert done(notes(day)[0]) == [
        "✓ RATE in src/cart.py is now 2 (was 1).",
        '✓ Committed "Apply the rate to the total".',
    ]


def test_a_rebase_that_stopped_at_a_conflict_comes_first(day):
    theirs(day).begin().write("src/cart.py", cart(("not items", "len(items) < 1"))).commit("Count the items")
    assert notes(day.pytest("test_reconnect").git("-rebase theirs"))[0] == [
        '✓ Committed "Count the items".',
        "○ open: test_reconnect still fails.",
        "○ open: a rebase is under way, with a conflict in src/cart.py.",
        "Tomorrow, first: resolve the conflict and finish the rebase, in src/cart.py:9.",
    ]


def test_a_loose_end_is_carried_until_it_is_gone_and_then_earns_its_mark(day):
    day.begin().write("src/ws.ts", WS + STUB).next_day().write("src/cart.py", cart(TOTAL)).say("/now").next_day()
    day.edit("src/ws.ts", 14, "  return 5;").save("src/ws.ts").say("/now").next_day().write("src/cart.py", CART)
    played = day.say("/end").play()
    first, second, third, fourth = played.said("'s end: ")
    assert all("○ open: retryBudget() is unfinished" in note for note in (first, second))
    assert "✓ Finished retryBudget()." in third and "○" not in third
    assert "retryBudget" not in fourth
    assert ["○ retryBudget() is unfinished" in now for now in played.said("Unfinished")] == [True, False]


def test_committing_is_not_advised_over_a_loose_end_or_an_unsaved_buffer(day):
    day.begin().edit("src/cart.py", 5, "    breakpoint()", insert=True).move("src/ws.ts", 1)
    assert notes(day)[0] == [
        "✓ Changed total() in src/cart.py.",
        "○ open: a breakpoint is left in total().",
        "○ open: src/cart.py is not saved.",
        "Tomorrow, first: go on with total(), in src/cart.py:5.",
    ]


def test_a_green_goes_stale_with_the_code_and_not_with_comments_or_docs(day):
    day.begin().pytest().edit("README.md", 3, "More.").save("README.md")
    day.edit("src/ws.ts", 2, "// Milliseconds.").save("src/ws.ts").say("/goal mark")
    played = day.edit("src/ws.ts", 10, "  return 1;").save("src/ws.ts").say("/end").play()
    statuses = [(status["goal"], status["tests"]) for status in played.received("status") if status["tests"]]
    assert list(dict.fromkeys(statuses)) == [(None, "green"), ("mark", "green"), ("mark", "stale")]
    assert played.said("'s end: ")[0].split("\n")[-2:] == [
        "○ open: backoff() changed since the tests last ran.",
        "Tomorrow, first: run the tests, in src/ws.ts:10.",
    ]


def test_a_test_that_goes_green_by_itself_credits_no_fix(day):
    day.begin().pytest("test_reconnect").write("README.md", "# Hookd\n").pytest()
    assert "✓ test_reconnect passes again, with no change to the code." in notes(day)[0]


@pytest.mark.parametrize(("runs", "told"), [(True, "which has run"), (False, "not run yet")])
def test_a_new_test_says_whether_it_has_run(day, runs, told):
    day.begin().pytest().write("tests/test_ws.py", f"{TESTS}\n\ndef test_budget():\n    assert 1\n")
    assert notes(day.pytest() if runs else day)[0][0] == f"✓ Added the test test_budget in tests/test_ws.py, {told}."


def test_what_does_not_fit_is_grouped_and_layout_comes_last(day):
    added = "".join(f"def {name}(rows):\n    return rows.{name}\n\n\n" for name in ("parse", "render", "fold"))
    day.begin().write("src/report/a.py", added).write("src/report/b.py", added.replace("def ", "def un"))
    day.write("src/report/c.py", "def sort(rows):\n    return sorted(rows)\n").write(
        "src/cart.py", CART.replace(" = ", "=")
    )
    day.say("/goal render the report").say("/end").say("/last all")
    played = day.play()
    assert played.said("'s end: ")[0].split("\n")[1:3] == [
        "✓ Added render(), parse() and 5 more in src/report/.",
        "✓ Reformatted src/cart.py.",
    ]
    assert "  Added unfold() in src/report/b.py" in played.said("Changed:")[0]


def test_odd_files_give_a_plainer_note(day):
    day.begin().write("big.py", "X = 1\n" * 80_000).write("poetry.lock", "a = 1\n").write("src/cart.py", f"{CART}def (")
    for number in range(3):
        day.write(f"src/__pycache__/{number}.pyc", "junk")
    lines = notes(day)[0]
    assert "○ open: src/cart.py does not parse." in lines
    assert not any(name in str(lines) for name in ("big.py", "poetry.lock", "pyc"))


def test_what_a_build_leaves_is_no_result_and_is_not_to_commit(day):
    day.begin().write("Cargo.lock", "version = 3\n").write("wc", "\0ELF").run("cargo build").say("/end")
    played = day.say("/last all").play()

    note, listing = played.said("Changed:")[0].split("\n\n")
    assert note == "✓ Ran `cargo build` and `make`, which passed.\nTomorrow, first: go on where you left off."
    assert listing == "Changed:\n  Added wc\n  Added Cargo.lock"


def test_no_secret_or_private_text_is_kept_and_forgetting_removes_the_rest(story, monkeypatch):
    secret, other = "ghp_" + "m4deUpForThisTest0" * 2, "winter_is_coming"
    day = worked_day(
        story, monkeypatch, FILES | {"conf.yaml": "db:\n  password: hunter2x\n", ".env": "A=1\n"}, private=["b/"]
    )
    day.write("src/cart.py", f'{CART}TOKEN = "{secret}"\n').begin().write(".env", "ZANZIBAR=2\n").write(
        "b/x.py", "ZANZIBAR = 1\n"
    )
    day.write("conf.yaml", f"db:\n  password: {other}\n").write("src/cart.py", f'{CART}TOKEN = "{secret[::-1]}"\n')
    day.write("src/ws.ts", WS + STUB.replace("five tries", secret)).pytest("test_reconnect").next_day()
    day.say("/recall retryBudget")

    def stored(played):
        return b"".join(file.read_bytes() for file in played.player.data.glob("sessions.sqlite*")).decode("latin-1")

    played = day.play()
    assert "retryBudget" in played.said("Session of")[0]
    assert not [word for word in (secret, secret[::-1], other, "hunter2x", "ZANZIBAR") if word in stored(played)]
    day.scratch = day.scratch.with_name("again")
    assert "retrybudget" not in stored(day.say("/forget session 2026-10-20 --yes").play()).lower()


def test_a_submodules_changes_count(day):
    day.git("init -q lib").write("lib/limits.py", "MOST = 1\n").git(" -C lib add .").git(" -C lib commit -qm Start")
    day.write(".gitmodules", '[submodule "lib"]\npath = lib\nurl = ./lib\n').commit("Add a library")
    assert notes(day.begin().write("lib/limits.py", "MOST = 2\n"))[0][0] == "✓ MOST in lib/limits.py is now 2 (was 1)."


def test_an_ending_that_follows_a_run_at_once_does_not_call_it_stale(day):
    day.begin().pytest("test_reconnect").write("src/cart.py", cart(TOTAL)).pytest().meanwhile("/end")
    [note] = day.play().said("'s end: ")
    assert "passes again" in note and "since the tests last ran" not in note


def test_files_past_the_limit_are_only_named(day, monkeypatch):
    day.begin()
    for number in range(6):
        day.write(f"src/part_{number}.py", f"def step_{number}():\n    return 1\n")
    monkeypatch.setattr("pair.features.changes.versions.MOST_FILES", 2)
    monkeypatch.setattr("pair.features.changes.own_changes.MOST_FILES", 2)
    assert done(notes(day)[0]) == [
        "✓ Added step_0() and step_1() in src/part_0.py and src/part_1.py.",
        "✓ Changed src/part_2.py, src/part_3.py and 2 more files.",
    ]


@pytest.mark.parametrize("is_staged", [True, False])
def test_a_moved_file_is_one_change_that_keeps_its_old_todo_and_is_told_once(story, monkeypatch, is_staged):
    day = worked_day(story, monkeypatch, FILES | {"src/cart.py": f"# TODO: round\n{CART}"})
    day.begin().git("mv src/cart.py src/basket.py")
    if not is_staged:
        day.git("reset")
    moved, committed = notes(day.next_day().git("add -A").git("commit -m wip"))
    assert moved[:-1] == ["✓ Moved src/cart.py to src/basket.py."]
    assert not any(word in str(committed) for word in ("Added", "Moved", "TODO"))


def test_a_wrongly_indented_line_adds_no_constant(story, monkeypatch):
    code = "def total(items):\n    found = 0\n    return found\n"
    day = worked_day(story, monkeypatch, {"a.py": code}).begin()
    lines = notes(day.write("a.py", code.replace("    found = 0", "        items.sort()\n    found = 0")))[0]
    assert "○ open: a.py does not parse." in lines
    assert "found" not in str(lines)


def test_a_new_file_that_does_not_parse_is_open_beside_another_loose_end(day):
    day.begin().write("src/new.py", "def g(:\n  x\n").write("tests/fixtures/bad.py", "def g(:\n")
    lines = notes(day.write("src/ws.ts", WS + STUB))[0]
    assert "○ open: src/new.py does not parse" in str(lines) and "bad.py does not parse" not in str(lines)
    assert "retryBudget() is unfinished" in str(lines)


def test_loose_ends_that_share_a_line_are_each_named(day):
    day.begin().write("src/ws.ts", WS.replace("return tries", "debugger;\n  return tries") + STUB)
    lines = notes(day.edit("src/cart.py", 1, "RATE = 2"))[0]
    assert "○ open: a breakpoint is left in backoff(), and src/cart.py is not saved." in lines


def test_a_green_is_fresh_again_only_when_every_file_has_been_changed_back(day):
    day.begin().pytest().edit("src/cart.py", 1, "RATE = 2").edit("src/ws.ts", 10, "  return 1;").save("src/ws.ts")
    day.edit("src/cart.py", 1, "RATE = 1").save("src/cart.py").say("/goal one back")
    played = day.edit("src/ws.ts", 10, "  return tries * 2;").save("src/ws.ts").wait(seconds=1).play()
    statuses = [(status["goal"], status["tests"]) for status in played.received("status") if status["tests"]]
    assert list(dict.fromkeys(statuses))[1:] == [(None, "stale"), ("one back", "stale"), ("one back", "green")]
