"""When a session starts, rests and ends, what counts as work, and how long it was active."""

import logging

import pytest

from pair.features.debrief import handlers as debrief


def worked(story, **header):
    """An edit at 09:01:00."""
    return story(**header).open("nvim").at("09:01").edit("src/ws.py", 5)


def test_it_rests_after_5_minutes_and_ends_after_45(story):
    day = worked(story).at("09:05:59").move("src/ws.py", 6).at("09:50:58").move("src/ws.py", 7)
    played = day.wait(hours=2).play()

    assert [(step["at"][11:], step["to"]) for step in played.transitions("session")] == [
        ("09:00:00", "open"),
        ("09:01:00", "active"),
        ("09:10:59", "idle"),
        ("09:50:58", "active"),
        ("09:55:58", "idle"),
        ("10:35:58", "ending"),
        ("10:35:58", "noted"),
    ]
    assert played.transitions("session")[0]["from"] is None


def test_a_cursor_reported_again_or_a_file_changed_by_another_program_is_no_activity(story):
    day = worked(story, idleMinutes=10).at("09:04").move("src/ws.py", 5).do("write", file="src/ws.py", text="x\n")
    played = day.restart().wait(hours=1).play()

    assert (played.when("session", "idle"), played.when("session", "ending")) == ("09:06:00", "09:11:00")


def test_one_that_was_only_opened_ends_too(story):
    played = story().open("nvim").open("chat").open("nvim").wait(hours=1).play()

    assert [step["to"] for step in played.transitions("session")] == ["open", "ending", "unnoted"]
    assert played.when("session", "ending") == "09:45:00"


def test_it_ends_a_minute_after_its_last_client_and_one_back_in_time_keeps_it(story):
    day = worked(story).open("chat").close("nvim").at("09:05").close("chat").at("09:05:59").open("nvim")
    played = day.at("09:10").close("nvim").at("09:11:01").open("nvim").play()

    assert played.when("session", "ending") == "09:11:00"
    assert played.when("session", "open", 2) == "09:11:01"


def test_a_shell_command_holds_the_minute_and_restarts_it(story):
    day = worked(story).close("nvim").after(seconds=50).do("start", command="pytest -q")
    played = day.at("09:09").pytest("test_backoff").at("09:09:50").run("ls").wait(minutes=5).play()

    assert played.when("session", "ending") == "09:10:50"
    assert played.said("○ open: test_backoff still fails.")


def test_a_restart_does_not_lengthen_the_minute(story):
    played = worked(story).at("09:02").close("nvim").after(seconds=30).restart().wait(minutes=5).play()

    assert played.when("session", "ending") == "09:03:00"


def test_a_command_starts_no_session(story):
    day = story().pytest("test_early").open("nvim").ex("Pair end").close("nvim").pytest("test_late")
    played = day.wait(minutes=5).play()

    assert played.rows("SELECT state FROM session") == [("unnoted",)]
    assert played.rows("SELECT * FROM run") == []


@pytest.mark.parametrize(
    ("deed", "ending"),
    [
        pytest.param(lambda day: day.edit("src/ws.py", 1), "noted", id="edit"),
        pytest.param(lambda day: day.save("src/ws.py"), "noted", id="save"),
        pytest.param(lambda day: day.run("ls"), "noted", id="command"),
        pytest.param(lambda day: day.ex("/SETTING"), "noted", id="search"),
        pytest.param(lambda day: day.ex("Pair ask why?"), "noted", id="question"),
        pytest.param(
            lambda day: day.move("src/ws.py", 9).say("/goal read").say("/help").run("pair last").ex("q"),
            "unnoted",
            id="reading and Pair's own commands",
        ),
    ],
)
def test_only_work_earns_a_note(story, deed, ending):
    played = deed(story().open("nvim").open("chat")).say("/end").play()

    assert played.states("session")[-1] == ending
    assert len(played.said("✓ ")) == (ending == "noted")


