"""Faults that the simulator has found, each as the shortest script that shows it."""

import asyncio

import pytest

from pair.engine.effects import Start
from pair.features.debrief.jobs import NoteWorded
from pair.features.hindsight.seen_before import Compared
from pair.features.marks import jobs as marks
from pair.features.pickup.trail import TrailRead
from pair.features.races import events as races
from pair.features.suggestions.jobs import PiecesUndone
from pair.jobs.call import Call
from pair.replay.clients import ScriptedEditor
from tests.simulation.scripted import hearing, lived
from tests.simulation.user import debugging, delegating
from tests.simulation.user.clients import Editor
from tests.simulation.user.days import restart
from tests.simulation.world import stand_ins
from tests.simulation.world.model import Model

RACE = '/race start "speed up" --check "make check" --racer A --racer B --yes'


@pytest.fixture
def heard(monkeypatch):
    def listen(kind):
        found = []
        hearing(monkeypatch, kind, lambda turn, event: found.append(event))
        return found

    return listen


def holds(script, **options):
    failure = lived(script, **options)
    assert failure is None, failure.report


def test_a_baseline_that_comes_twice_asks_once(heard):
    baselines = heard(races.Baselined)

    async def script(user):
        await user.say(RACE.removesuffix(" --yes"))
        assert await user.until(lambda: baselines)
        user.life.daemon.service.engine.handle(baselines[0])
        assert len(user.sees("message", "id", "kind = 'card'")) == 1

    holds(script)


def test_an_earlier_rounds_attempts_do_not_end_a_later_round(heard, monkeypatch):
    rounds = heard(races.Raced)
    monkeypatch.setattr(stand_ins, "_check", lambda life, job, chance: stand_ins.Checked(code=1))

    async def never_overtaken(life, job, world):
        return races.Briefed(job.site, "refs/heads/main", job.commit, "The brief.", 0, None)

    monkeypatch.setitem(stand_ins.STAND_INS, "Brief", never_overtaken)

    async def script(user):
        await user.say(RACE)
        assert await user.until(lambda: rounds and user.sees("race", "state") == ["racing"])
        user.life.daemon.service.engine.handle(rounds[0])
        assert user.sees("race", "state") == ["racing"]

    holds(script)


def test_a_forgotten_project_is_not_debriefed(monkeypatch):
    monkeypatch.setattr(Model, "_think", lambda *_: asyncio.sleep(60))

    async def script(user):
        await user.edit("src/ws.py", 1, "a = 1")
        await user.say("/end")
        assert await user.until(lambda: user.sees("session", "id", "facts != 'null'"))
        user.life.diary.has_forgotten = True
        await user.say("/forget project --yes")
        assert not [
            task for task in asyncio.all_tasks() if task.get_name().startswith("debrief") and not task.cancelling()
        ]

    holds(script, has_model=True)


def test_what_was_read_for_a_forgotten_project_lands_in_no_other(heard):
    trails = heard(TrailRead)

    async def script(user):
        await user.edit("src/ws.py", 1, "zebra = 1")
        assert await user.until(lambda: trails)
        user.life.diary.has_forgotten = True
        await user.say("/forget project --yes")
        user.project = user.life.projects[1]
        await user.edit("src/ws.py", 1, "walrus = 1")
        assert await user.until(lambda: trails[1:])
        for late in (
            trails[0],
            PiecesUndone(trails[0].project, 1, {}, {}, []),
            NoteWorded(trails[0].project, 1, None, "Down."),
        ):
            user.life.daemon.service.engine.handle(late)
        await user.edit("src/ws.py", 2, "walrus = 2")
        await user.say("/now")
        assert "zebra" not in user.sees("trail", "edits")[0]

    holds(script)


