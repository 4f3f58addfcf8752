"""The one gate: the right time, the budget, merging, ranking, muting and /why."""

import pytest

ERROR = "undefined name 'attemps'"


def working(story, **config):
    return story(**config).open("nvim").open("chat")


def leave_an_error(day, insert=False):
    """A moment that is not urgent, offered at 09:01:02 with the last key."""
    day.at("09:01:00").edit("src/ws.py", 10).do("diagnostic", file="src/ws.py", line=10, text=ERROR)
    return day.edit("src/ws.py", 30, insert=insert)


def fail_unseen(day, number):
    return day.pytest(f"test_{number}", hidden=True, error=f"Fault{'x' * number}")


def shown(played):
    return [entry["at"][11:] for entry in played.transitions("remark") if entry["to"] == "shown"]


def test_an_urgent_remark_waits_for_a_pause_and_no_more(story):
    day = fail_unseen(working(story).at("09:01:00"), 1)
    for _ in range(10):
        day.edit("docs/guide.md", 3, insert=True)
    played = day.wait(seconds=30).play()
    assert shown(played) == ["09:01:12"]
    assert played.states("moment") == ["offered", "scoring", "wording", "held", "said"]
    assert played.said("test_1", "nvim") == played.said("test_1") != []


def test_keys_that_change_no_buffer_are_typing_too(story):
    day = fail_unseen(working(story).at("09:01:00"), 1)
    for _ in range(10):
        day.ex("ls")
    assert shown(day.wait(seconds=30).play()) == ["09:01:12"]


@pytest.mark.parametrize(("insert", "time"), [(False, "09:01:05"), (True, "09:01:17")])
def test_the_rest_wait_3_s_outside_insert_mode_and_15_s_in_it(story, insert, time):
    assert shown(leave_an_error(working(story), insert).wait(seconds=30).play()) == [time]


@pytest.mark.parametrize("boundary", [lambda day: day.save("src/ws.py"), lambda day: day.run("make")])
def test_a_save_or_a_commands_end_is_a_break(story, boundary):
    day = boundary(leave_an_error(working(story), insert=True).after(seconds=5))
    assert shown(day.wait(seconds=30).play()) == ["09:01:07"]


def test_a_held_remark_is_a_sign_that_follows_the_text_and_jump_reveals_it(story):
    day = leave_an_error(working(story), insert=True).edit("src/ws.py", 1, "a\nb\nc", insert=True)
    played = day.ex("Pair jump").play()
    signs = [[place["line"] for place in status["signs"]] for status in played.received("status")]
    assert [lines for lines in signs if lines][-1] == [12]
    assert signs[-1] == []
    assert shown(played) == ["09:01:04"]
    assert [jump["line"] for jump in played.received("jump")] == [12]
    assert played.said(ERROR, "nvim")[0].startswith("src/ws.py:12 ")


def test_a_jump_to_a_remark_names_the_line_where_it_is_now(story):
    day = leave_an_error(working(story)).wait(seconds=10).edit("src/ws.py", 1, "a\nb\nc")
    [jump] = day.ex("Pair jump").play().received("jump")
    assert (jump["line"], jump["text"].split()[0]) == (12, "src/ws.py:12")


def test_the_cause_is_checked_again_before_a_remark_is_said(story):
    day = leave_an_error(working(story), insert=True).do("diagnostic", file="src/ws.py", line=10, text=None)
    played = day.wait(minutes=1).say("/today").play()
    assert played.states("moment")[-1] == "dropped"
    assert shown(played) == []
    assert played.said("new_code_diagnostic, since the error is gone")


def test_six_an_hour_three_minutes_apart_and_the_hour_slides(story):
    day = working(story, autoTune=False).at("09:01:00")
    for number in range(22):
        fail_unseen(day, number).after(minutes=3)
    times = shown(day.play())
    assert times == [f"09:{minute:02}:04" for minute in range(1, 17, 3)] + ["10:01:04"]


def test_a_moment_that_the_budget_held_back_competes_again_and_the_best_goes_first(story):
    day = fail_unseen(working(story).at("09:00:30"), 1)
    leave_an_error(day).save("src/ws.py").pytest("test_b").pytest("test_b").pytest("test_b")
    played = day.wait(minutes=10).say("/today").play()
    assert played.rows("SELECT trigger FROM remark") == [
        ("failed_command",),
        ("repeated_error",),
        ("new_code_diagnostic",),
    ]
    assert shown(played) == ["09:00:34", "09:03:34", "09:06:34"]
    assert played.said("held     repeated_error, for the budget")


def test_moments_about_one_failure_are_one_remark(story):
    day = working(story, level="chatty").at("09:01:00").pytest("test_a").pytest("test_a")
    day.pytest("test_a", hidden=True).after(seconds=10).ex("ls")
    played = day.wait(minutes=5).play()
    assert played.rows("SELECT trigger FROM remark") == [("repeated_error",)]


def test_a_held_moment_takes_in_a_lesser_one_with_its_key(story):
    day = fail_unseen(working(story).at("09:00:30"), 1).after(seconds=10)
    day.pytest("test_a").pytest("test_a").pytest("test_a", hidden=True)
    played = day.wait(minutes=10).say("/today").play()
    assert played.rows("SELECT trigger FROM remark") == [("failed_command",), ("repeated_error",)]
    assert played.said("failed_command, since it was merged into the repeated_error")


def test_the_budget_and_a_held_remark_survive_a_restart(story):
    day = fail_unseen(working(story).at("09:00:30"), 1).after(seconds=10)
    day.pytest("test_a").pytest("test_a").pytest("test_a").restart()
    assert shown(day.wait(minutes=5).play()) == ["09:00:34", "09:03:34"]


def test_a_held_diagnostic_survives_a_restart(story):
    day = leave_an_error(working(story), insert=True).restart()
    played = day.do("diagnostic", file="src/ws.py", line=10, text=ERROR).wait(minutes=1).play()
    assert len(played.said(ERROR)) == 1


def test_what_was_held_over_a_nights_sleep_is_not_said_in_the_morning(story):
    played = leave_an_error(working(story), insert=True).after(hours=14).do("sleep").move("src/ws.py", 2).wait().play()
    assert shown(played) == []


def test_mute_stops_all_or_one_kind_and_unmute_undoes_it(story):
    day = working(story).say("/mute").restart()
    fail_unseen(day, 1).after(minutes=4).say("/unmute all").say("/mute failed_command")
    fail_unseen(day, 2).after(minutes=4).pytest("test_a").pytest("test_a").pytest("test_a")
    fail_unseen(day.after(minutes=4).say("/unmute failed_command"), 3).wait(seconds=10)
    played = day.say("/mute nonsense").say("/level loud").play()
    assert played.rows("SELECT trigger FROM remark") == [("repeated_error",), ("failed_command",)]
    assert "test_3" in played.said("looked elsewhere")[0]
    assert "muted" in [status["level"] for status in played.received("status")]
    assert played.said("There is no trigger nonsense.")
    assert played.said("The levels are quiet, normal, chatty.")


def test_a_rules_score_rises_until_it_clears_even_the_quiet_bar(story):
    day = working(story).say("/level quiet")
    for _ in range(4):
        day.after(seconds=20).pytest("test_a")
    played = day.wait(seconds=5).say("/why").play()
    assert played.rows("SELECT score, bar, state FROM moment") == [(7, 8, "dropped"), (8, 8, "said")]
    [why] = played.said("Evidence:")
    assert "pytest -q (1 failed, 3 passed)" in why
    assert "Score 8, by rule, firing 2 times over one failure; bar 8." in why
