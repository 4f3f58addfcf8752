import asyncio

import pytest

from pair.replay.clients import ScriptedClient, ScriptedEditor
from tests.support.agents import JITTER, RETRY, SHOP, WS
from tests.support.repos import make_repo
from tests.support.service import InProcess
from tests.support.story import pytest_output

RED = {"command": "pytest -q", "exit": 1, "output": pytest_output(["test_cap"], place="tests/test_ws.py:9")}
GREEN = {"command": "pytest -q", "exit": 0, "output": pytest_output()}
ADDS_RETRY = {"files": {"ws.py": WS + RETRY}}


@pytest.fixture
def day(story):
    return story(files=SHOP)


def brief(played):
    return played.received("brief", "cli")[-1]["text"]


def statuses(played):
    return [status["text"] for status in played.received("status")]


def test_the_statusline_names_the_agent_until_its_lines_are_owned(day):
    day.open("nvim").say("/goal none").agent("prompt").agent(**ADDS_RETRY).agent(**RED).agent("stop")
    shown = statuses(day.ex("Pair own all").play())

    assert "Pair · ✗ 1 red (claude) · claude at work · 4 unread" in shown
    assert shown[-2:] == ["Pair · ✗ 1 red (claude) · 4 unread", "Pair · ✗ 1 red (claude)"]


def test_review_walks_files_that_are_not_open_where_their_lines_are_now(day):
    day.open("nvim").agent(**ADDS_RETRY).agent(agent="codex", files={"jitter.py": JITTER})
    played = day.do("write", file="ws.py", text="import os\n" + WS + RETRY).ex("Pair review").play()

    assert [(item["line"], item["text"]) for item in played.received("quickfix")[-1]["items"]] == [
        (1, "codex, 2 lines: def jitter(seconds):"),
        (9, "claude, 4 lines: def retry(call):"),
    ]


def test_lines_that_are_taken_back_or_left_for_weeks_are_not_unread(day):
    day.open("nvim").agent(**ADDS_RETRY).agent(files={"jitter.py": JITTER}).agent("stop")
    day.do("write", file="ws.py", text=WS).run("git checkout ws.py").after(days=15).move("ws.py", 1)
    counts = [status["unread"] for status in day.play().received("status")]

    assert list(dict.fromkeys(counts[counts.index(6) :])) == [6, 2, 0]


def test_the_last_agent_to_write_a_line_is_its_author(day):
    day.agent(**ADDS_RETRY).do("write", file="ws.py", text=WS).agent(agent="codex", **ADDS_RETRY)

    assert day.say("/now").play().said("You have not read 4 lines by codex, in ws.py")


def test_an_open_buffer_gets_the_marks_and_a_line_that_the_user_edits_is_theirs(day):
    played = day.move("ws.py", 1).agent(**ADDS_RETRY).edit("ws.py", 11, "            return 0").play()

    assert [message["lines"] for message in played.received("marks")][-2:] == [[(6, 11)], [(6, 10)]]


def test_short_lines_keep_their_marks_when_a_later_edit_is_far_above(day):
    day.move("ws.py", 1).agent(**ADDS_RETRY).agent(files={"ws.py": WS.replace("3", "5") + RETRY})

    assert day.play().received("marks")[-1]["lines"] == [(1, 1), (6, 11)]


def test_the_note_tells_whose_each_change_is_and_what_is_unread(day):
    mine = WS.replace("2**", "3**")
    day.open("chat").edit("ws.py", 5, "    return 3**attempt").save("ws.py").agent(files={"ws.py": mine + RETRY})
    day.agent(agent="codex", files={"jitter.py": JITTER}).say("/own jitter.py").say("/end")
    (note,) = day.play().said("Tomorrow")

    assert "✓ Changed delay() in ws.py." in note
    assert "✓ claude added retry() in ws.py, which you have not read yet." in note
    assert "✓ codex added jitter() in jitter.py." in note


def test_an_agent_alone_starts_a_session_that_has_a_note_and_no_active_time(day):
    day.agent(**ADDS_RETRY).after(minutes=8).agent(**RED).after(minutes=8).agent("stop").wait(minutes=2)
    played = day.play()

    assert played.states("session") == ["open", "ending", "noted"]
    assert played.rows("SELECT active_seconds FROM session") == [(0,)]
    assert "claude added retry() in ws.py" in played.rows("SELECT text FROM message WHERE kind = 'debrief'")[0][0]


