"""Habits of the chat: questions, knowledge, promises, meetings, tasks, races, cards and forgetting."""

import asyncio
from datetime import timedelta

from pair.daemon.features import FEATURES
from pair.features.meetings.occurrence import Occurrence
from tests.simulation.diary import Deed
from tests.simulation.user.clients import Client
from tests.simulation.user.coding import run_tests
from tests.simulation.world.git import write

_TIMES = (
    "in 5 minutes",
    "in 2 hours",
    "tomorrow",
    "by Friday 15:00",
    "at 4",
    "next session",
    "after the next commit",
    "",
)
_SPEECH = (
    "We decided to use a retry for",
    "I will send the retry by tomorrow to",
    "Why did we retry",
    "We must never retry",
)


def _speech(user):
    said = user.pick(*_SPEECH)
    return user.words(said) + ("?" if said.startswith("Why") else ".")


async def questions(user):
    question = user.words("what is wrong with the retry of") + "?"
    asks = question, f"/ask {question}", f"/scout {question}", f"/scout {question}", f"/drive {question}", _speech(user)
    await user.say(user.pick(*asks, *asks, "/scout", "/navigate", "/stop", "/context", "/context off note", "/jump"))
    may_ask = user.sees("answer", "id", "state = 'streaming' AND role != 'navigator'")
    if may_ask and await user.until_seen("approval", "state = 'asking'", 30) and user.chance(0.8):
        await user.say(user.pick("/yes", "/yes", "/no", "/no", "yes", "/stop"))


async def knowledge(user):
    number, text = user.dice.randint(1, 4), user.words(f"retry {user.pick('twice', 'later', 'slowly')} in")
    if user.chance(0.2):
        agent = Client(user, "cli", user.project)

        async def proposing():
            await agent.connect(user.life.daemon.service.gateway)
            await agent.send("propose", kind="decision", text=text)
            await agent.close()

        await user.do(Deed(user.project, "an agent proposes"), text, proposing())
    elif (waiting := user.sees("proposal", "number", "state = 'waiting'")) and user.chance(0.3):
        await user.say(f"/proposal {user.pick('yes', 'no')} {user.pick(*waiting)}")
    else:
        kept = f"/{user.pick('decide', 'reject', 'constraint', 'convention', 'question')} {text}"
        changed = user.pick(f"/close {number} {text}", f"/correct {number} {text}", f"/source {number}")
        await user.say(
            user.pick(kept, kept, changed, _speech(user), _speech(user), "/recall retry", "/recall retry", "/end")
        )


async def promises(user):
    numbers, when = user.sees("promise", "number"), user.pick(*_TIMES, _TIMES[0])
    if not numbers or user.chance(0.25):
        await user.say(
            user.pick(*[f"/promise {user.words('send the schema of')} {when}"] * 2, user.words(_SPEECH[1]) + ".")
        )
    elif user.chance(0.15):
        await user.say(user.pick("a", "pm", "tomorrow", "/promise"))
    else:
        verb = user.pick("accept", "accept", "done", "defer", "defer", "edit", "edit", "drop", "undo", "undo")
        rest = {"accept": user.pick("", when), "defer": when, "edit": user.pick(when, user.words("call"))}.get(verb, "")
        await user.say(f"/promise {verb} {user.pick(*numbers, *numbers[:1] * 3)} {rest}")
        if user.chance(0.4):
            await asyncio.sleep(1)
            await promises(user)


async def meetings(user):
    life, transcript = user.life, user.project.root / "talk.txt"
    if user.chance(0.25):
        start = life.clock.now.replace(microsecond=0) + timedelta(minutes=user.pick(-1, 2, 6, 6, 30, 1500))
        end, title = start + timedelta(minutes=user.pick(2, 15, 60)), user.pick("Stand-up", "Review")
        kept = [one for one in life.calendar[-3:] if user.chance(0.7)]
        life.calendar = sorted(
            [*kept, Occurrence(title=title, starts_at=start, ends_at=end)], key=lambda one: one.starts_at
        )
        write(life.folder / "work.ics", str(life.calendar))
        await user.change_on_disk("calendar", f"{title} at {start.astimezone():%H:%M}, and {len(kept)} more")
    elif user.chance(0.15):
        write(transcript, (transcript.read_text() if transcript.exists() else "") + f"Ada: {_speech(user)}\n")
        await user.change_on_disk("transcript", "it grows")
    elif user.sees("meeting", "id", "state = 'running'"):
        await user.say(
            user.pick(
                *[_speech(user)] * 3, "/meeting end", "/meeting end", "/meeting follow talk.txt", "/meeting cancel"
            )
        )
    else:
        verbs = (
            "start",
            "start Review",
            "cancel",
            "cancel Review",
            "brief",
            "notes",
            "notes talk.txt",
            "accept all",
            "drop 1",
            "",
        )
        await user.say(f"/meeting {user.pick(*verbs, 'notes talk.txt')}")