def test_a_neovim_that_git_opened_is_no_work(story):
    day = story().open("nvim", purpose="git").edit("MESSAGE", 1).save("MESSAGE").close("nvim").commit("Elsewhere")
    played = day.run("git commit", seconds=20).wait(minutes=5).play()

    assert played.states("session")[-1] == "unnoted"


@pytest.mark.parametrize(("saved", "ends"), [("src/ws.py", "unnoted"), ("README.md", "noted")])
def test_saving_the_edits_of_an_ended_session_keeps_its_note(story, saved, ends):
    day = story().edit("src/ws.py", 1).ex("Pair end").wait(seconds=5).save(saved).ex("q")

    assert day.wait(minutes=5).play().states("session", 2)[-1] == ends


def test_after_an_ending_the_next_activity_starts_a_session_that_is_empty(story):
    day = worked(story).ex("Pair end").ex("Pair end").restart().at("09:20").move("src/ws.py", 9).ex("q")
    played = day.wait(minutes=5).play()

    assert played.when("session", "open", 2) == "09:20:00"
    assert played.states("session", 2)[-1] == "unnoted"
    assert played.said("No session is running", "nvim")
    assert played.rows("SELECT session_id FROM note") == [(1,)]


@pytest.mark.parametrize(
    ("leave", "back", "takes_over"),
    [("q", "09:41:00", True), ("q", "09:41:01", False), ("Pair end", "09:12:00", False)],
)
def test_a_session_within_30_minutes_of_an_automatic_ending_takes_over(story, leave, back, takes_over):
    day = worked(story).ex("Pair goal survive a suspend").pytest("test_reconnect").save("src/ws.py").pytest()
    day.commit("Retry on wake").at("09:10").ex(leave)
    played = day.at(back).open("nvim").edit("docs/guide.md", 1).ex("Pair end").play()

    note = played.said("'s end: ")[-1]
    assert played.states("session", 2)[-1] == "noted"
    assert ("test_reconnect" in note, "Retry on wake" in note) == (takes_over, takes_over)
    assert played.rows("SELECT text FROM goal WHERE session_id = 2") == [
        ("survive a suspend" if takes_over else "reconnect after sleep",)
    ]


def test_a_look_in_between_does_not_break_the_takeover(story):
    day = worked(story).save("src/ws.py").commit("Retry on wake").ex("q").at("09:10").open("nvim").ex("q")
    played = day.at("09:20").edit("docs/guide.md", 1).ex("Pair end").play()

    assert played.rows("SELECT state FROM session ORDER BY id") == [("noted",), ("unnoted",), ("noted",)]
    assert "Retry on wake" in played.said("'s end: ")[-1]


def test_a_takeover_with_no_done_fact_keeps_the_earlier_change(story):
    day = worked(story).save("src/ws.py").ex("q").at("09:10").open("nvim").run("ls").ex("Pair end")

    assert "✓ Removed SETTING_5 in src/ws.py." in day.play().said("'s end: ")[-1]


def test_a_deadline_that_passed_while_the_daemon_was_down_is_handled_at_its_own_time(story):
    played = worked(story).at("2026-10-21T08:00:00").do("sleep").after(seconds=0).restart().wait(seconds=5).play()

    assert played.transitions("session")[-2]["at"] == "2026-10-20T09:46:00"
    assert played.states("session")[-1] == "noted"
    assert played.rows("SELECT active_seconds FROM session") == [(300,)]


def test_a_chat_that_joins_midway_gets_all_so_far_and_a_restart_repeats_nothing(story):
    day = worked(story).ex("Pair end").close("nvim").at("12:00").open("nvim").ex("Pair ask what is left?")
    played = day.open("chat").restart().restart().say("/goal").play()

    shown = played.received("message", "chat")
    openings = ["Last time:", "Goal, from the branch", "what is left?", "No model is set up", "/goal", "Goal, from"]
    assert [message["text"][: len(opening)] for message, opening in zip(shown, openings, strict=True)] == openings


