"""The `remark` machine: every way to a verdict, and what verdicts tune."""

import pytest


def remarked(story, **header):
    """One remark, shown at 09:01:04, that points at src/ws.py:42."""
    day = story(**header).open("nvim").open("chat").at("09:01:00")
    return day.pytest("test_a", hidden=True).after(seconds=10)


def another(day, name):
    return day.after(minutes=7).pytest(name, hidden=True, error=f"{name}Error").after(seconds=10)


def verdicts(played):
    return [state for (state,) in played.rows("SELECT state FROM remark ORDER BY id")]


def test_every_way_to_say_it_and_the_newest_verdict_stands(story):
    day = remarked(story).say("+").say("-").say("/useful").say("/noise").restart()
    played = day.ex("Pair useful").ex("Pair noise").say("+").ex("Pair dismiss").play()
    assert played.states("remark") == ["shown", "waiting", *["useful", "noise"] * 4]
    assert "in src/ws.py:42.\n·· + useful - noise\n✓ useful\n✗ noise" in played.chat


def test_ten_minutes_with_nothing_is_ignored_even_over_a_restart_and_can_still_be_rated(story):
    played = remarked(story).restart().at("09:11:05").edit("src/ws.py", 42).ex("Pair useful").play()
    assert played.states("remark") == ["shown", "waiting", "ignored", "useful"]
    assert played.when("remark", "ignored") == "09:11:04"
    assert played.said("Rated useful", "nvim")


def test_rating_a_remark_that_has_left_neovims_screen_says_so(story):
    played = remarked(story).edit("docs/guide.md", 1).ex("Pair noise").play()
    assert played.said("Rated noise", "nvim")


@pytest.mark.parametrize(("line", "state"), [(39, "seen"), (40, "useful"), (44, "useful"), (45, "seen")])
def test_an_edit_within_two_lines_is_counted_useful(story, line, state):
    played = remarked(story).at("09:11:03").edit("src/ws.py", line).say("/today").play()
    assert verdicts(played) == [state]
    assert ("✓ useful" in played.chat) == ("counted useful" in played.chat) == (state == "useful")


def test_the_place_follows_the_text_and_an_edit_there_replaces_seen(story):
    day = remarked(story).edit("src/ws.py", 1, "\n".join("abcdefghijk")).edit("src/ws.py", 42).restart()
    played = day.at("09:05:00").edit("src/ws.py", 52).say("-").edit("src/ws.py", 52).play()
    assert played.states("remark") == ["shown", "waiting", "seen", "useful", "noise"]
    assert played.when("remark", "useful") == "09:05:00"


def test_remarks_of_a_day_are_rows_that_neovim_can_visit_and_rate(story):
    [card] = [message for message in remarked(story).ex("Pair today").play().received("message") if "rows" in message]
    [row] = card["rows"]
    assert (card["show"], row["remark"], row["place"]["line"]) == ("panel", 1, 42)


def test_seen_is_not_ignored_later_nor_counted_after_ten_minutes(story):
    played = remarked(story).ex("Pair jump").at("09:11:05").edit("src/ws.py", 42).play()
    assert played.states("remark") == ["shown", "waiting", "seen"]
    assert [jump["line"] for jump in played.received("jump")] == [42]
    keys = [status["keys"] for status in played.received("status")]
    assert ["useful", "noise", "jump"] in keys
    assert keys[0] == keys[-1] == []


@pytest.mark.parametrize(("lines", "counts"), [(20, True), (21, False)])
def test_an_edit_of_more_than_20_lines_does_not_count(story, lines, counts):
    played = remarked(story).edit("src/ws.py", 42, "x\n" * lines).play()
    assert (verdicts(played) == ["useful"]) == counts


@pytest.mark.parametrize(("seconds", "run_since", "counts"), [(60, False, False), (60, True, True), (125, False, True)])
def test_an_edit_where_the_user_was_still_editing_does_not_count(story, seconds, run_since, counts):
    day = remarked(story).after(seconds=174 - seconds).edit("src/ws.py", 10).move("src/ws.py", 30)
    day.do("diagnostic", file="src/ws.py", line=10, text="undefined name")
    if run_since:
        day.run("make")
    played = day.at("09:04:10").edit("src/ws.py", 10).play()
    assert played.when("remark", "shown", 2) == "09:04:04"
    assert (verdicts(played)[1] == "useful") == counts


def test_numbers_are_those_of_the_list_that_this_client_last_saw(story):
    day = another(remarked(story), "test_b").say("/remarks")
    another(day, "test_c").restart().say("+2").ex("Pair remarks").ex("Pair noise 2").say("/noise 3").say("-0")
    played = day.at("2026-10-21T09:00:00").say("/remarks").play()
    assert verdicts(played) == ["useful", "noise", "ignored"]
    assert len(played.said("The list of remarks goes from 1 to 2.")) == 2
    first, last = played.said("·· 1 ")
    assert first.startswith("·· 1 09:08 failed_command `pytest -q` failed")
    assert first.endswith("test_a, in src/ws.py:42. (waiting)")
    assert last.startswith("·· 1 10-20 09:15 failed_command ")


def test_with_no_remark_there_is_nothing_to_rate(story):
    played = story().say("+").say("/noise 1").say("/why").say("/remarks").play()
    assert len(played.said("I have made no remark in this project yet.")) == 4


def dismissing(story, count, **config):
    day = remarked(story, **config).say("-")
    for number in range(count - 1):
        another(day, f"test_{'n' * (number + 1)}").say("-")
    return day


def test_noise_raises_the_bar_and_reset_forgets_it(story):
    day = another(dismissing(story, 5), "test_unsaid").say("/tuning").say("/tuning reset")
    played = another(day, "test_said").wait().play()
    assert played.rows("SELECT bar, state FROM moment WHERE trigger = 'failed_command'")[4:] == [
        (6, "said"),
        (8, "dropped"),
        (6, "said"),
    ]
    assert played.said("failed_command: bar 8 (+2)\n  kept 0% (useful 0 · noise 5 · ignored 0) in this project")


def test_without_auto_tune_verdicts_are_recorded_and_move_nothing(story):
    played = dismissing(story, 10, autoTune=False, level="chatty").say("/stats").say("/remarks").play()
    assert verdicts(played) == ["noise"] * 10
    assert played.said("Budget at level chatty: at most 15 remarks per hour, 90 s apart\n")
    assert len(played.said("·· 1 ")[0].splitlines()) == 9


def test_a_morning_of_remarks(story, snapshot):
    day = remarked(story).edit("src/ws.py", 42).save("src/ws.py").after(minutes=3).pytest("test_a")
    day.after(seconds=5).say("/why").say("-").after(minutes=1).edit("src/billing.py", 3)
    day.edit("src/ws.py", 42).after(seconds=0).save("src/billing.py").after(seconds=0).save("src/ws.py")
    another(day.pytest(), "test_b").after(minutes=11)
    played = day.say("/remarks").say("/tuning").say("/today").say("/stats").say("/end").play()
    assert played.said("1 of my 3 remarks was noise, about repeated_error: I'll keep quieter there; 1 got no answer.")
    assert played.timeline == snapshot


def test_a_remark_on_a_failure_leaves_the_buffer_when_the_test_passes(story):
    day = story().open("nvim").open("chat").move("src/ws.py", 1).pytest("test_wake", hidden=True).wait(seconds=20)
    played = day.pytest().play()
    assert played.said("failed while you looked elsewhere", "nvim")
    assert [verdict["state"] for verdict in played.received("verdict")] == ["seen"]
