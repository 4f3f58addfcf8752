"""`/investigate`: choosing the failure and its command, and bringing back what the task found."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from sqlmodel import col, select

from pair import events
from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.speech import announce, on_wire, reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.investigations.jobs import ClearAway, Investigate, Investigated
from pair.features.investigations.rerunning import only_checks, reads_as_command
from pair.features.remarks.events import GateCheck
from pair.features.runs.rerun import without_watcher
from pair.features.suggestions.events import Suggested
from pair.features.suggestions.withheld_secrets import as_written, for_storing
from pair.features.tasks.events import TaskAsked, TaskBlocked, TaskFinished
from pair.git.worktrees import folder_for
from pair.models.run import Check, Run, checks_of, shell_of
from pair.models.session import latest_session
from pair.models.setting import settings_of
from pair.models.task import Task, latest_tasks, unfinished_tasks
from pair.models.typed_json import to_stored
from pair.place import Place
from pair.privacy.cleaning import cleaned_line
from pair.privacy.masking import mask
from pair.privacy.plain import plain
from pair.privacy.stored_commands import why_altered
from pair.readers.reading import Failure
from pair.readers.scope import Invocation
from pair.search.constraints import listed, touching
from pair.workspace.change import Change
from pair.workspace.file_names import TEST_WORDS, words

_KIND = "investigation"
_LIMIT_SECONDS = 3600
_TITLE_CHARS = 60
_LATELY = 5
_SETUP = re.compile(r"""--setup[\s=]+(?:"([^"]*)"|'([^']*)'|`([^`]*)`)\s*""")
_QUOTED = re.compile(r"`(.+)`", re.DOTALL)
_FILLERS = TEST_WORDS | {"the", "a", "why", "is", "it", "in", "of", "this", "that", "does", "do", "are", "py"}
_FILLERS |= {"fail", "fails", "failing", "failure", "failures", "error", "red", "broken"}
_HOW = "Name a failed test, or give the command between backticks: /investigate `make check`."

routes = Routes()


@dataclass(frozen=True)
class Params:
    command: str
    folder: str
    # The failed test's key, name, place and message, if it is about a test.
    test: tuple[str, str, Place | None, str] | None
    # Whether the user typed the command, and whether it needs their approval before it runs.
    typed: bool
    asks: bool
    # The test's name, or the command in backticks.
    subject: str = ""
    fix: Change | None = None
    fix_title: str = ""


@dataclass(frozen=True)
class _Subject:
    invocation: Invocation
    # None when the user typed the command here.
    check: Check | None = None

    @property
    def name(self) -> str:
        is_test = self.check and self.check.kind == "test"
        name = cleaned_line(self.check.name if self.check else self.invocation.command)[:_TITLE_CHARS]
        return name if is_test else f"`{name}`"


@routes.command("investigate", '[--setup "CMD"] [WHAT] | --show [N]', choices=("--setup", "--show"))
def investigate(turn: Turn, project: int, argument: str) -> None:
    """Find what broke a red test or a `command`, in a scratch worktree. With no WHAT, the latest failure."""
    what = plain(argument)
    if what.split()[:1] == ["--show"]:
        _show_again(turn, project, what.removeprefix("--show").strip())
        return
    if setup := _SETUP.search(what):
        _remember_setup(turn, project, "".join(setup.groups("")).strip())
        what = (what[: setup.start()] + what[setup.end() :]).strip()
    if what.startswith("--"):
        raise PairError('Say /investigate [--setup "CMD"] [WHAT], with the set-up in quotes, or /investigate --show.')
    subject = _subject(turn, project, what) if what else _latest(turn, project, again=bool(setup))
    if subject:
        _ask(turn, project, subject, f"/investigate {argument}".strip())
    elif not setup:
        raise PairError(f"Nothing has failed in this session. {_HOW}")


def _remember_setup(turn: Turn, project: int, command: str) -> None:
    if mask(command) != command:
        raise PairError("That set-up holds a secret, which Pair does not keep. Take it from a variable or a file.")
    settings = settings_of(turn.db, project)
    settings.setup = command
    turn.db.add(settings)
    reply(
        turn, project, f"Scratch worktrees here are set up with `{command}`." if command else "The set-up is dropped."
    )


def _failures(turn: Turn, project: int) -> list[Check]:
    """What is red, and then what has passed since it failed, as a flaky test may have."""
    session = latest_session(turn.db, project)
    return sorted(checks_of(turn.db, session.id) if session else [], key=lambda check: check.result != "red")


def _of_check(check: Check) -> _Subject:
    return _Subject(Invocation(check.command, check.folder), check)


def _latest(turn: Turn, project: int, again: bool) -> _Subject | None:
    """The latest failure. With `again`, after a new set-up, the typed command whose investigation just failed."""
    for task in latest_tasks(turn.db, project, 1, Task.kind == _KIND) if again else []:
        params = task.read(Params)
        if task.state == "failed" and params.typed:
            return _Subject(Invocation(params.command, params.folder))
    return next(map(_of_check, _failures(turn, project)), None)


def _subject(turn: Turn, project: int, what: str) -> _Subject:
    if re.fullmatch(r"#[0-9]{1,15}", what):
        check = turn.db.get(Check, int(what[1:]))
        if check is None or check.project_id != project:
            raise PairError(f"There is no failure {what} here. {_HOW}")
        return _of_check(check)
    known, quoted = _failures(turn, project), _QUOTED.fullmatch(what)
    if not quoted and (named := next((check for check in known if what in (check.name, check.key)), None)):
        return _of_check(named)
    command = mask(quoted[1].strip() if quoted else what)
    # Typed again, a command that failed still belongs in the folder where it ran.
    if same := next((check for check in known if check.command == command), None):
        return _Subject(Invocation(same.command, same.folder))
    if quoted or reads_as_command(command):
        return _Subject(Invocation(command, "."))
    sought = set(words(what)) - _FILLERS

    def shared(check: Check) -> int:
        return len(sought & set(words(f"{check.key} {check.file or ''}")))

    if known and (shared(best := max(known, key=shared)) or not sought):
        return _of_check(best)
    raise PairError(f"Nothing that has failed goes by that name. {_HOW}")


