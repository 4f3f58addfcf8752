"""Habits of the hands: editing, running tests, committing, and answering what Pair says about those."""

import asyncio

from tests.simulation.diary import Deed
from tests.simulation.world.model import PROPOSED_STEPS
from tests.simulation.world.project import PRIVATE_FILE, PRIVATE_WORD, SECRET, SOURCES, TESTS

_ROUTINES = ("make lint", "make build"), ("make clean", "./deploy.sh")


async def edit(user):
    file, line = user.pick(*SOURCES, "src/ws.py"), user.dice.randint(1, 12)
    if user.chance(0.06):
        await user.edit(PRIVATE_FILE, 1, f"{PRIVATE_WORD} {line}")
        return
    text = SECRET if user.chance(0.1) else f"{user.project.word}_retry = {user.dice.randrange(1000)}"
    await user.edit(file, line, text + "\npass" * user.chance(0.2))
    if user.chance(0.15):
        errors = [{"line": line, "text": user.words("undefined name")}] * user.chance(0.8)
        await user.send("diagnostics", "diagnostics", file=str(user.project.root / file), errors=errors)
        await look_around(user)
    elif user.chance(0.4):
        if user.chance(0.3):
            user.project.failing ^= {user.pick(*TESTS)}
        await user.save(file)


async def look_around(user):
    if user.chance(0.7):
        await user.move(user.pick(*SOURCES, PRIVATE_FILE), user.dice.randint(1, 12))
    else:
        kind = user.pick("key", "scroll", "typing", "search")
        user.life.diary.of(user.project).has_searched |= kind == "search"
        await user.send(kind, "activity", is_work=kind in ("typing", "search"), kind=kind, insert=user.chance(0.3))


async def run_tests(user):
    if user.chance(0.2):
        await user.run(user.pick("make lint", "./deploy.sh", "ls", f"{SECRET} make upload"), fails=user.chance(0.5))
        return
    if user.chance(0.6):
        user.project.failing = set(user.dice.sample(TESTS, user.pick(0, 0, 1, 1, 2)))
    await user.run("pytest -q")


async def commit(user):
    if user.chance(0.25):
        user.project.git.switch(branch := user.pick("main", f"fix/retry-{user.project.word}", "feature/bogo-code"))
        await user.change_on_disk("switch", branch)
        return
    subject = user.pick("Add the bogo code", user.words("Tidy the retry of"))
    user.project.git.commit(subject)
    user.life.diary.of(user.project).commits.append(subject)
    await user.change_on_disk("commit", subject)


async def remarks(user):
    latest = user.sees("remark", "id")
    is_waiting = user.sees("remark", "id", "state = 'waiting'")
    if not latest or user.chance(0.3 if is_waiting else 0.75):
        await user.pick(edit, run_tests, run_tests)(user)
    elif user.chance(0.15):
        await user.send("rate", "rate", remark=user.pick(*latest), verdict=user.pick("useful", "noise"))
    elif user.chance(0.2):
        await user.edit("src/ws.py", user.pick(4, 4, 11), f"{user.project.word}_mended = {user.dice.randrange(1000)}")
    elif user.chance(0.15):
        level = user.pick("quiet", "normal", "chatty", "chatty")
        await user.say(
            user.pick(f"/level {level}", f"/level {level}", "/mute", "/mute stall", *["/unmute"] * 3, "/tuning reset")
        )
    else:
        verdict = user.pick("useful", "noise") if user.chance(0.3) else ("useful", "noise")[user.life.seed % 2]
        short = {"useful": "+", "noise": "-"}[verdict]
        await user.say(user.pick(short, short, f"/{verdict}", f"{short}2", "/remarks", "/jump", "/why", "/dismiss"))


async def plans(user):
    if user.sees("step", "id", "state = 'next'") and user.chance(0.3):
        await _interrupt_the_check(user)
    elif user.chance(0.4):
        await user.pick(run_tests, run_tests, commit)(user)
    elif user.chance(0.35):
        await user.say(
            user.pick(f"/goal {user.words('mend retry ' + user.pick(*'abc'))}", "/goal none", "skip", "/goal")
        )
    else:
        steps = "; ".join(user.dice.sample([*PROPOSED_STEPS, "test_rounding passes"], user.pick(2, 3)))
        number = user.pick(1, 2)
        await user.say(
            user.pick(*[f"/plan {steps}"] * 3, f"/plan done {number}", f"/plan undo {number}", "/plan off", "p")
        )


async def _interrupt_the_check(user):
    await commit(user)
    await user.until_seen("plan", f"state = '{user.pick('landed', 'checking')}'", 20)
    if user.chance(0.25):
        await commit(user)
        return
    for line in user.pick(
        [f"/goal {user.words('mend')}"] * 2, ["/goal none"], ["/end"], ["/plan done 1", "/plan undo 1"]
    ):
        await user.say(line)


async def routines(user):
    names = user.sees("routine", "name", "state != 'forgotten'")
    if not names or user.chance(0.1):
        await user.client("nvim")
        for command in user.pick(*_ROUTINES) if names else _ROUTINES[0]:
            await user.run(command)
        if user.chance(0.7):
            await user.say("/new")
        return
    name = user.pick(*names)
    verbs = ["run"] * 8 if user.sees("routine", "id", "state = 'accepted'") else ["accept"] * 4
    verb = user.pick(*verbs, "run", "accept", "decline", "decline", "edit", "edit", "rename", "forget")
    rest = {
        "edit": user.pick("1 make check", "+1 pytest -q", "2", f"1 {SECRET} make", ""),
        "rename": user.pick("ship", "go"),
    }
    await user.say(f"/routine {verb} {name} {rest.get(verb, '')}")


async def suggestions(user):
    editor, offered = await user.client("nvim"), user.sees("suggestion", "id", "state = 'offered'")
    followed = user.sees("suggestion", "file || ':' || first", "state IN ('offered', 'accepted', 'kept')")
    page = user.life.diary.of(user.project)
    page.taken.update(user.sees("suggestion", "file", "state = 'offered' AND origin IN ('file', 'scaffold')"))
    if editor.can_undo and user.chance(0.3):
        await asyncio.sleep(660)
    if editor.can_undo and user.chance(0.5):
        await user.do(Deed(user.project, "undo", is_work=True), "u", editor.undo())
        page.touched.update(page.taken)
    elif followed and user.chance(0.25):
        file, _, line = user.pick(*followed).rpartition(":")
        await (user.edit(file, int(line), user.words("changed =")) if user.chance(0.6) else user.save(file))
    elif offered and user.chance(0.1):
        await user.send("keep", "keep", suggestion=user.pick(*offered), lines=[user.words("mine =")])
    elif offered and user.chance(0.85):
        is_file = user.sees("suggestion", "id", "state = 'offered' AND origin IN ('file', 'scaffold')")
        await user.say(user.pick(*["/keep" if is_file else "/accept"] * 6, "/accept", "/dismiss", "/gen drop", "/gen"))
    else:
        if editor.cursor is None:
            await look_around(user)
        what = user.words("add a retry to")
        asks = (
            f"/gen here {what}",
            f"/gen file new/{user.pick(*'abc')}.py {what}",
            f"/gen scaffold {what}",
            f"/drive {what}",
        )
        await user.say(user.pick(*asks, asks[0], asks[0], "/undo", "/own"))
        if user.chance(0.6) and await user.until_seen("suggestion", "state = 'offered' AND origin = 'here'", 10):
            await user.say("/accept")
