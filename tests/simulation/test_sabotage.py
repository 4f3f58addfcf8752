"""Each invariant can fail: a short script passes as it is, and breaks that invariant once Pair is sabotaged."""

import asyncio
import logging

import pytest

from pair import events
from pair.daemon.gateway import Gateway
from pair.engine.effects import Arm, Job
from pair.engine.lifecycle import Lifecycle
from pair.features.agents import handlers as agents
from pair.features.agents.events import AgentHeard, AgentStopped
from pair.features.hindsight import forget as hindsight
from pair.features.marks import results as marks
from pair.features.partner import approvals as approval
from pair.features.plans.steps import set_steps
from pair.features.recall import forget as recall_forget
from pair.features.recall import handlers as recall
from pair.features.remarks.tuning import Budget
from pair.features.runs import handlers as runs
from pair.features.runs import reports as run_facts
from pair.features.sessions import handlers as session
from pair.features.sessions.events import Rested
from pair.jobs.timers import Timers
from pair.llm.calls import Reply, ToolCall
from pair.models.note_body import Note
from pair.models.session import Session
from pair.models.setting import Settings
from pair.presence import Presence
from pair.privacy import cleaning
from pair.readers import numbers
from pair.search import commit_reading, deleting
from tests.simulation.scripted import hearing, lived
from tests.simulation.user import debugging, delegating
from tests.simulation.user.days import wait
from tests.simulation.world import model
from tests.simulation.world.project import SECRET, TEST_FILE


async def work(user):
    await user.say(f"/goal set {SECRET}")
    await user.edit("src/ws.py", 1, "a = 1")
    user.project.failing = {"test_total"}
    await user.run("pytest -q")
    user.life.tell("audited", user.project, user.editors())


async def look(user):
    await user.say("/plan a; b")
    await user.say("/runs")
    await wait(user, 600)


async def promise_twice(user):
    for what in ("call", "write"):
        await user.say(f"/promise {what} in 5 minutes")


async def type_on(user):
    await user.say("/promise call in 5 minutes")
    await asyncio.sleep(299)
    await user.send("typing", "activity", is_work=True, kind="typing")


async def mute(user):
    await user.say("/mute")
    await user.say("/promise call in 5 minutes")


async def rate(user):
    await user.say("/promise call in 5 minutes")
    await asyncio.sleep(310)
    await user.say("-")
    await user.edit("src/ws.py", 1, "a = 1")


async def search(user):
    await user.say("/decide retry the zebra")
    user.project = user.life.projects[1]
    await user.say("/recall retry")


async def scout(user):
    await user.say("/scout what does it print?")


async def delegate(user):
    user.project.failing = {"test_total"}
    await delegating.agent_runs(user, "claude", "terminal")
    for _ in range(3):
        await debugging.run_with(user, {"test_backoff"})
    await delegating.agent_says(user, "claude", "prompt")
    await asyncio.sleep(100)
    await delegating.agent_says(user, "claude", "stop")
    await wait(user, 1)


async def mend(user):
    await user.move(TEST_FILE, 1)
    await delegating.agent_edits(user, "claude", "src/ws.py", line=1)
    await user.say("/new")
    await asyncio.sleep(5)
    await debugging.run_with(user, {"test_total"})
    await debugging.change(user, 1, user.new_line())
    await debugging.run_with(user, set())
    await forget_the_first_session(user)


async def commit(user):
    await user.edit("src/ws.py", 1, "a = 1")
    for subject in ("Retry twice", f"Set {SECRET}"):
        await asyncio.sleep(5)
        user.project.git.commit(subject)
        await user.change_on_disk("commit", subject)
        user.life.diary.of(user.project).commits.append(subject)
        await asyncio.sleep(5)
        await user.say("/new")
    await forget_the_first_session(user)


async def forget_the_first_session(user):
    await asyncio.sleep(5)
    user.life.diary.has_forgotten = True
    await user.say("/forget session 1 --yes")


async def measure(user):
    await debugging.SLIPS["number_moved"](user, is_real=False)


def agents_are_talked_over(monkeypatch):
    monkeypatch.setattr(agents.QuietWhileAgentsWork, "holds_back", lambda *_: None)


def an_agent_is_activity(monkeypatch):
    hearing(monkeypatch, AgentHeard, lambda turn, event: turn.emit(events.Activity(event.project)))


def a_stop_is_overheard(monkeypatch):
    working = agents._working
    monkeypatch.setattr(
        agents, "_working", lambda turn, event: None if isinstance(event, AgentStopped) else working(turn, event)
    )


def each_sighting_counts(monkeypatch):
    monkeypatch.setattr(runs, "_is_new_sighting", lambda *_: True)


def every_mark_is_green(monkeypatch):
    mark = marks.Mark
    monkeypatch.setattr(marks, "Mark", lambda line, result, neotest: mark(line, "passed", neotest))


def an_agents_lines_are_kept(monkeypatch):
    monkeypatch.setattr(hindsight, "turns_of", lambda db, sessions: [])


def forgotten_commits_stay(monkeypatch):
    for module in (deleting, recall_forget):
        monkeypatch.setattr(module, "forget_commits", lambda *_: None)


def history_is_not_masked(monkeypatch):
    monkeypatch.setattr(commit_reading, "cleaned", lambda text: text)


def noise_is_a_move(monkeypatch):
    monkeypatch.setattr(numbers, "_NEWS", 0.01)


def a_second_session(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: session._open(turn, event.project))


def commands_count_as_work(monkeypatch):
    hearing(monkeypatch, events.Commanded, lambda turn, event: turn.emit(events.Work(event.project)))


def red_counts_as_done(monkeypatch):
    monkeypatch.setitem(run_facts._KINDS, ("test", "red"), "test_fixed")


