"""`/gen`, whose requests are tasks and whose pieces are suggestions, and `/undo`, which takes a request back."""

import re
from dataclasses import replace
from typing import cast

from sqlmodel import col

from pair import events, limits
from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.speech import announce, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import (
    editor_for,
    files_of,
    lines_in_editor,
    lines_pointed_at,
    send_change,
    tell_editors,
)
from pair.features.generation.jobs import BufferWanted, Generate, Generated, GenerationFailed, Request
from pair.features.partner.context import SOURCES
from pair.features.partner.tool_handlers import user_tests
from pair.features.suggestions.events import Origin, Suggested, SuggestionDeclined
from pair.features.suggestions.jobs import Piece, PiecesUndone, UndoPieces
from pair.features.suggestions.objections import objection
from pair.features.suggestions.previews import OffersChanged
from pair.features.suggestions.withheld_secrets import change_of
from pair.features.tasks.events import AboutTask, TaskAsked, TaskCancelled, TaskFinished, job_key
from pair.llm.prompt import Part
from pair.models.session import goal_of, latest_session
from pair.models.setting import settings_of
from pair.models.suggestion import SHAPES, TAKEN, Suggestion, on_offer, pieces_of
from pair.models.task import UNFINISHED, Task, latest_tasks, unfinished_tasks
from pair.phrasing import clipped, counted, one_line
from pair.privacy.cleaning import cleaned
from pair.search.constraints import listed, touching

_USAGE = "Say /gen here WHAT, /gen file PATH WHAT, /gen scaffold WHAT or /gen drop."
_PATH_AND_WHAT = re.compile(r"""(?:"([^"]+)"|(\S+))\s+(.+)""", re.DOTALL)
_TITLE_CHARS = 60
_LOOK_BACK = 50

routes = Routes()


def _requests(turn: Turn, project: int, number: str = "") -> list[Task]:
    """Newest first. With `number`, only that one."""
    if number and not re.fullmatch(r"[0-9]{1,9}", number):
        raise PairError("Give the number of a /gen task, or none.")
    which = [Task.number == int(number)] if number else []
    found = latest_tasks(turn.db, project, _LOOK_BACK, col(Task.kind) == "gen", *which)
    if number and not found:
        raise PairError(f"Task {number} is no /gen request.")
    return found


def _untaken(turn: Turn, task: Task) -> list[Suggestion]:
    return [piece for piece in on_offer(turn.db, task.project_id) if piece.task_id == task.id]


@routes.command("gen", "[here WHAT | file PATH WHAT | scaffold WHAT | drop [N]]", choices=[*SHAPES, "drop"])
def gen(turn: Turn, project: int, argument: str) -> None:
    """Have the Partner write code at the cursor or over the selection, a file, or several, for you to review. Alone,
    it shows what waits; `drop` drops that."""
    shape, what = [*cleaned(argument).split(maxsplit=1), "", ""][:2]
    shape = shape.lower()
    if not shape:
        _show_waiting(turn, project)
    elif shape == "drop":
        _drop(turn, project, what)
    elif shape not in SHAPES or not what:
        raise PairError(_USAGE)
    elif turn.config.model is None:
        raise PairError("/gen needs a model. `pair setup` finds one.")
    else:
        request = _request(turn, project, shape, what)
        title = clipped(one_line(f"gen {shape} {what}"), _TITLE_CHARS)
        turn.emit(events.Work(project))
        turn.emit(TaskAsked(project, title, f"/gen {argument}", request))


def _request(turn: Turn, project: int, shape: str, what: str) -> Request:
    if shape == "scaffold":
        return Request(shape, what)
    if shape == "file":
        if (found := _PATH_AND_WHAT.fullmatch(what)) is None:
            raise PairError(_USAGE)
        return Request(shape, found[3], found[1] or found[2])
    file, first, last, is_selected = lines_pointed_at(turn, project)
    request = Request(shape, what, file, first, last, selected=is_selected)
    lines = lines_in_editor(turn, project, file)
    return request if lines is None else replace(request, checksum=request.checksum_in(lines))


def _show_waiting(turn: Turn, project: int) -> None:
    lines = []
    for task in reversed(_requests(turn, project)):
        if task.state in UNFINISHED:
            lines.append(f"Task {task.number}, {task.title}: {task.progress or task.state}")
        elif pieces := _untaken(turn, task):
            lines += [f"Task {task.number}, {task.title}:", *(f"  {piece.file}" for piece in pieces)]
            pieces[0].shown_at = None
    reply(turn, project, "\n".join(lines) or f"Nothing waits. {_USAGE}")
    turn.emit_last(OffersChanged(project))


def _call_off(turn: Turn, task: Task) -> int:
    """Stop it and drop its untaken pieces. Returns how many pieces that was."""
    pieces = _untaken(turn, task)
    for piece in pieces:
        turn.emit(SuggestionDeclined(task.project_id, piece.id))
    turn.emit(TaskCancelled(task.project_id, task.id))
    return len(pieces)