def test_a_long_turn_outlasts_idle_minutes_and_a_restart(story):
    day = story(files=SHOP, idleMinutes=10).agent("prompt").restart()
    for _ in range(3):
        day.after(minutes=9).agent(**GREEN)

    assert day.play().states("session") == ["open"]


def test_an_agents_red_runs_prompt_no_remark(day):
    day.open("nvim").open("chat").agent(**RED).agent(**RED).move("ws.py", 2).agent(**RED).agent("stop")

    assert day.wait(minutes=5).play().rows("SELECT * FROM moment") == []


@pytest.mark.parametrize(("stops", "said_at"), [(True, "09:09"), (False, "09:10")])
def test_remarks_wait_for_the_agent_but_not_for_ever(day, stops, said_at):
    day.open("nvim").open("chat").agent("prompt").after(minutes=8).pytest("test_cap", hidden=True).wait(minutes=1)
    played = (day.agent("stop") if stops else day).wait(minutes=3).play()

    assert played.when("remark", "shown")[:5] == said_at


def test_what_an_agent_ran_is_not_what_the_user_typed(day):
    assert day.open("chat").agent(**RED).say("/rerun").play().said("You never typed `pytest -q`")


def test_an_agents_commit_and_its_screen_are_not_the_users_work(day):
    day.open("nvim").agent(**ADDS_RETRY).commit("Add retry").agent("stop").run("claude", 0, RED["output"])
    played = day.play()

    assert played.rows('SELECT subject FROM "commit"') == [("Add retry",)]
    assert (played.states("session"), played.rows("SELECT * FROM run")) == (["open"], [])


def test_an_edit_makes_a_green_stale(day):
    assert "○ stale" in statuses(day.open("nvim").agent(**GREEN).agent(**ADDS_RETRY).play())[-1]


@pytest.mark.parametrize(
    ("command", "is_its"),
    [
        ("sed -i s/3/5/ ws.py", True),
        ("cat > ws.py <<EOF\nx\nEOF", True),
        ("git show x:ws.py > ws.py", False),
        ("python ws.py", False),
    ],
)
def test_a_shell_command_that_writes_a_file_is_an_edit(day, command, is_its):
    day.open("chat").agent(command=command, exit=0, output="", files={"ws.py": WS.replace("3", "5")}).say("/end")

    assert bool(day.play().said("claude set RETRIES in ws.py to 5 (was 3), which you have not read yet")) == is_its


def test_the_card_has_the_net_change_of_the_latest_turn(day):
    day.open("chat").agent(files={"jitter.py": JITTER}).agent("stop").agent("prompt")
    day.agent(files={"ws.py": WS + RETRY + "\n\ndef probe():\n    pass\n"})
    day.agent(files={"ws.py": WS + RETRY.replace("call", "send")}).agent("stop").agent("prompt").agent("stop")
    (now,) = day.say("/now").play().said("Agents")

    assert "◆ claude stopped at 09:00\n  Added retry() in ws.py\n  It ran no test or build\n○" in now


def test_secrets_and_private_files_stay_out(day):
    day.open("chat").agent(files={".env": "WORD=swordfish\n"})
    day.agent(
        command="cat > .env <<'EOF'\nWORD=halibut\nEOF\nmake", exit=2, output="", files={".env": "WORD=halibut\n"}
    )
    day.agent(command="cat .env; false", exit=1, output="WORD=halibut\n")
    day.agent(command="API_TOKEN=mackerel123456 make", exit=2, output="bad token mackerel123456\n")
    played = day.say("/handoff").agent("start").say("/end").play()
    stored = b"".join(file.read_bytes() for file in played.player.data.glob("sessions.sqlite*"))

    assert played.rows("SELECT count(*) FROM run") == [(3,)]
    assert played.rows("SELECT * FROM ownership") == []
    assert [word for word in (b"swordfish", b"halibut", b"mackerel") if word in stored] == []