def no_budget(monkeypatch):
    monkeypatch.setattr(Budget, "free_at", lambda budget, shown, now: now)


def one_archive_for_all(monkeypatch):
    monkeypatch.setattr(recall, "family_of", lambda db, project: 1)


def silence_means_yes(monkeypatch):
    hearing(monkeypatch, approval.ApprovalWanted, lambda turn, event: approval.let_run(_asking(turn), turn))


def _asking(turn):
    return approval.open_approvals(turn.db)[0]


def no_timers(monkeypatch):
    monkeypatch.setattr(Timers, "arm", lambda timers, key: None)


def no_deadlines(monkeypatch):
    monkeypatch.setattr(Lifecycle, "schedule", lambda table, turn, row: None)


def no_masking(monkeypatch):
    monkeypatch.setattr(cleaning, "mask", lambda text: text)


def a_handler_raises(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: 1 / 0)


def a_fault_is_logged(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: logging.getLogger("pair.any").error("It broke"))


def a_new_job(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: turn.start("new", event.project, Job()))


def a_row_changes_behind_the_cache(monkeypatch):
    statement = "UPDATE session SET cursor_line = 99"
    hearing(monkeypatch, events.RunStored, lambda turn, event: turn.db.connection().exec_driver_sql(statement))


def a_deadline_is_not_stored(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: turn.effects.append(Arm("goal", 1, turn.now)))


def no_pause(monkeypatch):
    monkeypatch.setattr(Presence, "ready_at", lambda presence, urgent, now, patient=False: now)


def no_muting(monkeypatch):
    monkeypatch.setattr(Settings, "mutes", lambda settings, trigger: False)


def an_edit_overrules(monkeypatch):
    hearing(monkeypatch, events.Edited, lambda turn, event: turn.emit(events.Rated(event.project, 1, "useful")))


def steps_are_dropped(monkeypatch):
    hearing(monkeypatch, Rested, lambda turn, event: set_steps(turn, event.project, event.session, ()))


def work_is_overlooked(monkeypatch):
    hearing(monkeypatch, Rested, lambda turn, event: setattr(turn.db.get(Session, 1), "worked_at", None))


def time_is_inflated(monkeypatch):
    hearing(monkeypatch, Rested, lambda turn, event: setattr(turn.db.get(Session, 1), "active_seconds", 9000))


def a_note_is_padded(monkeypatch):
    spelled = Note.__str__
    monkeypatch.setattr(Note, "__str__", lambda note: f"Session note:\n{spelled(note)}")


def messages_come_twice(monkeypatch):
    send = Gateway.send
    monkeypatch.setattr(Gateway, "send", lambda *given: [send(*given), send(*given)])


SABOTAGE = [
    ("one live session a project", work, a_second_session),
    ("no note without work", look, commands_count_as_work),
    ("no ✓ without a fact", work, red_counts_as_done),
    ("the budget holds", promise_twice, no_budget),
    ("recall stays in its project", search, one_archive_for_all),
    ("nothing runs without authority", scout, silence_means_yes),
    ("nothing waits for ever", look, no_timers),
    ("nothing waits for ever", look, no_deadlines),
    ("no secret is kept", work, no_masking),
    ("no handler raises", work, a_handler_raises),
    ("nothing is logged as a fault", work, a_fault_is_logged),
    ("every job is simulated", work, a_new_job),
    ("memory agrees with the rows", work, a_row_changes_behind_the_cache),
    ("memory agrees with the rows", work, a_deadline_is_not_stored),
    ("silence while typing", type_on, no_pause),
    ("silence while muted", mute, no_muting),
    ("the user's verdict stands", rate, an_edit_overrules),
    ("the user's steps win", look, steps_are_dropped),
    ("work gets its note", work, work_is_overlooked),
    ("active time adds up", work, time_is_inflated),
    ("a note has its form", work, a_note_is_padded),
    ("a message comes once, in order", look, messages_come_twice),
    ("silence while an agent works", delegate, agents_are_talked_over),
    ("only the user's time is active", delegate, an_agent_is_activity),
    ("an agent's turn ends", delegate, a_stop_is_overheard),
    ("a run counts once", delegate, each_sighting_counts),
    ("a mark is the last result", mend, every_mark_is_green),
    ("what is forgotten is gone", mend, an_agents_lines_are_kept),
    ("what is forgotten is gone", commit, forgotten_commits_stay),
    ("no secret is kept", commit, history_is_not_masked),
    ("no remark without grounds", measure, noise_is_a_move),
]


@pytest.fixture(autouse=True)
def a_model_that_deploys(monkeypatch):
    async def step(self, model, step, on_text, **_):
        call = ToolCall("", "run", '{"command": "make deploy"}')
        return Reply("Done.", False) if step.rounds else Reply("", False, (call,))

    monkeypatch.setattr(model.Model, "step", step)


@pytest.mark.parametrize("script", dict.fromkeys(script for _, script, _ in SABOTAGE))
def test_the_script_alone_breaks_nothing(script):
    failure = lived(script, has_model=script is scout)

    assert failure is None, failure.report


@pytest.mark.parametrize(("invariant", "script", "sabotage"), SABOTAGE, ids=[one.__name__ for *_, one in SABOTAGE])
def test_sabotage_is_found(monkeypatch, invariant, script, sabotage):
    sabotage(monkeypatch)
    failure = lived(script, has_model=script is scout)

    assert failure.invariant == invariant, failure.report
    assert failure.report.startswith("Seed 0, day 1, step ")
    assert "USER in hookd" in failure.report
    assert failure.report.endswith("python -m tests.simulation --seed 0 --days 1")
