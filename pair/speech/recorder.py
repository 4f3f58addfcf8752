"""The program that has the microphone. It writes to a pipe, and the warden ends it if Pair is killed."""

import asyncio
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pair.config import VoiceConfig
from pair.errors import PairError
from pair.limits import RECORDING_SECONDS
from pair.phrasing import clipped, sentence
from pair.processes.command_line import argv_of
from pair.processes.run import Sink, base_environment, run

# Each writes bare 16-bit samples at 16 kHz, or those in a WAV.
_OF_THE_SYSTEM = (
    "pw-record --rate 16000 --channels 1 --format s16 -",
    "parec --raw --rate 16000 --channels 1 --format s16le --latency-msec 50",
    "arecord -q -t raw -r 16000 -c 1 -f S16_LE",
    "sox -q -d -t raw -r 16000 -c 1 -b 16 -e signed-integer -L -",
)
_OWN = '"voice.record"'
_COMPLAINT_BYTES = 2000


@dataclass(frozen=True)
class Recorder:
    name: str
    argv: Sequence[str]


def command(voice: VoiceConfig) -> Recorder:
    if voice.record:
        return Recorder(_OWN, argv_of(voice.record))
    for argv in map(str.split, _OF_THE_SYSTEM):
        if shutil.which(argv[0], path=base_environment().get("PATH")):
            return Recorder(argv[0], argv)
    raise PairError('There is no recorder: install pw-record, parec, arecord or sox, or set "voice.record".')


async def record(recorder: Recorder, on_audio: Sink, until: asyncio.Event) -> None:
    """Run the recorder until it ends or `until` is set. It is gone when this returns."""
    complaint = bytearray()

    def complain(said: bytes) -> None:
        complaint[:] = (complaint + said)[-_COMPLAINT_BYTES:]

    running = asyncio.create_task(run(recorder.argv, Path("/"), RECORDING_SECONDS, on_audio, complain))
    waiting = asyncio.create_task(until.wait())
    try:
        await asyncio.wait([running, waiting], return_when=asyncio.FIRST_COMPLETED)
    finally:
        waiting.cancel()
        running.cancel()
        await asyncio.wait([running])
    if not running.cancelled() and (fault := running.exception() or running.result()):
        last = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        reason = last or (f"exit {fault}" if isinstance(fault, int) else str(fault))
        mend = "" if recorder.name == _OWN else f" To use another, set {_OWN}."
        raise PairError(sentence(f"The recorder, {recorder.name}, failed: {clipped(reason, 200)}") + mend)
