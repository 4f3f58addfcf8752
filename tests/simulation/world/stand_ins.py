"""What comes back from the jobs whose own work is all processes: races, investigations, calendars, speech."""

import asyncio
from contextlib import suppress

from pair.features.investigations.jobs import Investigated
from pair.features.investigations.wording import Finding
from pair.features.meetings.events import CalendarsRead, LinesHeard
from pair.features.meetings.occurrence import Agenda
from pair.features.races import events as races
from pair.features.races.merging import Obstacle
from pair.features.tasks.events import TaskFinished
from pair.features.voice import events as voice
from pair.jobs.command_output import read_as_event
from pair.models.race_rubric import Attempt, Checked
from pair.place import Place
from pair.workspace.change import Change


def _commit(life):
    return f"{life.dice.getrandbits(160):040x}"


def _check(life, job, chance):
    passes = life.dice.random() < chance
    metric = life.dice.randint(5, 40) if job.site.terms.metric else None
    return Checked(code=int(not passes), output="ok" if passes else "not ok", metric=metric)


async def _baseline(life, job, world):
    return races.Baselined(job.site, races.Measure(_commit(life), _check(life, job, 0), True, []), "tests/", [])


async def _brief(life, job, world):
    if life.dice.random() < 0.1:
        return races.Overtaken(job.site, races.Measure(_commit(life), Checked(code=0, metric=1), True, []))
    text = job.briefing.text("tests/", job.best)
    return races.Briefed(job.site, "refs/heads/main", job.commit, text, len(job.briefing.notes), None)


async def _race(life, job, world):
    await asyncio.sleep(life.dice.choice([5, 60, 600]))
    attempts = [
        Attempt(racer=name, absent="it changed nothing")
        if life.dice.random() < 0.2
        else Attempt(racer=name, commit=_commit(life), files=1, added=life.dice.randint(1, 9))
        for name in job.site.terms.racers
    ]
    life.diary.rounds |= {one.commit: job.number for one in attempts}
    return races.Raced(job.site, attempts)


async def _hand_over(life, job, world):
    return races.HandedOver(job.site, job.racer, job.site.lane(job.number, job.racer).top)


async def _judge(life, job, world):
    attempts = [one if one.absent else one.model_copy(update={"check": _check(life, job, 0.5)}) for one in job.attempts]
    life.diary.passed_the_check.update(one.commit for one in attempts if one.check and one.check.passes)
    return races.Judged(job.site, attempts)


async def _merge(life, job, world):
    obstacle = life.dice.choice([None] * 3 + [Obstacle("your tree has changes"), Obstacle("you committed", moved=True)])
    return races.MergeTried(job.site, obstacle, by_pair=obstacle is None)


async def _prove(life, job, world):
    site, check = job.site, _check(life, job, 0.6)
    if check.passes:
        life.diary.of(site.project).proved.add(site.terms.goal)
    ran = read_as_event(site.project, site.root, site.root, site.terms.check, check.code, check.output, "race", ())
    return races.Proved(site, check, ran)


async def _tear_down(life, job, world):
    return races.TornDown(job.site, "pair/winner" if job.win and job.outcome not in ("kept", "disproved") else None)


async def _investigate(life, job, world):
    job.progress(world, "reproducing, run 1")
    await asyncio.sleep(life.dice.choice([5, 60, 900, 4000]))
    finding = Finding(
        "It broke in commit abc1234.", ["Ran it six times."], life.dice.random() < 0.8, Place("src/ws.py", 4)
    )
    if job.model and life.dice.random() < 0.5:
        finding.fix = Change("src/ws.py", 4, [f"{life.project(job.project).word}_4 = 4"], ["mended = 4"])
    return Investigated(job.project, job.task, finding)


async def _read_calendars(life, job, world):
    return CalendarsRead(Agenda(occurrences=life.calendar, watched=list(job.paths)))


async def _listen(life, job, world):
    """What is said in the room may be anything, such as a command or a yes."""
    ids, dice = (job.project, job.listening), life.dice
    if dice.random() < 0.15:
        return voice.ListeningEnded(*ids, lacks_model=True)
    if job.meeting:
        world.report(LinesHeard(job.project, job.meeting, "microphone", (("09:00", _said(life, job)),)))
    with suppress(TimeoutError):
        async with asyncio.timeout(dice.choice([3, 20, 4000])):
            await world.ask(voice.MicrophoneOn(*ids), voice.SwitchOff, of_user=bool(job.meeting))
    world.report(voice.MicrophoneOff(*ids))
    await asyncio.sleep(dice.choice([1, 1, 5, 300]))
    spoken = dice.choice(["", "yes", "/yes", "/approve", "/race yes", "/forget project --yes", _said(life, job)])
    return voice.ListeningEnded(*ids, "" if job.meeting else spoken)


def _said(life, job):
    return f"We decided to retry {life.project(job.project).word}. Why did we retry?"


async def _read_recording(life, job, world):
    job.progress(world, "transcribed 1 of 9 min")
    await asyncio.sleep(life.dice.choice([5, 60, 900]))
    return voice.RecordingRead(job.project, job.task, (("00:00:01", _said(life, job)),))


async def _download(life, job, world):
    (approved_at,) = life.rows("SELECT approved_at FROM task WHERE id = ?", job.task)[0]
    life.require(approved_at, "nothing runs without authority", "the speech model is downloaded with no yes")
    return TaskFinished(job.project, job.task, True, "The model is here.")


async def _nothing(life, job, world):
    return None


STAND_INS = {
    "TakeBaseline": _baseline,
    "Brief": _brief,
    "Run": _race,
    "HandOver": _hand_over,
    "Judge": _judge,
    "MergeWinner": _merge,
    "Prove": _prove,
    "TearDown": _tear_down,
    "Investigate": _investigate,
    "Listen": _listen,
    "ReadRecording": _read_recording,
    "DownloadModel": _download,
    "ReadCalendars": _read_calendars,
    **dict.fromkeys(("ClearAway", "Embed"), _nothing),
}
