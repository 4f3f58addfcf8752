"""The task machine, with a feature of the test's own whose work is a shell command."""

import asyncio
from dataclasses import dataclass, replace

import pytest

from pair.daemon.features import FEATURES
from pair.engine.contract.tasks import TaskKind
from pair.features.tasks import events as tasks
from pair.features.tasks.jobs import TaskJob
from pair.processes import identity
from pair.processes.run import run
from tests.support.service import InProcess


class Shell(TaskJob):
    command: str

    async def run(self, world):
        self.progress(world, "step 1")
        code = await run(["sh", "-c", self.command], None, 60, bytes)
        if code == 3:
            return tasks.TaskBlocked(self.project, self.task, "It needs a database.")
        return tasks.TaskFinished(self.project, self.task, code == 0, f"It left with {code}.")


@dataclass(frozen=True)
class Toy:
    command: str


def start(turn, task):
    Shell(task.project_id, task.id, task.read(Toy).command).start(turn)


TOY = TaskKind(name="toy", params=Toy, recovery="repeat", start=start)


@pytest.fixture
def play(monkeypatch, home, repo):
    monkeypatch.setitem(FEATURES.tasks, "toy", TOY)

    async def inside(scenario):
        async with InProcess(home, repo) as daemon:
            await daemon.drain()
            await scenario(daemon)

    return lambda scenario: asyncio.run(inside(scenario))


def ask(daemon, command, recovery="repeat", limit=60):
    FEATURES.tasks["toy"] = replace(TOY, recovery=recovery, limit_seconds=limit)
    daemon.service.engine.handle(tasks.TaskAsked(daemon.project, "toy", "/toy", Toy(command)))


def offered(daemon):
    return daemon.rows("select words, action from moment where trigger = 'task'")


def test_results_and_needs_go_to_the_gate_and_a_quick_failure_is_said_at_once(play):
    async def scenario(daemon):
        for command in ("true", "false", "exit 3"):
            ask(daemon, command)
            await daemon.drain()
        assert offered(daemon) == [
            ("Task 1, toy, completed: It left with 0.", "working"),
            ("Task 3, toy, is blocked: It needs a database.", "approve 3"),
        ]
        assert daemon.said("Task 2, toy, failed: It left with 1.")

    play(scenario)


def test_cancelling_ends_the_children_and_frees_a_slot(play, tmp_path):
    async def scenario(daemon):
        child = tmp_path / "child"
        for command in (f"sleep 50 & echo $! > {child}; wait", "sleep 50", "sleep 50", "true"):
            ask(daemon, command)
        await daemon.until(lambda: child.exists() and child.read_text())
        pid = int(child.read_text())
        began = identity.began(pid)
        assert daemon.states("task", 4) == ["queued"]
        await daemon.say("/cancel 1")
        await daemon.until(lambda: daemon.states("task", 4)[-1] == "completed" and not identity.is_running(pid, began))
        assert daemon.states("task", 1) == ["queued", "running", "cancelled"]

    play(scenario)


def test_time_and_restarts_are_bounded(play):
    async def scenario(daemon):
        ask(daemon, "sleep 50", limit=0.3)
        await daemon.drain()
        ask(daemon, "sleep 50")
        for _ in range(3):
            await daemon.restart()
        late, interrupted = daemon.rows("select state, result from task")
        assert late[0] == "failed" and "within its limit" in late[1]
        assert interrupted == ("failed", "It was interrupted 3 times.")

    play(scenario)


def test_one_that_changes_the_world_waits_for_a_look(play, tmp_path):
    async def scenario(daemon):
        mark = tmp_path / "mark"
        ask(daemon, f"test -e {mark} || {{ touch {mark}; sleep 50; }}", "inspect")
        await daemon.until(mark.exists)
        await daemon.restart()
        assert "The daemon stopped while it ran (step 1)" in offered(daemon)[0][0]
        await daemon.say("/approve")
        await daemon.drain()
        assert daemon.states("task") == ["queued", "running", "blocked", "queued", "running", "completed"]

    play(scenario)
