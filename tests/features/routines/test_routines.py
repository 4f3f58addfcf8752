"""Learning a routine, correcting it, and what may run."""

import pytest

from pair.features.routines.reports import routine_items
from pair.limits import COMMAND_CHARS
from pair.models import database
from tests.support.story import pytest_output

FILES = {
    "lint.sh": 'echo "lint$*" >> "$LOG"\n',
    "web/pack.sh": 'echo "pack in ${PWD##*/}" >> "$LOG"\n',
    "ship.sh": 'echo "ship$*" >> "$LOG"\n',
    "red.sh": f"cat <<'END'\n{pytest_output(['test_wakes'], place='lint.sh:1')}END\nexit 1\n",
}
HABIT = ("sh lint.sh", "sh ship.sh")


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """What the project's scripts have really done."""
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("LOG", str(log))
    return lambda: log.read_text().splitlines()


def days(day, *sessions):
    """A session a day. The last is left open."""
    for number, commands in enumerate(sessions):
        if number:
            day.close("chat").after(days=1)
        day.open("chat")
        for command in commands:
            day.run(*([command] if isinstance(command, str) else command))
    return day.wait(seconds=20)


@pytest.fixture
def habit(story, ran):
    return lambda *commands: days(story(files=FILES), *[commands or HABIT] * 3)


def test_learning_a_routine_with_a_correction(habit, ran, snapshot):
    day = habit().say("/routine run lint-ship").say("/routine edit lint-ship 2 sh ship.sh -n").restart()
    day.say("/routine rename lint-ship release").say("/routine accept release").say("/routine run release")
    day.wait(minutes=4).say("/routine edit release sh lint.sh; sh ship.sh -f").say("/routine run release")
    played = day.say("/routine decline release").say("/routine").say("/routine forget release").say("/routine").play()
    assert played.states("routine") == ["proposed", "accepted", "proposed", "declined", "forgotten"]
    assert ran() == ["lint", "ship-n"]
    assert played.rows("select name, steps, cites from routine") == [("", "[]", "[]")]
    assert played.chat[played.chat.index("You ran") :] == snapshot


@pytest.mark.parametrize("shell", ["fish", ""])
def test_a_step_runs_in_the_shell_that_it_was_typed_in_or_else_the_login_shell(story, ran, monkeypatch, shell):
    monkeypatch.setenv("SHELL", "/bin/sh" if shell else "/usr/bin/fish")
    day = story(files=FILES)
    for _ in range(3):
        day.after(days=1).open("chat")
        for command in ('sh lint.sh "`sh ship.sh`"', "sh ship.sh (echo 2)"):
            day.run(command, route="terminal", shell=shell)
        day.wait(seconds=20).close("chat")
    day.open("chat").say("/routine edit lint-ship +3 sh ship.sh (echo 3)").say("/routine accept").say("/routine run")
    day.play()
    assert ran() == ["lint`sh ship.sh`", "ship2", "ship3"]


def test_the_offer_cites_its_sessions_and_runs_nothing(habit, ran):
    day = habit().say("+").say("yes").say("routine run lint-ship").say("/approve").restart().wait(hours=2)
    played = day.play()
    assert played.rows("select trigger, score, action from moment") == [("routine", 6, "routine accept lint-ship")]
    with database.reading(played.player.data / "sessions.sqlite") as db:
        (item,) = routine_items(db, 1)
    assert item.text == "lint-ship (proposed): `sh lint.sh`, then `sh ship.sh`"
    assert item.evidence == "Learned from sessions 1 (10-20 09:00), 2 (10-21 09:00), 3 (10-22 09:00)."
    assert (ran(), played.transitions("task")) == ([], [])


def test_an_accepted_routine_waits_to_be_asked(habit, ran):
    day = habit().say("/routine accept lint-ship").run("sh lint.sh").restart().close("chat").after(days=1)
    played = days(day, HABIT).play()
    assert (ran(), played.transitions("task"), played.states("routine")) == ([], [], ["proposed", "accepted"])


@pytest.mark.parametrize(
    ("sessions", "learned"),
    [
        ([("a", "b"), ("a", "b") * 3], []),
        ([("a", "ls")] * 3, []),
        ([("a", "b"), ("a", "b"), ("a", ("c", 1), "b")], []),
        ([("a", "b"), ("a", "b"), ("b", "a")], []),
        ([("x", "a", "b", "c"), ("a", "git status", "a", "b", "c", "y"), ("a", ("bb", 127), "b", "c")], ["a-b-c"]),
        ([("make lint", "make test") * 3] * 3, ["lint-test"]),
    ],
)
def test_what_makes_a_routine(story, sessions, learned):
    assert [name for (name,) in days(story(), *sessions).play().rows("select name from routine")] == learned


