"""`/listen`: switching the microphone on and off, and asking what was heard."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announcing_surface, from_editor, reply, root_of, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import files_of
from pair.features.meetings.events import AudioDue, AudioUnwanted
from pair.features.partner.answers import MOST_WAITING
from pair.features.voice import download
from pair.features.voice.events import (
    AboutListening,
    ListeningEnded,
    MicrophoneOff,
    MicrophoneOn,
    SwitchOff,
    job_key,
)
from pair.features.voice.jobs import Listen
from pair.features.voice.reading_aloud import SPEAKING
from pair.machines.listening import LISTENING
from pair.models.database import Db
from pair.models.listening import Listening, listenings_of, open_listening
from pair.models.meeting import Meeting
from pair.models.message import unanswered
from pair.models.session import live_session

# In Neovim, each line about a listening takes the place of the one before.
_TOPIC = "listen"

routes = Routes()


@LISTENING.action
def switch_off(listening: Listening, turn: Turn) -> None:
    listening.stopped_at = turn.clock
    turn.resume(job_key(listening.id), SwitchOff())


@LISTENING.action
def close(listening: Listening, turn: Turn) -> None:
    turn.cancel(job_key(listening.id))
    if listening.meeting_id:
        turn.emit(AudioDue(listening.project_id, listening.meeting_id))


@LISTENING.action
def time_out(listening: Listening, turn: Turn) -> None:
    _tell(turn, listening, 'Transcribing took too long. A smaller "voice.model" is faster.', "error")
    close(listening, turn)


def _tell(turn: Turn, listening: Listening, text: str, kind: str = "say") -> None:
    say(turn, listening.project_id, text, kind, listening.surface, topic=_TOPIC)


def switch_on(turn: Turn, project: int, meeting: int | None) -> None:
    if turn.client is None or turn.client.kind not in ("chat", "nvim"):
        raise PairError("Only you can switch the microphone on, in the chat or in Neovim.")
    if other := open_listening(turn.db):
        what = "a meeting" if other.meeting_id else "a question"
        where = "" if other.project_id == project else f" in {root_of(turn, other.project_id).name}"
        raise PairError(f"Pair is still {other.state} {what}{where}.")
    listening = Listening(project_id=project, meeting_id=meeting, began_at=turn.clock, surface=announcing_surface(turn))
    LISTENING.create(turn, listening)
    session = live_session(turn.db, project)
    cursor, lane = session.cursor if session else None, "meeting" if meeting else "answer"
    job = Listen(project, listening.id, meeting, turn.clock, turn.config.voice, files_of(turn, project), cursor, lane)
    turn.cancel(SPEAKING)
    turn.start(job_key(listening.id), project, job)


@routes.command("listen")
def listen(turn: Turn, project: int, argument: str) -> None:
    """Ask a question aloud. The same command, a silence or 60 seconds ends it, and Esc drops it."""
    if argument:
        raise PairError("That command takes no argument.")
    if not any(LISTENING.fire(turn, listening, "stop") for listening in listenings_of(turn.db, project)):
        switch_on(turn, project, None)
        if from_editor(turn):
            reply(turn, project, "Listening. A pause or :Pair listen asks it, and Esc drops it.", topic=_TOPIC)


def _still_open(turn: Turn, event: AboutListening) -> Listening | None:
    listening = open_listening(turn.db)
    return listening if listening and listening.id == event.listening else None


@routes.on(MicrophoneOn)
def catch_up(turn: Turn, event: MicrophoneOn) -> None:
    """It may have been stopped or forgotten before its job came to wait for that."""
    listening = _still_open(turn, event)
    if listening is None or listening.state != "recording":
        turn.resume(job_key(event.listening), SwitchOff())


@routes.on(MicrophoneOff)
def note_pause(turn: Turn, event: MicrophoneOff) -> None:
    if (listening := _still_open(turn, event)) and LISTENING.fire(turn, listening, "stop") and listening.meeting_id:
        why = "the recorder ended, or the model could not keep up"
        _tell(turn, listening, f"Pair no longer listens to the meeting: {why}.", "error")


@routes.on(ListeningEnded)
def finish(turn: Turn, event: ListeningEnded) -> None:
    if (listening := _still_open(turn, event)) is None:
        return
    LISTENING.fire(turn, listening, "fail" if event.fault or event.lacks_model else "finish")
    if event.lacks_model:
        download.offer(turn, event.project)
    elif event.fault:
        _tell(turn, listening, event.fault, "error")
    elif event.question:
        _ask(turn, event.project, event.question)
    elif listening.meeting_id is None:
        _tell(turn, listening, "Pair heard no speech, so nothing was asked.")


def _ask(turn: Turn, project: int, question: str) -> None:
    """It goes past the sorting of chat lines, so nothing that is said in the room can be more than a question."""
    if len(unanswered(turn.db, project)) >= MOST_WAITING:
        reply(
            turn, project, f"{MOST_WAITING} questions are waiting already, so this was not asked: {question}", "error"
        )
        return
    if from_editor(turn):
        reply(turn, project, f"Heard: {question}", topic=_TOPIC)
    turn.emit(events.Activity(project))
    turn.emit(events.Spoke(project, question))
    turn.emit(events.Asked(project, question))


@routes.on(events.StopAsked)
def drop(turn: Turn, event: events.StopAsked) -> None:
    for listening in listenings_of(turn.db, event.project):
        if listening.meeting_id is None and LISTENING.fire(turn, listening, "drop"):
            _tell(turn, listening, "Dropped. The microphone is off.")


@routes.on(events.Left)
def leave(turn: Turn, event: events.Left) -> None:
    """With no editor or chat left, nothing would show that the microphone is on."""
    if not turn.live.attached(event.project):
        for listening in listenings_of(turn.db, event.project):
            LISTENING.fire(turn, listening, "stop" if listening.meeting_id else "drop")


@routes.on(events.Started)
def own_up(turn: Turn, event: events.Started) -> None:
    if listening := open_listening(turn.db):
        lost = "What it had transcribed of the meeting is kept" if listening.meeting_id else "Nothing was asked"
        _tell(turn, listening, f"Pair stopped while it listened, and the microphone is off. {lost}.", "error")
        LISTENING.fire(turn, listening, "fail")


@routes.on(events.Forgot)
def notice_loss(turn: Turn, event: events.Forgot) -> None:
    for listening in listenings_of(turn.db, event.project):
        if listening.meeting_id and turn.db.get(Meeting, listening.meeting_id) is None:
            LISTENING.fire(turn, listening, "drop")


def stop_project(db: Db, project: int) -> list[events.Event]:
    """A project that is being forgotten must not leave the microphone on."""
    return [AudioUnwanted(project, one.meeting_id) for one in listenings_of(db, project) if one.meeting_id]