def _ask(turn: Turn, project: int, subject: _Subject, authority: str) -> None:
    (command, folder), check = subject.invocation, subject.check
    if check and (once := without_watcher(turn.db, check)):
        command = once.on([])
    if reason := why_altered(command):
        raise PairError(f"Its command {reason}")
    test = (check.key, check.name, check.place, check.message) if check and check.kind == "test" else None
    for task in unfinished_tasks(turn.db, project):
        other = task.read(Params) if task.kind == _KIND else None
        if other and (other.subject, other.command) == (subject.name, command):
            raise PairError(f"Task {task.number} is on that already. /cancel {task.number} stops it.")
    run = turn.db.get(Run, check.run_id) if check and check.run_id else None
    is_only_an_agents = run is not None and bool(run.author) and shell_of(turn.db, project, command) is None
    asks = check is not None and (is_only_an_agents or not only_checks(command, was_read_as_tests=bool(test)))
    params = Params(command, folder, test, typed=check is None, asks=asks, subject=subject.name)
    number = Task.next_number(turn.db, project)
    turn.emit(events.Activity(project))
    if not asks:
        reply(turn, project, f"Task {number} runs `{command}` in a scratch worktree. /cancel {number} stops it.")
    turn.emit(TaskAsked(project, f"investigate {subject.name}", authority, params))


def _start(turn: Turn, task: Task) -> None:
    project, params = task.project_id, task.read(Params)
    root, command = root_of(turn, project), params.command
    if params.asks and not task.approved_at:
        needs = f"It would run `{command}` many times, on older commits too, and that may do more than test."
        needs += f" /approve {task.number} lets it, and /cancel {task.number} drops it."
        reply(turn, project, f"Task {task.number} waits for you. {needs}")
        turn.emit(TaskBlocked(project, task.id, needs, told=True))
        return
    failure = Failure(*params.test) if params.test else None
    files = [failure.place.file] if failure and failure.place else []
    typed_in = shell_of(turn.db, project, command)
    job = Investigate(
        project,
        task.id,
        root,
        _folder_of(turn, task),
        Invocation(command, params.folder),
        "sh" if typed_in is None else typed_in,
        failure,
        settings_of(turn.db, project).setup,
        turn.config.private,
        turn.config.model,
        listed(touching(turn.db, project, files, task.title)) if turn.config.model else "",
    )
    job.start(turn)


def _folder_of(turn: Turn, task: Task) -> Path:
    return folder_for(turn.live.data, f"task-{task.id}")


@routes.on(Investigated)
def finish(turn: Turn, event: Investigated) -> None:
    task, finding = turn.db.get(Task, event.task), event.finding
    if task is None or task.state != "running":
        return
    if finding.fix:
        fix = for_storing(turn, f"task:{task.id}", finding.fix)
        task.params = to_stored(replace(task.read(Params), fix=fix, fix_title=finding.fix_title))
    card, action = "\n".join(finding.card), f"investigate --show {task.number}"
    finished = TaskFinished(event.project, task.id, finding.succeeded, finding.result, card, finding.place, action)
    turn.emit(replace(finished, detail=finding.detail))


def _clear_away(turn: Turn, task: Task) -> None:
    """Remove its worktree. Its job does that itself, unless that job died with an earlier daemon."""
    turn.start(f"clear:{task.id}", task.project_id, ClearAway(root_of(turn, task.project_id), _folder_of(turn, task)))


@routes.on(events.Started)
def clear_leftovers(turn: Turn, event: events.Started) -> None:
    """The last daemon may have died between a task's end and its clearing up."""
    stopped = Task.kind == _KIND, col(Task.state).in_(("cancelled", "failed"))
    for task in turn.db.exec(select(Task).where(*stopped).order_by(col(Task.ended_at).desc()).limit(_LATELY)):
        _clear_away(turn, task)


def _show_again(turn: Turn, project: int, number: str) -> None:
    known = latest_tasks(turn.db, project, 50, Task.kind == _KIND)
    task = next((task for task in known if number in ("", str(task.number))), None)
    if task is None:
        raise PairError("There is no such investigation." if known else "There has been no investigation here.")
    news = task.result or task.needs or task.progress
    heading = f"Task {task.number}, {task.title}, {task.state}" + (f": {news}" if news else "")
    _show(turn, task, f"{heading}\n{task.evidence}".strip())
    if task.ended_at:
        task.told_at = task.told_at or turn.now
        turn.emit_last(GateCheck(project))


def _show(turn: Turn, task: Task, card: str) -> None:
    announce(turn, task.project_id, card, "card", place=on_wire(turn, task.project_id, task.place))
    params = task.read(Params)
    if params.fix:
        change = as_written(turn, f"task:{task.id}", params.fix)
        suggested = Suggested(task.project_id, change, params.fix_title, "task", task=task.id, mends_regression=True)
        turn.emit(replace(suggested, tried=f"`{params.command}` passed with this, on the files as they were saved"))


INVESTIGATION = TaskKind(
    name=_KIND,
    params=Params,
    recovery="repeat",
    limit_seconds=_LIMIT_SECONDS,
    start=_start,
    clean_up=_clear_away,
    on_announced=lambda turn, task: _show(turn, task, task.evidence),
)