def test_one_found_as_the_session_ends_is_offered_in_the_next(story):
    played = days(story(), ("a", "b", "c"), ("a", "b", "c"), ("a", "b"), ()).play()
    assert [message["at"][:10] for message in played.messages("You ran `a`, then `b` in 3")] == ["2026-10-23"]


@pytest.mark.parametrize(("answer", "proposals"), [("decline", 1), ("forget", 2)])
def test_only_a_forgotten_one_can_be_learned_again(habit, answer, proposals):
    day = habit().say(f"/routine {answer} lint-ship").close("chat").after(days=1)
    played = days(day, HABIT, HABIT, HABIT).play()
    assert [message["at"][8:10] for message in played.messages("You ran")] == ["22", "25"][:proposals]


@pytest.mark.parametrize("flawed", ["API_TOKEN=hunter2hunter2 sh ship.sh", "sh ship.sh " + "x " * COMMAND_CHARS])
def test_a_masked_or_clipped_command_never_runs(habit, ran, flawed):
    day = habit("sh lint.sh", flawed).say("/routine accept lint-ship").say("/routine run lint-ship")
    played = day.say(f"/routine edit lint-ship 1 {flawed}").wait(seconds=5).play()
    assert (ran(), played.states("routine")) == ([], ["proposed"])
    assert played.said("Step 2 ")
    assert played.said("Step 1 ")
    assert "hunter2" not in str(played.rows("select * from routine")) + played.chat


def test_a_run_stops_at_the_first_failure_and_is_read_but_is_no_work(habit, ran):
    day = habit().say("/routine edit lint-ship +2 sh red.sh | tail -20").say("/routine accept lint-ship")
    played = day.close("chat").after(days=1).open("chat").say("/routine run lint-ship").wait(seconds=20)
    played = played.say("/working").play()
    assert ran() == ["lint"]
    [working] = played.said("did not run")
    assert working.count("sh red.sh") == 1 and "✓ `" in working
    assert played.said("failed: It stopped at step 2 of 3, `sh red.sh | tail -20`: test_wakes fails.")
    assert played.rows("select name, result from 'check'") == [("test_wakes", "red")]
    assert played.rows("select worked_at from session where id = 4") == [(None,)]


def test_a_run_that_the_daemon_died_in_waits_for_approval(habit, ran):
    day = habit().say("/routine accept lint-ship").say("/routine run lint-ship").after(seconds=0).restart()
    played = day.wait(minutes=4).say("/approve 1").wait(seconds=5).play()
    assert played.states("task") == ["queued", "running", "blocked", "queued", "running", "completed"]
    assert ran()[-2:] == ["lint", "ship"]
    assert ran().count("ship") == 1


def test_a_correction_takes_back_a_waiting_run(habit, ran):
    day = habit().say("/routine accept lint-ship").say("/routine run lint-ship").after(seconds=0).restart()
    played = day.say("/routine edit lint-ship 1").say("/routine accept lint-ship").say("/approve 1").play()
    assert played.states("task")[-1] == "cancelled"
    assert "ship" not in ran()


def test_edits_keep_quotes_whole_and_refuse_nonsense(habit, ran):
    day = habit().say("/routine edit lint-ship sh lint.sh 'a;b'; (cd web; sh pack.sh)").say("/routine edit lint-ship")
    for line in ("edit lint-ship 9", "edit lint-ship ;", "rename lint-ship a b", "run nothing", "dance"):
        day.say(f"/routine {line}")
    played = day.say("/routine ACCEPT Lint-Ship").say("/routine run lint-ship").wait(seconds=5).play()
    assert ran() == ["linta;b", "pack in web"]
    assert played.received("compose", "chat")[0]["text"].endswith("lint-ship sh lint.sh 'a;b'; (cd web; sh pack.sh)")
    assert len(played.rows("select 1 from message where kind = 'error'")) == 5


def test_taking_its_card_accepts_it_and_runs_nothing(habit, ran):
    played = habit().say("/now").say("/working").say("/move take 1").wait(minutes=30).say("/move undo 1").play()
    assert "2 `sh ship.sh`" in played.said("Runs /routine accept lint-ship")[0]
    assert played.said("Needs you\n? lint-ship (proposed)")
    assert played.states("routine") == ["proposed", "accepted", "declined"] and ran() == []


def test_its_card_does_not_accept_commands_that_it_did_not_show(habit):
    played = habit().say("/routine edit lint-ship 2 sh ship.sh -n").say("/move take 1").play()
    assert played.states("routine") == ["proposed"] and played.said("Move 1 no longer applies")


def test_the_only_routine_that_could_be_meant_needs_no_name(habit, ran):
    played = habit().say("/routine run").say("/routine accept").say("/routine forget").say("/routine run").play()
    assert played.states("routine") == ["proposed", "accepted"]
    assert len(played.said("Name one of the routines")) == 2
    assert ran() == ["lint", "ship"]