def _drop(turn: Turn, project: int, number: str) -> None:
    requests = _requests(turn, project, number)
    running = sum(task.state in UNFINISHED for task in requests)
    dropped = sum(_call_off(turn, task) for task in requests)
    stopped = f", and stopped {counted(running, 'request')}" if running else ""
    reply(turn, project, f"Dropped {counted(dropped, 'piece')}{stopped}." if dropped or running else "Nothing waits.")


def _start(turn: Turn, task: Task) -> None:
    project = task.project_id
    request, session = task.read(Request), latest_session(turn.db, project)
    if turn.config.model is None:
        turn.emit(GenerationFailed(project, task.id, "No model is set up any more."))
        return
    goal = (goal_of(turn.db, session).text or "") if session else ""
    rules = listed(touching(turn.db, project, filter(None, [request.file]), f"{request.what} {goal}"))
    off = settings_of(turn.db, project).sources_off
    texts = {name: text for name, text in (("goal", goal), ("constraints", rules)) if text and name not in off}
    briefing = tuple(Part(SOURCES[name], text, 1) for name, text in texts.items())
    files, tests = files_of(turn, project), user_tests(turn, project)
    Generate(project, task.id, turn.config.model, request, files, briefing, tests).start(turn)
    if task.starts == 1:
        announce(turn, project, f"Task {task.number} is writing. /cancel {task.number} stops it.", topic="task")


GEN = TaskKind(name="gen", params=Request, recovery="repeat", limit_seconds=limits.GEN_SECONDS, start=_start)


@routes.on(BufferWanted, events.BufferRead)
def hand_buffers(turn: Turn, event: BufferWanted | events.BufferRead) -> None:
    """Resume each request that waits for an editor to send the text of its file."""
    project = event.project
    for task in unfinished_tasks(turn.db, project):
        if task.kind == GEN.name and lines_in_editor(turn, project, task.read(Request).file) is not None:
            turn.resume(job_key(task.id), files_of(turn, project))


def _running(turn: Turn, event: AboutTask) -> Task | None:
    task = turn.db.get(Task, event.task)
    return task if task and task.state == "running" else None


@routes.on(Generated)
def offer_pieces(turn: Turn, event: Generated) -> None:
    task, project = _running(turn, event), event.project
    if task is None:
        return
    origin, left_out, files = cast(Origin, task.read(Request).shape), list(event.left_out), []
    for change, title in event.pieces:
        suggested = Suggested(project, change, title, origin, task=task.id, tried=event.tried)
        if reason := objection(turn, suggested):
            left_out.append(f"{change.file}: {reason}")
        else:
            files.append(change.file)
            turn.emit(suggested)
    if not files:
        turn.emit(GenerationFailed(project, task.id, " ".join(left_out)))
        return
    result = f"{counted(len(files), 'piece')} to review: {', '.join(files)}."
    if origin == "scaffold":
        announce(turn, project, "\nLeft out: ".join([f"Task {task.number} has {result}", *left_out]))
    turn.emit(TaskFinished(project, task.id, succeeded=True, result=result, told=True))


@routes.on(GenerationFailed)
def explain(turn: Turn, event: GenerationFailed) -> None:
    if task := _running(turn, event):
        announce(turn, event.project, f"Task {task.number} made nothing: {event.reason}", "error", topic="task")
        turn.emit(TaskFinished(event.project, task.id, succeeded=False, result=event.reason, told=True))


@routes.command("undo", "[N]")
def undo(turn: Turn, project: int, number: str) -> None:
    """Take back the latest /gen request, or that of task N. A piece that you have changed since stays."""
    for task in _requests(turn, project, number):
        taken = [piece for piece in pieces_of(turn.db, [task.id]) if piece.state in TAKEN]
        if taken or task.state in UNFINISHED or _untaken(turn, task):
            if not all(piece.is_whole_file for piece in taken):
                editor_for(turn, project)
            _call_off(turn, task)
            taken.sort(key=lambda piece: (piece.taken_at, piece.id), reverse=True)
            pieces = [Piece(one.id, change_of(turn, one), one.is_whole_file, one.folders_made) for one in taken]
            turn.start(f"undo:{task.id}", project, UndoPieces(project, task.id, files_of(turn, project), pieces))
            return
    raise PairError("No /gen request has anything to take back.")


@routes.on(PiecesUndone)
def tell_undone(turn: Turn, event: PiecesUndone) -> None:
    project, task = event.project, turn.db.get(Task, event.task)
    for file in event.on_disk.values():
        tell_editors(turn, project, file)
    if task is None:
        return
    back, left = list(event.on_disk.values()), list(event.left)
    for change in event.in_editor.values():
        if turn.live.editor(project):
            send_change(turn, project, editor_for(turn, project), change)
            back.append(f"{change.file} (not saved)")
        else:
            left.append(f"Neovim has closed, so {change.file} stays as it is.")
    done = f"Took back task {task.number}: {', '.join(back)}." if back else ""
    words = " ".join(filter(None, [done, *left]))
    announce(turn, project, words or f"Dropped task {task.number}, of which nothing was taken.")
