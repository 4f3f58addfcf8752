"""The task that downloads the speech model. It is blocked until the user says yes."""

from dataclasses import dataclass

from pair.config import VoiceConfig
from pair.engine.contract.tasks import TaskKind
from pair.engine.speech import announce, command_prefix
from pair.engine.turn import Turn
from pair.features.tasks.events import TaskAsked, TaskBlocked
from pair.features.voice.jobs import DownloadModel
from pair.models.task import Task, unfinished_tasks, why_no_room
from pair.speech.model_files import with_size

_LIMIT_SECONDS = 6 * 3600


@dataclass(frozen=True)
class _Wanted:
    model: str


def offer(turn: Turn, project: int) -> None:
    wanted = _Wanted(turn.config.voice.model)
    for task in unfinished_tasks(turn.db, project):
        if task.kind == DOWNLOAD.name and task.read(_Wanted) == wanted:
            under_way = f"The speech model is on its way, as task {task.number}."
            announce(turn, project, under_way if task.approved_at else _question(turn, task))
            return
    if reason := why_no_room(turn.db, project):
        announce(turn, project, f"The speech model has to be downloaded, but {reason}", "error")
    else:
        turn.emit(TaskAsked(project, "download the speech model", "speech that needs the model", wanted))


def _question(turn: Turn, task: Task) -> str:
    model, prefix = with_size(task.read(_Wanted).model), command_prefix(turn)
    return f"Speech needs the model {model}. {prefix}approve {task.number} downloads it from Hugging Face, once."


def how_to_answer(turn: Turn, project: int) -> str | None:
    asking = (task for task in unfinished_tasks(turn.db, project) if task.kind == DOWNLOAD.name and task.needs)
    return next((_question(turn, task) for task in asking), None)


def _start(turn: Turn, task: Task) -> None:
    if task.approved_at is None:
        announce(turn, task.project_id, _question(turn, task))
        turn.emit(TaskBlocked(task.project_id, task.id, _question(turn, task), told=True))
    else:
        DownloadModel(task.project_id, task.id, VoiceConfig(model=task.read(_Wanted).model)).start(turn)


DOWNLOAD = TaskKind(name="download", params=_Wanted, recovery="repeat", limit_seconds=_LIMIT_SECONDS, start=_start)