def test_the_next_days_agent_gets_the_goal_the_red_test_and_the_constraints(day):
    day.open("chat").say("/goal cap the delay").say("/constraint ws.py uses no floats").say(
        "/constraint docs/ is frozen"
    )
    day.say("/reject tenacity because it is one more dependency").say("/decide the cap is 30 s").say("/plan add retry")
    day.agent(files={"ws.py": WS + "\n\ndef retry():\n    raise NotImplementedError\n"}).agent(**RED).say("/end")
    played = day.close("chat").after(days=1).agent("start").play()

    assert brief(played).splitlines()[1:] == [
        "Goal of the last session: cap the delay",
        "Next step, from the last note: fix test_cap, in tests/test_ws.py:9",
        "Open step: add retry",
        "Red: test_cap at tests/test_ws.py:9, under `pytest -q`: AssertionError",
        "Loose end: retry() is unfinished (ws.py:8)",
        "Constraint: ws.py uses no floats",
        "Decided: the cap is 30 s",
        "Rejected: tenacity because it is one more dependency",
        "Done last session: claude added retry() in ws.py",
    ]
    assert played.rows("SELECT count(*) FROM session") == [(1,)]


def test_before_any_work_every_constraint_may_bear_on_it(day):
    assert "Constraint: ws.py uses no floats" in brief(
        day.say("/constraint ws.py uses no floats").agent("start").play()
    )


def test_the_brief_keeps_to_its_limit_and_crowds_no_part_out(day):
    day.open("chat").say("/goal " + "cap the delay " * 30).pytest(*(f"test_{number}" for number in range(60)))
    text = brief(day.say("/constraint never sleep in tests").agent("start").play())

    assert 1300 < len(text) <= 1500
    assert all(part in text for part in ("Goal: cap", "Red: test_", "Constraint: never sleep in tests", " more."))


def test_handoff_adds_the_failing_run_and_what_was_tried(day):
    day.open("chat").say("/handoff").say("/goal cap the delay").agent(**ADDS_RETRY).agent(**RED)
    day.agent(files={"ws.py": WS.replace("2**", "3**") + RETRY}).agent(**RED).agent(**ADDS_RETRY).agent(**RED).say(
        "/handoff"
    )
    played = day.agent("start").play()
    (text,) = played.said("What was tried")

    assert "Goal: cap the delay" in text
    assert "The failing run: pytest -q (1 failed, 3 passed, by claude)" in text
    assert "E   AssertionError" in text
    assert "By claude: Added retry() in ws.py" in text
    assert "- Tried a change to delay()" in text
    assert "Tried a change to delay()" in brief(played) and "+ return 3**attempt" in brief(played)


def test_forgetting_the_session_takes_the_turn_and_its_marks(day):
    day.open("chat").agent(**ADDS_RETRY).agent(**RED).say("/end").say("/forget session 2026-10-20 --yes")
    played = day.play()

    assert played.rows("SELECT id FROM agent_turn UNION ALL SELECT id FROM ownership") == []


def heard(home, root, *messages):
    async def day():
        async with InProcess(home, root) as daemon:
            hook = ScriptedClient("cli", root, lambda *_: None)
            await hook.connect(daemon.service.gateway)
            for kind, fields in messages:
                await hook.send(kind, **{"cwd": str(root), "agent": "codex", **fields})
            await daemon.drain()
            return daemon.rows("SELECT author, exit, folder FROM run"), daemon.states("session")

    return asyncio.run(day())


def test_a_run_that_pair_run_reports_too_counts_once_and_is_not_the_users(home, tmp_path):
    line = {**RED, "command": "pair run -- pytest -q 2>&1 | tail -20"}
    calls = ("agent", {**line, "stage": "before"}), ("run", RED), ("agent", {**line, "stage": "after"})

    assert heard(home, make_repo(tmp_path / "shop", SHOP), *calls) == ([("codex", 1, ".")], ["open"])


@pytest.mark.parametrize("order", [1, -1])
def test_two_sightings_are_one_run_with_its_author(home, tmp_path, order):
    calls = [("run", {**RED, "route": "terminal"}), ("agent", {**RED, "stage": "after"})][::order]

    assert heard(home, make_repo(tmp_path / "shop", SHOP), *calls)[0] == [("codex", 1, ".")]


def test_without_an_exit_code_only_the_output_can_tell(home, tmp_path):
    calls = [("agent", {**one, "exit": None, "stage": "after"}) for one in (RED, {"command": "make", "output": "hm"})]

    assert heard(home, make_repo(tmp_path / "shop", SHOP), *calls)[0] == [("codex", 1, ".")]


