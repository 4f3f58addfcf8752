"""`/routine`, and the task that runs one."""

import re
from dataclasses import dataclass
from functools import partial

from pair import events
from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.speech import draft_command, reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.remarks.events import GateCheck
from pair.features.routines.jobs import ROUTINE_SECONDS, RunRoutine, end_leftovers
from pair.features.routines.learning import actions_of, card_of, flaw_in
from pair.features.routines.sequences import MOST_STEPS, SESSIONS
from pair.features.tasks.events import TaskAsked, TaskCancelled, TaskFinished
from pair.jobs.call import Call
from pair.machines.routine import ROUTINE
from pair.models.database import Db
from pair.models.routine import Routine, routines_of
from pair.models.run import shell_of
from pair.models.task import Task, unfinished_tasks
from pair.privacy.masking import mask
from pair.privacy.plain import plain
from pair.readers.command import split_at_semicolons
from pair.readers.scope import Invocation

_VERBS = ("accept", "decline", "edit", "rename", "forget", "run")
# With no name, these verbs mean the only routine in that state.
_UNNAMED = {"accept": "proposed", "decline": "proposed", "run": "accepted"}
_NAME = re.compile(r"\w[\w.-]{0,39}")
_ONE_STEP = re.compile(r"(\+?)([0-9]{1,4})(?:\s+(.+))?", re.DOTALL)

routes = Routes()


@routes.command("routine", "[accept|decline|edit|rename|forget|run NAME]", choices=_VERBS)
def routine_command(turn: Turn, project: int, argument: str) -> None:
    """List the sequences of commands that Pair has learned; accept, correct or run one."""
    verb, name, rest = [*argument.split(maxsplit=2), "", "", ""][:3]
    verb = verb.lower()
    if not verb:
        _list(turn, project)
        return
    if verb not in _VERBS or (rest and verb not in ("edit", "rename")):
        raise PairError(f"Say /routine, or /routine {'|'.join(_VERBS)} NAME.")
    routine = _named(turn, project, name, verb)
    match verb:
        case "run":
            _run(turn, routine)
        case "edit":
            _edit(turn, routine, rest)
        case "rename":
            _rename(turn, routine, rest.lower())
        case _:
            _answer(turn, routine, verb)


def _answer(turn: Turn, routine: Routine, trigger: str) -> None:
    """Report the user's answer to the table. Any but `accept` also stops the runs that rested on their acceptance."""
    project = routine.project_id
    if not ROUTINE.fire(turn, routine, trigger):
        raise PairError(f"{flaw_in(routine.invocations)} /routine edit {routine.name} changes it.")
    turn.emit_last(GateCheck(project))
    if trigger != "accept":
        for task in runs_of(turn.db, project, routine.id):
            reply(turn, project, f"Task {task.number}, {task.title}, is cancelled.")
            turn.emit(TaskCancelled(project, task.id))


def _list(turn: Turn, project: int) -> None:
    if known := routines_of(turn.db, project):
        actions = " · ".join(f"/{actions_of(routine)[0]}" for routine in known[-3:])
        reply(turn, project, "\n".join(map(card_of, known)), "card", actions=actions)
    else:
        reply(
            turn, project, f"No routines yet. Pair proposes one when you run the same commands in {SESSIONS} sessions."
        )


def _named(turn: Turn, project: int, name: str, verb: str) -> Routine:
    known = {routine.name: routine for routine in routines_of(turn.db, project)}
    meant = [one for one in known.values() if one.state == _UNNAMED.get(verb)]
    if not name and len(meant) == 1:
        return meant[0]
    if name.lower() not in known:
        raise PairError(f"Name one of the routines: {', '.join(known)}." if known else "There are no routines yet.")
    return known[name.lower()]


def _rename(turn: Turn, routine: Routine, name: str) -> None:
    if not _NAME.fullmatch(name) or mask(name) != name:
        raise PairError(f"Say /routine rename {routine.name} NAME, with one word of up to 40 characters.")
    if any(other.name == name and other is not routine for other in routines_of(turn.db, routine.project_id)):
        raise PairError(f"There is a routine {name} already.")
    reply(turn, routine.project_id, f"Routine {routine.name} is now {name}.")
    routine.name = name


