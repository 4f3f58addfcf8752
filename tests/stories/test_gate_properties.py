"""Random days, with restarts and a model that lies and answers late, against the gate's and the plan's promises."""

import asyncio
import itertools
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pair.jobs.moments import ScoreMoment, WordMoment
from pair.jobs.plan import CheckPlan, ProposePlan
from pair.jobs.runner import Runner
from pair.llm.client import ModelClient
from pair.llm.errors import ModelError
from pair.partner.moments import Score
from tests.support.scripted_judge import ScriptedJudge

TESTS = ("test_total", "test_rounding")
PROPOSED = ["test_total passes", "add the bogo code", "ship the release"]
OWN = ["ship the release", "test_rounding passes", "test_total passes"]
BUDGETS = {"normal": (6, 180), "chatty": (15, 90)}
ACTIONS = {
    "type": lambda day: day.edit("src/billing.py", 5, insert=True),
    "type there": lambda day: day.edit("src/ws.py", 42),
    "save": lambda day: day.save("src/ws.py"),
    "test_total": lambda day: day.pytest("test_total", hidden=True),
    "test_rounding": lambda day: day.pytest("test_rounding", hidden=True),
    "green": lambda day: day.pytest(),
    "commit": lambda day: day.commit("Add the bogo code"),
    "useful": lambda day: day.say("+"),
    "noise": lambda day: day.ex("Pair noise"),
    "plan": lambda day: day.say(f"/plan {'; '.join(OWN)}"),
    "done": lambda day: day.say("/plan done 1"),
    "goal": lambda day: day.say(f"/goal number {len(day.lines)}"),
    "restart": lambda day: day.restart(),
}
WEIGHTED = [*ACTIONS, *["type", "type there", "green", *TESTS] * 2]
SLACK = timedelta(milliseconds=1)


@pytest.fixture
def delays(monkeypatch):
    """The seconds that each model job takes, in turn. None is ever cancelled, and some fail."""
    seconds, numbers, calls, start = [], itertools.count(), itertools.count(1), Runner.start
    closed, close = set(), Runner.close

    def start_late(runner, effect):
        if not isinstance(effect.job, ScoreMoment | WordMoment | ProposePlan | CheckPlan):
            return start(runner, effect)
        seconds.append(seconds.pop(0))
        late = replace(effect, key=f"late {next(numbers)}")
        return asyncio.get_running_loop().call_later(seconds[-1], lambda: runner in closed or start(runner, late))

    def note_closing(runner):
        closed.add(runner)
        return close(runner)

    def claim_all(text):
        facts, steps = re.findall(r"^(f[0-9]+): ", text, re.M), re.findall(r"^([0-9]): ", text, re.M)
        return {"done": [{"step": int(step), "fact": facts[next(numbers) % len(facts)]} for step in steps]}

    async def structured(client, model, prompt, schema, **_):
        text = "\n".join([prompt.request, *(part.text for part in prompt.parts)])
        if schema is not Score and not next(calls) % 7:
            raise ModelError("down")
        reply = judge.reply_to(text)
        return schema.model_validate(json.loads(reply) if isinstance(reply, str) else reply)

    monkeypatch.setattr(Runner, "start", start_late)
    monkeypatch.setattr(Runner, "close", note_closing)
    monkeypatch.setattr(ModelClient, "structured", structured)
    with ScriptedJudge(steps={"steps": PROPOSED}, check=claim_all, word={"remark": "It needs a look."}) as judge:
        yield seconds


class Day:
    """What the user did and what came of it, each with its exact time."""

    def __init__(self, story, script):
        self.done = []
        for seconds, action in script:
            # The odd milliseconds keep an action apart from the deadlines of those before it.
            ACTIONS[action](story.after(seconds=seconds, milliseconds=5))
            self.done.append((story.now.astimezone(UTC), action))
        self.played = story.wait(minutes=12).play()
        self.remarks = self.timed("SELECT shown_at, text, state FROM remark ORDER BY id")
        self.steps = self.timed(
            "SELECT at, dest, text FROM transition JOIN step ON step.id = row_id WHERE machine = 'step'"
        )

    def timed(self, query):
        return [(datetime.fromisoformat(at).replace(tzinfo=UTC), *rest) for at, *rest in self.played.rows(query)]

    def last(self, until, *actions):
        """The latest of these actions, and how long before `until` it was."""
        found = [(action, until - at) for at, action in self.done if action in actions and at <= until + SLACK]
        return found[-1] if found else (None, timedelta.max)


def holds_the_budget(day, per_hour, gap):
    times = [at for at, _, _ in day.remarks]
    assert all(later - earlier >= timedelta(seconds=gap) for earlier, later in itertools.pairwise(times))
    assert all(later - earlier >= timedelta(hours=1) for earlier, later in zip(times, times[per_hour:], strict=False))


def keeps_quiet_while_typing(day):
    for at, _, _ in day.remarks:
        assert day.last(at, "type", "type there")[1] >= timedelta(seconds=2) - SLACK


def lets_the_users_verdict_win(day):
    ends = [at - 2 * SLACK for at, _, _ in day.remarks[1:]] + [day.done[-1][0]]
    for (shown, _, state), end in zip(day.remarks, ends, strict=False):
        verdict, ago = day.last(end, "useful", "noise")
        assert state == verdict if verdict and end - ago > shown else state != "noise"


def lets_the_users_steps_win(day):
    replaced = [at for at, state, _ in day.steps if state in ("proposed", "dropped")]
    for at in replaced + [at for at, text, _ in day.remarks if text.startswith("Steps:")]:
        action, ago = day.last(at, "plan", "goal")
        assert action != "plan" or ago <= SLACK
    if day.last(day.done[-1][0], "plan", "goal")[0] == "plan":
        assert day.played.rows("SELECT text FROM step WHERE state != 'dropped' ORDER BY position") == list(zip(OWN))


def finishes_steps_only_on_grounds(day):
    for at, state, text in day.steps:
        if state == "done" and day.last(at, "done")[1] > SLACK:
            test = text.removesuffix(" passes")
            is_fixed = test in TESTS and day.last(at, test)[0] and day.last(at, test, "green")[0] == "green"
            assert is_fixed or (text == "add the bogo code" and day.last(at, "commit")[0])


@settings(max_examples=4, phases=[Phase.generate])
@given(chance=st.randoms(use_true_random=True), level=st.sampled_from(list(BUDGETS)))
def test_the_promises_hold_on_any_day(story, delays, chance, level):
    delays[:] = chance.choices([0.1, 0.1, 3, 40, 200], k=5)
    script = [(chance.choice([1, 1, 1, 3, 5, 20, 100, 200]), chance.choice(WEIGHTED)) for _ in range(50)]
    model = {"baseUrl": "http://127.0.0.1:9/v1", "model": "scripted"}
    day = Day(story(model=model, level=level, autoTune=False).open("nvim").open("chat"), script)

    assert day.remarks
    holds_the_budget(day, *BUDGETS[level])
    keeps_quiet_while_typing(day)
    lets_the_users_verdict_win(day)
    lets_the_users_steps_win(day)
    finishes_steps_only_on_grounds(day)
