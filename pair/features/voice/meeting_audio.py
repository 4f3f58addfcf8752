"""A meeting's audio: the microphone while it runs, and a recording, which a task transcribes."""

from dataclasses import dataclass
from pathlib import Path

from pair import limits
from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.speech import announce, reply
from pair.engine.turn import Turn
from pair.features.meetings.events import AudioDue, AudioUnwanted, LinesHeard, ListenAsked, Transcribed
from pair.features.meetings.record import transcript_of
from pair.features.tasks.events import TaskAsked, TaskCancelled, TaskFinished, TaskMoved
from pair.features.voice import download
from pair.features.voice.events import RecordingRead
from pair.features.voice.handlers import switch_on
from pair.features.voice.jobs import ReadRecording
from pair.machines.listening import LISTENING
from pair.models.listening import Listening, listenings_of
from pair.models.meeting import Meeting
from pair.models.task import Task, unfinished_tasks, why_no_room
from pair.phrasing import counted
from pair.privacy.plain import plain

routes = Routes()


@dataclass(frozen=True)
class _Recording:
    meeting: int


def _listening_to(turn: Turn, project: int, meeting: int) -> Listening | None:
    return next((one for one in listenings_of(turn.db, project) if one.meeting_id == meeting), None)


@routes.on(ListenAsked)
def listen(turn: Turn, event: ListenAsked) -> None:
    listening = _listening_to(turn, event.project, event.meeting)
    if listening and LISTENING.fire(turn, listening, "stop"):
        reply(turn, event.project, "The microphone is off, and the meeting goes on.")
    else:
        switch_on(turn, event.project, event.meeting)
        text = "Pair listens until the meeting ends, and keeps no audio. Let the others know."
        reply(turn, event.project, text, actions="/meeting end · /meeting listen stops listening")


@routes.on(AudioDue)
def transcribe(turn: Turn, event: AudioDue) -> None:
    """Once a meeting is over, first the microphone's last words become text, and then its recording does."""
    meeting = turn.db.get(Meeting, event.meeting)
    if meeting is None or meeting.state != "transcribing":
        return
    if listening := _listening_to(turn, event.project, meeting.id):
        LISTENING.fire(turn, listening, "stop")
        turn.owe("meeting")
    elif meeting.recording and not (reason := why_no_room(turn.db, event.project)):
        title = f"transcribe {plain(Path(meeting.recording).name)}"
        turn.emit(TaskAsked(event.project, title, f"/meeting, with {meeting.recording}", _Recording(meeting.id)))
    else:
        if meeting.recording:
            announce(turn, event.project, f"The recording is not transcribed: {reason}", "error")
        turn.emit(Transcribed(event.project, meeting.id))


@routes.on(AudioUnwanted)
def stop(turn: Turn, event: AudioUnwanted) -> None:
    if listening := _listening_to(turn, event.project, event.meeting):
        LISTENING.fire(turn, listening, "drop")
    for task in unfinished_tasks(turn.db, event.project):
        if task.kind == RECORDING.name and task.read(_Recording).meeting == event.meeting:
            turn.emit(TaskCancelled(event.project, task.id))


def _start(turn: Turn, task: Task) -> None:
    meeting = turn.db.get(Meeting, task.read(_Recording).meeting)
    if source := meeting and transcript_of(turn, meeting):
        ReadRecording(task.project_id, task.id, turn.config.voice, source).start(turn)
        turn.emit(TaskMoved(task.project_id, task.id, "transcribing"))
    else:
        turn.emit(TaskCancelled(task.project_id, task.id))


def _introduce(turn: Turn, task: Task) -> None:
    if turn.client and turn.client.kind != "cli":
        text = f"Task {task.number} will {task.title}, and the notes follow."
        reply(turn, task.project_id, text, actions=f"/working · /cancel {task.number}")


@routes.on(TaskMoved)
def show_progress(turn: Turn, event: TaskMoved) -> None:
    task = turn.db.get(Task, event.task)
    if turn.client and turn.client.kind == "cli" and task and task.kind in (RECORDING.name, download.DOWNLOAD.name):
        turn.send(turn.client, "progress", task=task.number, text=event.progress)


@routes.on(RecordingRead)
def keep(turn: Turn, event: RecordingRead) -> None:
    task = turn.db.get(Task, event.task)
    meeting = task and task.state == "running" and turn.db.get(Meeting, task.read(_Recording).meeting)
    if not meeting or not meeting.recording:
        turn.emit(TaskCancelled(event.project, event.task))
        return
    if event.lacks_model:
        download.offer(turn, event.project)
    elif event.fault and turn.client:
        reply(turn, event.project, event.fault, "error")
    turn.emit(LinesHeard(event.project, meeting.id, plain(Path(meeting.recording).name), event.lines))
    result = event.fault or f"It has {counted(len(event.lines), 'line')}."
    is_told = not event.fault or event.lacks_model or turn.client is not None
    turn.emit(TaskFinished(event.project, event.task, not event.fault, result, told=is_told))


def _go_on(turn: Turn, task: Task) -> None:
    turn.emit(Transcribed(task.project_id, task.read(_Recording).meeting))


RECORDING = TaskKind(
    name="recording",
    params=_Recording,
    recovery="repeat",
    limit_seconds=limits.RECORDING_SECONDS,
    on_queued=_introduce,
    start=_start,
    clean_up=_go_on,
)
