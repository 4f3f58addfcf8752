"""A user's days: their set-up, their pace, their comings and goings, and what befalls their machine."""

import asyncio
from datetime import timedelta

from tests.simulation.diary import Deed
from tests.simulation.user import coding, debugging, delegating, talking
from tests.simulation.user.hands import User
from tests.simulation.world.git import write

INTERESTS = {
    habit.__name__: habit
    for habit in (
        *(coding.remarks, coding.plans, coding.routines, coding.suggestions),
        *(talking.questions, talking.knowledge, talking.promises, talking.meetings),
        *(talking.tasks, talking.races, talking.cards, talking.forgetting, talking.speech),
        *(delegating.agents, delegating.watchers, debugging.marks, debugging.hindsight, debugging.slips),
    )
}
MODEL = {"baseUrl": "http://127.0.0.1:9/v1", "model": "simulated"}
_LEVELS = "quiet", "normal", "chatty", "chatty"
_PAUSES_SECONDS = 0, 0.2, 0.2, 1, 1, 2.5, 5, 5, 12, 20, 45, 100, 200, 400
# Most days are a short visit, since what goes wrong between days costs less to reach that way.
_HABITS_A_DAY = *[1] * 11, 2, 2, 2, 2, 3, 3, 4, 6, 24
# Longer than anything may wait.
_AFTERWARDS = timedelta(days=40)


async def live(life):
    user = User(life)
    interests = life.interests or life.dice.sample(sorted(INTERESTS), user.pick(1, 2, 3, 5))
    await set_up(
        user, model=MODEL if user.chance(0.9 if {"suggestions", "questions"} & set(interests) else 0.5) else None
    )
    while life.days < life.length and not life.failure:
        life.calendar_days += await _night(user)
        await _day(user, [INTERESTS[name] for name in life.dice.sample(interests, min(len(interests), 2))])
        life.days += not life.failure
    if not life.failure:
        await leave(user)


async def leave(user):
    await wait(user, _AFTERWARDS.total_seconds())
    user.life.tell("ended")


async def set_up(user, **config):
    life = user.life
    life.diary.tests_on_save = user.chance(0.3)
    write(life.folder / "work.ics", "")
    await user.configure(
        decisionModel=MODEL if user.chance(0.15) else None,
        level=user.pick(*_LEVELS),
        autoTune=user.chance(0.7),
        idleMinutes=user.pick(45, 45, 45, 3),
        board=None,
        testOnSave={str(project.root): "pytest -q" for project in life.projects if life.diary.tests_on_save},
        calendars=[str(life.folder / "work.ics")],
        racers={"A": {"command": ["racer-a"]}, "B": {"command": ["racer-b"]}},
    )
    await user.configure(**config)
    life.daemon.start()


async def _day(user, interests):
    life = user.life
    life.model_is_down = user.chance(0.1)
    everyday = [coding.edit] * 3 + [coding.run_tests, coding.look_around, coding.commit, talking.any_command]
    await user.client(user.pick("nvim", "nvim", "chat"))
    for _ in range(max(_HABITS_A_DAY) if life.busy else user.pick(*_HABITS_A_DAY)):
        if life.failure:
            return
        await _pause(user)
        await user.pick(*user.pick(*[interests] * 7, everyday, everyday, [_come_or_go, _mishap]))(user)
        if user.chance(0.03):
            life.tell("audited", user.project, user.editors())
    if user.chance(0.3):
        await user.say("/end")
    for client in [one for clients in user.clients.values() for one in clients] if user.chance(0.4) else ():
        await user.close(client)


async def _pause(user):
    if user.chance(0.25):
        steps = user.life.steps
        await user.until(lambda: user.life.steps > steps, 120)
    else:
        await wait(user, user.pick(1000, 3000) if user.chance(0.02) else user.pick(*_PAUSES_SECONDS))


async def wait(user, seconds):
    await asyncio.sleep(seconds * user.dice.uniform(0.9, 1.1))
    user.life.tell("waited")


async def _night(user):
    """Returns how many days have gone by, since it may be a holiday."""
    now, days = user.life.clock.now.astimezone(), user.pick(*[1] * 17, 3, 8, 15)
    morning = now.replace(hour=user.pick(8, 9, 14, 22)) + timedelta(days=days)
    await wait(user, user.pick(0, 1, 30))
    await user.pick(wait, wait, _sleep, restart)(user, (morning - now).total_seconds())
    if user.chance(0.3):
        user.project = user.pick(*user.life.projects)
    return days


async def _come_or_go(user):
    clients = user.clients[user.project]
    match user.pick("open", "close", "close", "project", "project", "session", "session"):
        case "open" if len(clients) < 4:
            await user.open(*user.pick(("nvim",), ("nvim", "git"), ("chat",)))
        case "close" if clients:
            await user.close(user.pick(*clients))
        case "project":
            user.project = user.pick(*user.life.projects)
        case _:
            await user.say(
                user.pick("/end", "/end", "/new", f"/new {user.words('ship')}", "/debrief", "/debrief facts")
            )


async def _mishap(user):
    life = user.life
    match user.pick("restart", "restart", "restart", "sleep", "clock", "config", "model"):
        case "restart":
            if user.chance(0.2):
                await user.say("/end")
            # A daemon that dies once may well die again at once.
            await restart(user, user.pick(0, 0, 1, 30, 600), times=user.pick(1, 1, 1, 1, 4))
        case "sleep":
            await _sleep(user, user.pick(10, 400, 4000))
        case "clock":
            life.diary.seconds_set_back += (seconds := user.pick(1, 90, 3600))
            await _jump(user, "set the clock back", -seconds)
        case "config":
            changes = (
                {"level": user.pick(*_LEVELS)},
                {"model": user.pick(MODEL, MODEL, None)},
                {"plan": user.chance(0.5)},
            )
            await user.configure(**user.pick(*changes))
        case "model":
            life.model_is_down = not life.model_is_down


async def _sleep(user, seconds):
    await _jump(user, "sleep", seconds)


async def _jump(user, kind, seconds):
    user.life.clock.jump(seconds)
    user.life.daemon.beat_soon()
    await user.do(Deed(user.project, kind), f"{seconds:.0f} s", asyncio.sleep(0))


async def restart(user, seconds, times=1):
    life, clients = user.life, [one for clients in user.clients.values() for one in clients]
    for client in clients:
        client.cut_off()
    for _ in range(times):
        await user.do(Deed(user.project, "restart"), f"down for {seconds:.0f} s", life.daemon.die())
        life.clock.jump(seconds)
        life.daemon.start()
    await asyncio.sleep(user.pick(0, 0.5, 0.5, 15))
    for client in clients:
        await client.connect(life.daemon.service.gateway)
    await life.daemon.service.gateway.look()
