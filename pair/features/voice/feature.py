"""What the voice feature brings to the daemon."""

from pair.engine.contract.forget import Forget
from pair.engine.feature import Feature
from pair.features.voice import download, handlers, meeting_audio, reading_aloud, reports
from pair.machines.listening import LISTENING

FEATURE = Feature(
    routes=[handlers.routes, meeting_audio.routes, reading_aloud.routes],
    machines=[LISTENING],
    after=["partner", "meetings", "tasks"],
    tasks=[download.DOWNLOAD, meeting_audio.RECORDING],
    forget=Forget(stop_project=handlers.stop_project),
    how_to_answer=download.how_to_answer,
    status=reports.fill_status,
)
