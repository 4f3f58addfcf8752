"""What the jobs of speech report."""

from pair.events import InProject
from pair.features.tasks.events import AboutTask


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


class ListeningEnded(AboutListening):
    question: str = ""
    fault: str = ""
    lacks_model: bool = False


class RecordingRead(AboutTask):
    # As in `LinesHeard`.
    lines: tuple[tuple[str, str], ...] = ()
    fault: str = ""
    lacks_model: bool = False
