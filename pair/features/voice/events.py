"""What the jobs of speech report."""

from pair.events import InProject
from pair.features.tasks.events import AboutTask
from pair.speech.messages import Said


def job_key(listening: int) -> str:
    return f"listening:{listening}"


class AboutListening(InProject):
    listening: int


class MicrophoneOn(AboutListening):
    """The job waits to be resumed with a `SwitchOff`."""


class SwitchOff:
    """The reply that stops the recorder."""


class MicrophoneOff(AboutListening):
    pass


class HeardInMeeting(AboutListening):
    said: Said


class ListeningEnded(AboutListening):
    question: str = ""
    fault: str = ""
    lacks_model: bool = False


class RecordingRead(AboutTask):
    said: tuple[Said, ...] = ()
    fault: str = ""
    lacks_model: bool = False


class Progressed(AboutTask):
    progress: str


class ListeningClosed(InProject):
    """A meeting's listening is over, however it ended."""

    meeting: int