def _edit(turn: Turn, routine: Routine, text: str) -> None:
    if not text:
        line = f"routine edit {routine.name} " + "; ".join(_as_one(step.command) for step in routine.invocations)
        draft_command(turn, routine.project_id, line)
        return
    steps = _corrected(routine.invocations, plain(text))
    if not 1 <= len(steps) <= MOST_STEPS:
        raise PairError(f"A routine has 1 to {MOST_STEPS} steps. /routine forget {routine.name} drops it.")
    # A flawed step that was there already may wait for the next correction.
    typed = [Invocation("" if step in routine.invocations else mask(step.command), step.folder) for step in steps]
    if flaw := flaw_in(typed):
        raise PairError(flaw)
    if steps == routine.invocations:
        raise PairError(f"Those are the steps of {routine.name} already.")
    routine.steps = list(steps)
    _answer(turn, routine, "correct")


def _as_one(command: str) -> str:
    return f"({command})" if split_at_semicolons(command)[1:] else command


def _corrected(steps: list[Invocation], text: str) -> list[Invocation]:
    """`N COMMAND` replaces a step, `+N COMMAND` inserts one, `N` alone drops one, and `A; B` replaces them all."""
    if found := _ONE_STEP.fullmatch(text):
        inserts, at, command = bool(found[1]), int(found[2]) - 1, found[3]
        if not 0 <= at < len(steps) + bool(command) or (inserts and not command):
            raise PairError(
                f"It has steps 1 to {len(steps)}. N COMMAND replaces one, +N COMMAND adds one, N drops one."
            )
        folder = "." if inserts or at == len(steps) else steps[at].folder
        return [*steps[:at], *([Invocation(command, folder)] if command else []), *steps[at + (not inserts) :]]
    left, corrected = list(steps), []
    for command in split_at_semicolons(text):
        same = next((step for step in left if _as_one(step.command) == command), None)
        left = [step for step in left if step is not same]
        corrected.append(same or Invocation(command, "."))
    if len(corrected) == len(steps):
        # A step that was reworded in place stays in its folder.
        return [
            new._replace(folder=old.folder) if old in left else new for old, new in zip(steps, corrected, strict=True)
        ]
    return corrected


@dataclass(frozen=True)
class RoutineRun:
    routine: int
    # The digest of its commands when the user asked for the run.
    seal: str


def runs_of(db: Db, project: int, routine: int) -> list[Task]:
    unfinished = unfinished_tasks(db, project)
    return [task for task in unfinished if task.kind == RUN.name and task.read(RoutineRun).routine == routine]


def _run(turn: Turn, routine: Routine) -> None:
    project, name = routine.project_id, routine.name
    if not routine.may_run:
        raise PairError(f"Routine {name} does not run until you say /routine accept {name}. /routine shows it.")
    if runs := runs_of(turn.db, project, routine.id):
        raise PairError(
            f"Routine {name} is {runs[0].state} as task {runs[0].number}. /cancel {runs[0].number} stops it."
        )
    number = Task.next_number(turn.db, project)
    turn.emit(events.Activity(project))
    reply(turn, project, f"Running routine {name} as task {number}. /cancel {number} stops it.")
    turn.emit(TaskAsked(project, f"routine {name}", f"/routine run {name}", RoutineRun(routine.id, routine.seal)))


def _mark_of(turn: Turn, task: Task) -> str:
    """A value that marks the run's processes. A later daemon gets the same one, and no other run does."""
    return f"{turn.live.data}:{task.id}:{task.created_at.timestamp()}"


def _shells_of(turn: Turn, routine: Routine) -> list[str]:
    """A step that was only ever typed into the chat has the shell of the others, or else the login shell."""
    shells = [shell_of(turn.db, routine.project_id, step.command) for step in routine.invocations]
    usual = next(filter(None, shells), "")
    return [shell or usual for shell in shells]


def _start(turn: Turn, task: Task) -> None:
    project, asked = task.project_id, task.read(RoutineRun)
    routine = turn.db.get(Routine, asked.routine)
    if routine and routine.may_run and routine.seal == asked.seal:
        root, steps, shells = root_of(turn, project), routine.invocations, _shells_of(turn, routine)
        RunRoutine(project, task.id, root, steps, shells, turn.config.private, _mark_of(turn, task)).start(turn)
    else:
        turn.emit(TaskFinished(project, task.id, False, "Its commands changed after you asked for it."))


def _end_leftovers(turn: Turn, task: Task) -> None:
    """End a cancelled run's processes, in case its job died with an earlier daemon before it could."""
    if task.state == "cancelled":
        turn.start(f"clear:{task.id}", task.project_id, Call(partial(end_leftovers, _mark_of(turn, task))))


RUN = TaskKind(
    name="routine",
    params=RoutineRun,
    recovery="inspect",
    limit_seconds=ROUTINE_SECONDS,
    start=_start,
    clean_up=_end_leftovers,
)
