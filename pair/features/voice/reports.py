"""The microphone, and the progress of transcribing or downloading, for the status."""

from pair.engine.contract.status import Status
from pair.engine.turn import Turn
from pair.features.voice.download import DOWNLOAD
from pair.features.voice.meeting_audio import RECORDING
from pair.models.listening import listenings_of
from pair.models.task import unfinished_tasks


def fill_status(turn: Turn, project: int, status: Status) -> None:
    for task in unfinished_tasks(turn.db, project):
        if task.kind in (DOWNLOAD.name, RECORDING.name) and task.state == "running":
            status.progress = task.progress or None
    for listening in listenings_of(turn.db, project):
        status.listening = "meeting" if listening.meeting_id else "question"
        status.microphone = listening.state == "recording"
        if not status.microphone:
            status.progress = "transcribing"