async def speech(user):
    if user.sees("listening", "id", "state = 'recording'"):
        await user.say(user.pick("/listen", "/listen", "/stop", "/meeting end", "/meeting cancel", "/meeting listen"))
    elif user.sees("meeting", "id", "state = 'running'"):
        await user.say(f"/meeting {user.pick('listen', 'listen', 'listen', 'follow talk.wav', 'end')}")
    elif user.chance(0.2):
        await user.pick(tasks, questions)(user)
    else:
        await user.say(user.pick("/listen", "/listen", "/listen", "/meeting start", "/meeting notes talk.wav"))
    if user.chance(0.4):
        await speech(user)


async def tasks(user):
    unfinished = user.sees("task", "number", "state IN ('queued', 'running', 'blocked')")
    if unfinished and user.chance(0.35):
        await user.say(f"/{user.pick('approve', 'approve', 'cancel')} {user.pick(*unfinished)}")
    elif user.chance(0.3):
        await run_tests(user)
    elif user.chance(0.1):
        for target in "abcd":
            await user.say(f"/investigate `make {target}`")
        await user.say(f"/cancel {user.sees('task', 'number')[0]}")
    else:
        typed = f"`make {user.pick('check', 'lint', 'docs', 'site', 'dist')}`"
        await user.say(user.pick("/investigate", *[f"/investigate {typed}"] * 3, "/investigate --show", "/working"))


async def races(user):
    state = user.sees("race", "state", "state NOT IN ('met', 'stopped')")
    if not state:
        options = f"--rounds {user.pick(1, 1, 2, 4)}{' --yes' * user.chance(0.5)}"
        options += " --metric 'p95 [0-9]+' --below 10" * user.chance(0.4)
        await user.say(f'/race start "speed up {user.project.word}" --check "make check" --racer A --racer B {options}')
    elif state == ["confirming"]:
        await user.say(f"/race {user.pick('yes', 'yes', 'yes', 'yes', 'status', 'stop')}")
    elif state[0] in ("held", "blocked"):
        await user.say(user.pick(*["/race resume"] * 3, "/race resume --rounds 1", "/approve", "/race stop", "/cancel"))
    elif user.chance(0.4):
        await user.say(
            f"/race {user.pick('stop', 'stop', 'takeover A', 'status', 'yes', 'note ' + user.words('mind'))}"
        )
    if user.chance(0.3) and await user.until_seen("teardown", "state = 'running' AND next_trigger = 'close'", 700):
        await user.say("/race stop")


async def cards(user):
    numbers = user.sees(
        "move", "number", "state = 'open'" if user.chance(0.5) else "state NOT IN ('withdrawn', 'left_alone')"
    )
    if not numbers or user.chance(0.2):
        await user.pick(run_tests, promises, tasks)(user)
    elif user.chance(0.15):
        chat, view = await user.client("chat"), user.pick("now", "working", "memory", None, None)
        await user.do(Deed(user.project, "view"), view, chat.send("view", name=view))
    else:
        number, instead = user.pick(*numbers), user.pick("now", "investigate `make docs`", "promise drop 1")
        await user.say(
            "/move "
            + user.pick(
                f"take {number}",
                f"take {number}",
                f"decline {number}",
                f"undo {number}",
                f"undo {number}",
                f"change {number} {instead}",
            )
        )
        if user.chance(0.2):
            await user.say(f"/move undo {number}")
            await user.say(f"/move change {number} {instead}")


async def forgetting(user):
    if user.chance(0.6):
        await user.pick(knowledge, knowledge, questions, run_tests)(user)
        return
    user.life.diary.has_forgotten = True
    session = user.pick(*user.sees("session", "id"), "")
    await user.say(
        "/forget "
        + user.pick(str(user.dice.randint(1, 4)), *[f"session {session} --yes"] * 3, "project --yes", "session")
    )


async def any_command(user):
    """So that no command is left out, however new it is."""
    command = FEATURES.routes.commands[user.pick(*sorted(FEATURES.routes.commands))]
    await user.say(f"/{command.name} {user.pick('', '', '1', user.words('retry'), *command.choices[:4])}")