def test_a_command_counts_from_the_folder_in_which_it_began(home, tmp_path):
    root, line = make_repo(tmp_path / "shop", SHOP), {**RED, "command": "cd tests && pytest -q"}
    calls = ("agent", {**line, "stage": "before"}), ("agent", {**line, "stage": "after", "cwd": f"{root}/tests"})

    assert heard(home, root, *calls)[0] == [("codex", 1, ".")]


def test_a_line_that_the_agent_rewrites_does_not_pass_its_mark_to_the_users_like(day):
    first = WS + "\n\ndef wait(attempt):\n    return 2**attempt\n"
    day.open("nvim").agent(files={"ws.py": first}).agent(files={"ws.py": first.removesuffix("2**attempt\n") + "0\n"})

    assert [item["line"] for item in day.ex("Pair review").play().received("quickfix")[-1]["items"]] == [8]


def test_an_agents_run_is_not_said_to_have_missed_an_unsaved_buffer(day):
    day.open("chat").edit("ws.py", 1, "RETRIES = 4").after(seconds=5).agent(**GREEN).agent("stop")

    assert day.wait(minutes=2).play().rows("SELECT * FROM moment") == []


@pytest.fixture
def written_under_an_edit(day, monkeypatch):
    """Neovim says that a buffer which it has just read is not modified, and does not reload one that is."""

    async def send(editor, kind, /, **fields):
        await ScriptedClient.send(editor, kind, **fields, **({"modified": False} if kind == "text" else {}))

    monkeypatch.setattr(ScriptedEditor, "send", send)
    monkeypatch.setattr(ScriptedEditor, "reload", lambda *_: asyncio.sleep(0))
    day.open("chat").edit("ws.py", 1, "# Waiting.\nRETRIES = 3").after(seconds=20).agent(**ADDS_RETRY)
    return day.agent(**GREEN).agent("stop")


def test_an_unsaved_buffer_does_not_take_back_what_the_agent_wrote_to_its_file(written_under_an_edit):
    played = written_under_an_edit.edit("ws.py", 2, "RETRIES = 4").ex("Pair review").say("/end").play()

    assert played.said("Tomorrow")[0].splitlines()[1:] == [
        "✓ RETRIES in ws.py is now 4 (was 3).",
        "✓ claude added retry() in ws.py, which you have not read yet.",
        "○ open: RETRIES changed since the tests last ran.",
        "○ open: ws.py is not saved.",
        "Tomorrow, first: save and run the tests, in ws.py:2.",
    ]
    assert [item["text"] for item in played.received("quickfix")[-1]["items"]] == ["claude, 4 lines: def retry(call):"]
    assert not any(message["lines"] for message in played.received("marks"))


def test_saving_that_buffer_does_take_it_back(written_under_an_edit):
    played = written_under_an_edit.save("ws.py").say("/end").play()

    assert "○ open: retry() changed since the tests last ran." in played.said("Tomorrow")[0]
    assert [status["unread"] for status in played.received("status")][-1] == 0


def test_a_second_agent_gets_the_last_sessions_goal_as_the_first_did(day):
    day.open("chat").say("/goal cap the delay").agent(files={"jitter.py": JITTER}).say("/end").after(days=1)
    day.open("nvim").agent("start").do("switch", branch="main").agent(**ADDS_RETRY).agent("start", agent="codex")
    briefs = day.play().received("brief", "cli")

    assert ["Goal of the last session: cap the delay" in one["text"] for one in briefs] == [True, True]


def test_recall_does_not_say_for_ever_that_a_line_is_unread(day):
    played = day.open("chat").agent(**ADDS_RETRY).say("/end").play()

    assert played.rows("SELECT text FROM entry WHERE kind = 'change'") == [("claude added retry() in ws.py",)]


def test_a_file_that_the_agent_removes_is_on_its_card(day):
    day.open("chat").agent(command="rm ws.py", exit=0, output="", files={"ws.py": None}).agent("stop")

    assert "\n  Removed " in day.say("/now").play().said("Agents")[0]


def test_a_question_after_the_end_does_not_displace_the_last_work(day):
    day.open("chat").say("/goal cap the delay").agent(**ADDS_RETRY).agent(**RED).agent("stop").say("/end")
    played = day.after(minutes=1).say("why does it grow?").say("/handoff").say("/end").agent("start").play()
    (text,) = played.said("From Pair")

    assert "What was tried:\n- ✗ pytest -q" in text
    assert all("Done last session: claude added retry()" in one for one in (text, brief(played)))
    assert "Goal of the last session: cap the delay" in brief(played)
