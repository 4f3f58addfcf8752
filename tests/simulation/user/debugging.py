"""Habits of a hunt for a fault: marks and `/test`, tries that are taken back, and slips that Pair should notice."""

import asyncio

from tests.simulation.user.coding import commit, edit, run_tests
from tests.simulation.world.project import SECRET, TEST_FILE, TESTS

_FILE = "src/ws.py"


async def marks(user):
    await user.move(TEST_FILE, 1)
    if user.chance(0.5):
        await user.say(user.pick("/test", "/test", "/test all", "/test on-save", "/test off", "/rerun"))
    await user.pick(run_tests, run_tests, run_tests, edit)(user)


async def hindsight(user):
    if user.chance(0.25):
        await user.move(_FILE, user.dice.randint(1, 12))
        await user.say(user.pick("/fixed", "/history", "/history", "/recall tried"))
        return
    test, line = user.pick(*TESTS[:2]), user.dice.randint(1, 12)
    await run_with(user, {test})
    if user.chance(0.6):
        await try_in_vain(user, line)
    if user.chance(0.7):
        await change(user, line, user.new_line())
        await run_with(user, set())


async def try_in_vain(user, line):
    before = (user.project.root / _FILE).read_text().splitlines()[line - 1]
    await change(user, line, user.new_line() + f"  # {SECRET}" * user.chance(0.3))
    await run_with(user, user.project.failing)
    await change(user, line, before)


async def change(user, line, text):
    await user.edit(_FILE, line, text)
    await user.save(_FILE)
    await asyncio.sleep(user.pick(1, 4))


async def run_with(user, failing):
    user.project.failing = failing
    await user.run("pytest -q")
    await asyncio.sleep(user.pick(1, 4))


async def slips(user):
    """Each gives one trigger its grounds, or else only looks as if it did."""
    is_real = user.chance(0.7)
    trigger, slip = user.pick(*SLIPS.items())
    if is_real:
        user.life.diary.of(user.project).grounds.add(trigger)
    await slip(user, is_real)
    await asyncio.sleep(user.pick(0, 5, 20))
    if user.chance(0.3):
        await user.say(user.pick("/leftover", "/jump", "/why"))


async def _crash(user, is_real):
    frames = f'Traceback (most recent call last):\n  File "{_FILE}", line 4, in <module>\n    retry()\n'
    output = f"{frames}ValueError: {user.words('no retry in')}\n" if is_real else "It did not crash.\n"
    await user.run(f"python {_FILE}", fails=is_real, output=output)


async def _warn(user, is_real):
    await user.run("make build", output="ok\n")
    await change(user, line := user.dice.randint(1, 12), text := user.new_line())
    file, name = _FILE if is_real else TEST_FILE, text.partition(" ")[0]
    await user.run("make build", output=f"{file}:{line}:1: warning: unused variable '{name}' [-Wunused-variable]\n")


async def _forget_to_save(user, is_real):
    await user.edit(_FILE, user.dice.randint(1, 12), user.new_line())
    if not is_real:
        await user.save(_FILE)
    await asyncio.sleep(1)
    await user.run("pytest -q")


async def _slow_down(user, is_real):
    for milliseconds in (100, user.pick(20, 400) if is_real else 105):
        await change(user, user.dice.randint(1, 12), user.new_line())
        await user.run("make bench", output=f"p95 latency: {milliseconds} ms\n")


async def _overlap(user, is_real):
    line = user.dice.randint(1, 12)
    user.project.git.fetch(user.words("Rework the retry of"), *((_FILE, line) if is_real else (TEST_FILE, 1)))
    await user.change_on_disk("fetch", f"line {line}")
    await change(user, line, user.new_line())


async def _leave_a_breakpoint(user, is_real):
    await change(user, user.dice.randint(1, 12), "breakpoint()" if is_real else "# breakpoint()")
    user.project.git.stage()
    await user.change_on_disk("stage", _FILE)
    if user.chance(0.3):
        await commit(user)


SLIPS = {
    "crash": _crash,
    "new_warning": _warn,
    "same_result": _forget_to_save,
    "number_moved": _slow_down,
    "overlap": _overlap,
    "leftover": _leave_a_breakpoint,
}