def test_a_promise_that_falls_due_after_its_session_does_not_wait_for_ever_for_a_client_that_left():
    async def script(user):
        for what in ("call", "write"):
            await user.say(f"/promise {what} in 2 hours")
        await asyncio.sleep(2 * 3600 + 60)
        assert user.sees("moment", "state") == ["held", "said"]
        await user.close(await user.client("chat"))

    holds(script)


def test_an_undo_whose_neovim_has_closed_meanwhile_says_what_stays(monkeypatch):
    monkeypatch.setattr(Editor, "_apply", ScriptedEditor._apply)

    async def script(user):
        await user.edit("src/ws.py", 1, "a = 1")
        await user.say("/gen here a retry")
        await user.until_seen("suggestion", "state = 'offered'")
        await user.say("/accept")
        await user.until_seen("suggestion", "state = 'accepted'")
        user.life.diary.of(user.project).taken.add("src/ws.py")
        await user.say("/undo")
        await user.close(await user.client("nvim"))
        assert await user.until_seen("message", "text = 'Neovim has closed, so src/ws.py stays as it is.'")
        assert user.sees("suggestion", "state") == ["accepted"]

    holds(script, has_model=True)


@pytest.mark.parametrize("command", ["/rerun", "/investigate"])
def test_what_failed_under_a_watcher_is_run_once_without_it(command):
    async def script(user):
        user.project.failing = {"test_total"}
        await delegating.cycle(user)
        await user.say(command)
        assert user.sees("message", "id", "instr(text, '`pytest`')")

    holds(script)


def test_an_agents_test_command_is_not_taken_for_the_users():
    async def script(user):
        user.project.failing = {"test_total"}
        await delegating.agent_runs(user, "claude", "hook")
        await user.say("/test all")
        assert user.sees("message", "id", "instr(text, 'Pair knows no test command')")
        await user.say("/investigate")
        assert user.sees("task", "state") == ["blocked"]

    holds(script)


def test_marks_on_tests_and_on_unread_lines_do_not_cancel_each_others_jobs():
    async def script(user):
        await delegating.agent_edits(user, "claude", "src/billing.py", line=1)
        await user.move("tests/test_ws.py", 1)
        await user.run("pytest -q")
        drawing = [task for task in asyncio.all_tasks() if task.get_name() == "marks:1" and not task.cancelling()]
        await user.run("./format.sh")
        assert drawing
        assert not any(task.cancelling() for task in drawing)

    holds(script)


def test_a_comparison_for_a_forgotten_session_is_dropped():
    async def script(user):
        await debugging.run_with(user, {"test_total"})
        user.life.diary.has_forgotten = True
        await user.say("/forget session --yes")
        user.life.daemon.service.engine.handle(Compared(user.life.project(1).id, 1, 1, 1, True))

    holds(script)


def test_a_daemon_that_is_stopping_starts_no_job():
    async def script(user):
        runner = user.life.daemon.service.runner
        await user.edit("src/ws.py", 1, "a = 1")
        await runner.close()
        runner.start(Start("late", 1, Call(lambda: None), None, None))
        assert not runner.busy
        await restart(user, 0)

    holds(script)


def test_marks_that_are_on_their_way_go_with_a_forgotten_session():
    async def script(user):
        await user.move("tests/test_ws.py", 1)
        await user.run("pytest -q")
        drawing = [task for task in asyncio.all_tasks() if task.get_name() == "marks:1" and not task.cancelling()]
        user.life.diary.has_forgotten = True
        await user.say("/forget session --yes")
        assert drawing
        assert all(task.cancelling() for task in drawing)

    holds(script)


def test_marks_that_come_late_do_not_replace_those_of_a_later_run(heard):
    looks = heard(marks.TestsLookedAt)

    async def script(user):
        await user.move("tests/test_ws.py", 1)
        await debugging.run_with(user, set())
        await debugging.run_with(user, {"test_total"})
        user.life.daemon.service.engine.handle(looks[0])
        assert user.sees("markedfile", "up_to_run") == [2]

    holds(script)