@pytest.mark.parametrize(
    ("back", "new_chat", "greeted"), [("09:39:59", False, False), ("09:40:00", False, True), ("09:11:00", True, True)]
)
def test_last_time_is_skipped_only_in_a_chat_that_still_shows_the_debrief(story, back, new_chat, greeted):
    day = worked(story).open("chat").at("09:10").say("/end").restart().at(back)
    played = (day.open("chat") if new_chat else day.move("src/ws.py", 9)).play()

    texts = [message["text"] for message in played.player.clients[-1].received if message["type"] == "message"]
    assert texts[-1].startswith("Goal, from the branch")
    assert texts[-2].startswith("Last time:") == greeted


def hours(played):
    return [
        (hour[5:16], seconds) for hour, seconds in played.rows("SELECT hour, seconds FROM activehour ORDER BY hour")
    ]


@pytest.mark.parametrize(
    ("name", "stored_in_utc"),
    [
        ("UTC", ["10-20 23:00", "10-21 00:00"]),
        ("UTC+3", ["10-21 02:00", "10-21 03:00"]),
        ("<+0545>-5:45", ["10-20 17:15", "10-20 18:15"]),
    ],
)
def test_active_time_is_booked_to_each_local_hour_and_day(story, zone, name, stored_in_utc):
    zone(name)
    day = story(start="2026-10-20T23:50:00").open("nvim").at("23:58").edit("src/ws.py", 1)
    played = day.at("2026-10-21T00:30:00").move("src/ws.py", 2).after(minutes=2).say("/end").play()

    assert hours(played) == list(zip(stored_in_utc, [120, 180 + 120], strict=True))
    assert played.said("end: 7 min in hookd.")


def test_the_night_the_clocks_go_back_adds_no_time(story, zone):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")
    played = story(start="2026-10-25T02:58:00").edit("src/ws.py", 1).at("05:00").wait().play()

    assert (played.when("session", "idle"), played.when("session", "ending")) == ("02:03:00", "02:43:00")
    assert hours(played) == [("10-25 00:00", 120), ("10-25 01:00", 180)]


def test_a_handler_that_raises_is_rolled_back_and_logged_and_the_deadline_is_tried_again(story, monkeypatch, caplog):
    faults, survey_of = [ZeroDivisionError()], debrief.survey_of

    def fails_once(*arguments):
        if faults:
            raise faults.pop()
        return survey_of(*arguments)

    monkeypatch.setattr(debrief, "survey_of", fails_once)
    played = story().edit("src/ws.py", 1).wait(hours=1).play()

    assert played.states("session") == ["open", "active", "idle", "ending", "noted"]
    assert played.when("session", "ending") == "09:45:30"
    assert [record.exc_info[0] for record in caplog.records if record.levelno >= logging.ERROR] == [ZeroDivisionError]
    caplog.clear()


def test_a_note_holds_no_escape_sequence_from_a_files_name(story):
    file = "a\x1b]0;title\x07.py"
    played = story().open("nvim").edit(file, 1).save(file).commit("Add it").say("/end").play()

    assert played.rows("SELECT text FROM note")[0][0].endswith("in a.py:1.")


def test_running_the_tests_after_a_break_starts_a_session_that_knows_the_result(story):
    day = story().open("nvim").open("chat").edit("src/ws.py", 1).after(hours=2).run("ls").pytest("test_wake")
    played = day.say("/runs").play()
    assert played.when("session", "open", id=2) == "11:00:03"
    assert played.said("○ red: test_wake")


def test_the_step_to_commit_starts_in_a_file_that_is_to_be_committed(story):
    day = story().do("write", file="src/billing.py", text="RATE = 2\n").open("nvim").open("chat")
    played = day.pytest("test_wake").pytest().say("/end").play()
    assert played.said("commit the changes, in src/billing.py:1.")
