"""What works beside the user: coding agents, whose hooks tell Pair, and a watcher that reruns the tests."""

import asyncio
from contextlib import nullcontext

from tests.simulation.diary import Deed
from tests.simulation.user.clients import Client
from tests.simulation.user.coding import edit, run_tests
from tests.simulation.world.git import write
from tests.simulation.world.project import PRIVATE_FILE, PRIVATE_WORD, SECRET, SOURCES, TESTS

# The user never types this.
AGENTS_TESTS = "pytest -q --strict-markers"
_WATCHER = "pytest-watcher ."
# Longer than two sightings of one run may lie apart.
_APART_SECONDS = 3


async def agents(user):
    agent = user.pick("claude", "claude", "codex")
    for _ in range(user.pick(1, 2, 4)):
        match user.pick("prompt", "edit", "edit", "edit", "run", "run", "stop", "user", "user", "command"):
            case "prompt":
                await agent_says(user, agent, user.pick("prompt", "prompt", "start"))
            case "edit":
                await agent_edits(user, agent, user.pick(*SOURCES, "src/ws.py", PRIVATE_FILE), user.dice.randint(1, 12))
            case "run":
                _change_results(user)
                await agent_runs(user, agent, user.pick("hook", "wrapper", "terminal"))
            case "stop":
                await agent_says(user, agent, "stop")
            case "user":
                await user.pick(edit, run_tests, run_tests)(user)
            case "command":
                await user.say(user.pick("/own all", "/review", "/handoff", "/rerun", "/test", "/now"))


async def watchers(user):
    if user.chance(0.3):
        await edit(user)
    _change_results(user)
    if user.project.watched and user.chance(0.1):
        await _stop_watcher(user)
    else:
        await user.pick(cycle, cycle, run_in_terminal)(user)


def _change_results(user):
    if user.chance(0.6):
        user.project.failing = set(user.dice.sample(TESTS, user.pick(0, 0, 1, 2)))


async def _send(user, kind, **fields):
    """As a hook does, on a connection of its own."""
    client = Client(user, "cli", user.project)
    await client.connect(user.life.daemon.service.gateway)
    await client.send(kind, cwd=str(user.project.root), **fields)
    await client.close()


async def agent_says(user, agent, stage):
    deed = Deed(user.project, f"agent {stage}", agent=agent)
    await user.do(deed, agent, _send(user, "agent", agent=agent, stage=stage))


async def agent_edits(user, agent, file, line):
    path = user.project.root / file
    text = PRIVATE_WORD if file == PRIVATE_FILE else SECRET if user.chance(0.1) else user.new_line()
    call = user.pick({"edits": [{"file": file}]}, {"command": f"sed -i -f fix.sed {file}", "exit": 0, "output": ""})
    user.life.diary.of(user.project).touched.add(file)

    async def editing():
        await _send(user, "agent", agent=agent, stage="before", **call)
        lines = path.read_text().splitlines()
        lines[line - 1 : line] = [text]
        write(path, "\n".join([*lines, ""]))
        with user.life.diary.seeing(user.project, call["command"], 0, ()) if "command" in call else nullcontext():
            await _send(user, "agent", agent=agent, stage="after", **call)

    await user.do(
        Deed(user.project, "agent edit", is_work=True, agent=agent, wrote=text), f"{file}:{line} {text!r}", editing()
    )


async def agent_runs(user, agent, also_seen_by):
    code, output = user.project.pytest()
    typed = f"pair run -- {AGENTS_TESTS}" if also_seen_by == "wrapper" else AGENTS_TESTS

    async def running():
        await _send(user, "agent", agent=agent, stage="before", command=typed)
        if also_seen_by != "hook":
            route = "run" if also_seen_by == "wrapper" else "terminal"
            await _send(user, "run", command=AGENTS_TESTS, exit=code, output=output, route=route)
        await _send(user, "agent", agent=agent, stage="after", command=typed, exit=code, output=output)

    # Until the hook tells, what a terminal shows passes for the user's.
    deed = Deed(user.project, "agent run", is_work=True, agent=agent, ran=AGENTS_TESTS)
    deed.may_be_users = also_seen_by == "terminal"
    await _one_run(user, deed, f"seen by {also_seen_by}", running)


async def cycle(user):
    project = user.project

    async def printing():
        if not project.watched:
            await _send(user, "run_started", command=_WATCHER)
        project.watched += project.pytest()[1]
        # A screen is shown again whenever anything on it changes.
        for more in ("", "\n"):
            await _send(user, "output", command=_WATCHER, text=project.watched + more, hidden=user.chance(0.5))

    await _one_run(user, Deed(project, "cycle", ran=_WATCHER), "", printing)


async def _stop_watcher(user):
    output, user.project.watched = user.project.watched, ""
    user.life.diary.of(user.project).stopped.add(_WATCHER)
    sending = _send(user, "run", command=_WATCHER, exit=130, output=output)
    await user.do(Deed(user.project, "stop the watcher", is_work=True), "Ctrl-C", sending)


async def run_in_terminal(user):
    """Both `pair run` and the terminal around it report it, in either order."""
    code, output = user.project.pytest()

    async def running():
        for route, seen in user.dice.sample([("run", output), ("terminal", user.pick(output, None))], 2):
            await _send(user, "run", command="pytest -q", exit=code, output=seen, route=route)

    await _one_run(user, Deed(user.project, "run", is_work=True, ran="pytest -q"), "seen twice", running)


async def _one_run(user, deed, detail, action):
    project = deed.project

    async def noted():
        with user.life.diary.seeing(project, deed.ran, int(bool(project.failing)), project.failing):
            await action()

    await asyncio.sleep(_APART_SECONDS)
    await user.do(deed, f"{deed.ran} {sorted(project.failing)} {detail}", noted())
    await asyncio.sleep(_APART_SECONDS)
