"""Learning routines from the stored runs, and describing them."""

import re
from datetime import datetime

from sqlalchemy import select
from sqlmodel import col

from pair.features.routines import sequences
from pair.features.routines.sequences import Recurring, Streak
from pair.models.database import Db
from pair.models.routine import KEPT, Routine, digest, routines_of
from pair.models.run import UNTYPED_ROUTES, Run
from pair.privacy.masking import MASK
from pair.privacy.stored_commands import why_altered
from pair.readers.programs import is_trivial, working_steps
from pair.readers.scope import Invocation

_RUNS = 2000
_NOT_FOUND = 127
_NAME_WORDS = 3
_ACTIONS = {
    "proposed": ("accept", "edit", "decline", "forget"),
    "accepted": ("run", "edit", "decline", "forget"),
    "declined": ("forget", "accept"),
}


def new_sequence(db: Db, project: int, streaks: list[Streak], live_session: int | None) -> Recurring | None:
    """The longest recurring sequence that is no routine yet. None while `live_session` may still lengthen it."""
    known = routines_of(db, project, *KEPT, "forgotten")
    best = next((one for one in sequences.recurring(streaks) if not any(_is_known(one, old) for old in known)), None)
    if best and streaks[-1].session == live_session and sequences.may_grow(best.steps, streaks, streaks[-1]):
        return None
    return best


def recent_streaks(db: Db, project: int) -> list[Streak]:
    """The user's latest runs, as streaks. A failure ends one, but an `ls` or a mistyped name does not."""
    theirs = col(Run.project_id) == project, col(Run.route).not_in(UNTYPED_ROUTES), col(Run.exit) != _NOT_FOUND
    # Whole rows, with their excerpts and problems, would take megabytes that the daemon never gives back.
    columns = col(Run.session_id), col(Run.at), col(Run.command), col(Run.folder), col(Run.result)
    latest = db.connection().execute(select(*columns).where(*theirs).order_by(col(Run.id).desc()).limit(_RUNS))
    streaks: list[Streak] = []
    for session, at, command, folder, result in reversed(latest.all()):
        if is_trivial(command):
            continue
        if not streaks or streaks[-1].session != session or result != "green":
            streaks.append(Streak(session, [], []))
        step = Invocation(command, folder)
        if result == "green" and streaks[-1].steps[-1:] != [step]:
            streaks[-1].steps.append(step)
            streaks[-1].times.append(at)
    return streaks


def _is_known(found: Recurring, routine: Routine) -> bool:
    """Whether `found` adds nothing to `routine`: it is a part of it, or a declined one with a step added."""
    steps, learned = {digest([step]) for step in found.steps}, set(routine.learned)
    if routine.forgotten_at:
        since = sum(at > routine.forgotten_at for at in found.sessions.values())
        return steps <= learned and since < sequences.SESSIONS
    corrected = {digest([step]) for step in routine.invocations}
    return steps <= learned | corrected or (routine.state == "declined" and learned <= steps)


def name_for(steps: sequences.Steps, taken: set[str]) -> str:
    """`ruff-pytest`, or `lint-test` for `make lint` and `make test`."""
    works = [work for step in steps for work in working_steps(step.command)[:1]]
    programs = [work.program for work in works]
    words = []
    for work in works:
        needs_more = programs.count(work.program) > 1 or work.program in ("python", "sh", "bash", "node", "git", "npm")
        told = (word for word in work.arguments if needs_more and not word.startswith("-") and MASK not in word)
        words += re.findall(r"[a-z][a-z0-9_]{0,11}", next(told, work.program).lower().rpartition("/")[2])[:1]
    stem = "-".join(list(dict.fromkeys(words))[:_NAME_WORDS]) or "routine"
    return next(name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def flaw_in(steps: list[Invocation]) -> str | None:
    """Why these are not the commands that the user typed, and so must not run."""
    for number, step in enumerate(steps, 1):
        if reason := why_altered(step.command):
            return f"Step {number} {reason}"
    return None


def spelled(step: Invocation) -> str:
    return f"`{step.command}`" + ("" if step.folder == "." else f" in {step.folder}")


def origin_of(routine: Routine) -> str:
    cited = (f"{session} ({datetime.fromisoformat(at).astimezone():%m-%d %H:%M})" for session, at in routine.cites)
    corrected = f" You corrected it on {routine.corrected_at.astimezone():%m-%d}." if routine.corrected_at else ""
    return f"Learned from sessions {', '.join(cited) or 'that are forgotten'}.{corrected}"


def card_of(routine: Routine) -> str:
    steps = (f"{number} {spelled(step)}" for number, step in enumerate(routine.invocations, 1))
    lines = [*steps, origin_of(routine), *filter(None, [flaw_in(routine.invocations)])]
    return "\n  ".join([f"Routine {routine.name} ({routine.state}):", *lines])


def actions_of(routine: Routine) -> tuple[str, ...]:
    verbs = ("edit", "forget") if flaw_in(routine.invocations) else _ACTIONS[routine.state]
    return tuple(f"routine {verb} {routine.name}" for verb in verbs)
