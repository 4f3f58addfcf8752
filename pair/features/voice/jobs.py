"""The slow parts of speech: listening, transcribing a recording, and downloading the model."""

import asyncio
from datetime import datetime, timedelta

from pair.config import VoiceConfig
from pair.engine.effects import Job, World
from pair.features.meetings.events import LinesHeard
from pair.features.meetings.jobs import TranscriptFile
from pair.features.meetings.transcript import refuse_if_private
from pair.features.tasks.events import TaskFinished
from pair.features.tasks.jobs import TaskJob
from pair.features.voice import events
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.speech import hints, transcriber
from pair.speech.messages import News, Paused, Progress, Said
from pair.speech.model_files import NotDownloadedError
from pair.workspace.files import Files


class Listen(Job):
    project: int
    listening: int
    # None when it listens for a question.
    meeting: int | None
    began_at: datetime
    voice: VoiceConfig
    files: Files
    cursor: Place | None
    lane: str | None

    async def run(self, world: World) -> events.ListeningEnded:
        ids, until, question = (self.project, self.listening), asyncio.Event(), []

        def tell(news: News) -> None:
            if isinstance(news, Paused):
                world.report(events.MicrophoneOff(*ids))
            elif isinstance(news, Said) and self.meeting:
                line = f"{(self.began_at + timedelta(seconds=news.seconds)).astimezone():%H:%M}", cleaned(news.text)
                world.report(LinesHeard(self.project, self.meeting, "microphone", (line,)))
            elif isinstance(news, Said):
                question.append(news.text)

        names = None if self.meeting else await asyncio.to_thread(self._hints)
        # A meeting may go on for hours, so the command that began listening to it is done by then.
        waiting = asyncio.create_task(world.ask(events.MicrophoneOn(*ids), events.SwitchOff, of_user=names is None))
        waiting.add_done_callback(lambda _: until.set())
        try:
            await transcriber.listen(self.voice, until, tell, names)
        except NotDownloadedError:
            return events.ListeningEnded(*ids, lacks_model=True)
        finally:
            waiting.cancel()
        return events.ListeningEnded(*ids, hints.respelled(" ".join(question), names or ()))

    def failed(self, reason: str) -> events.ListeningEnded:
        return events.ListeningEnded(self.project, self.listening, fault=reason)

    def _hints(self) -> tuple[str, ...]:
        return hints.near(self.files.lines(self.cursor.file) or [], self.cursor.line) if self.cursor else ()


class ReadRecording(TaskJob):
    lane = "meeting"

    voice: VoiceConfig
    source: TranscriptFile

    async def run(self, world: World) -> events.RecordingRead:
        lines: list[tuple[str, str]] = []

        def tell(news: News) -> None:
            if isinstance(news, Said):
                lines.append((str(timedelta(seconds=int(news.seconds))).zfill(8), cleaned(news.text)))
            elif isinstance(news, Progress):
                of = f" of {news.total / 60:.0f}" if news.total else ""
                self.progress(world, f"transcribed {news.done / 60:.0f}{of} min")

        await asyncio.to_thread(refuse_if_private, self.source.file, self.source.root, self.source.private)
        try:
            await transcriber.transcribe(self.voice, self.source.file, tell)
        except NotDownloadedError as error:
            return events.RecordingRead(self.project, self.task, fault=str(error), lacks_model=True)
        fault = "" if lines else f"{self.source.file}: nothing is said in it."
        return events.RecordingRead(self.project, self.task, tuple(lines), fault)

    def failed(self, reason: str) -> events.RecordingRead:
        return events.RecordingRead(self.project, self.task, fault=reason)


class DownloadModel(TaskJob):
    voice: VoiceConfig

    async def run(self, world: World) -> TaskFinished:
        def tell(news: News) -> None:
            if isinstance(news, Progress):
                self.progress(world, f"downloaded {news.done / 1e6:.0f} of {(news.total or 0) / 1e6:.0f} MB")

        await transcriber.download(self.voice, tell)
        return TaskFinished(self.project, self.task, True, "The model is here, and Pair can listen.", action="listen")
