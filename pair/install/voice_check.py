"""`pair doctor`'s checks of speech. They download nothing, and leave the microphone alone unless speech is in use."""

import asyncio
import tempfile
import wave
from pathlib import Path

from pair.config import Config
from pair.errors import PairError
from pair.install.finding import Finding, fail, ok, warn
from pair.speech import model_files, recorder, transcriber

_WAIT_SECONDS = 5
_LOAD_SECONDS = 120
# Half a second.
_ENOUGH_BYTES = 16_000
_WAV_HEADER_BYTES = 128


def _is_set_up(config: Config) -> bool:
    return "voice" in config.model_fields_set


def check_model(config: Config) -> Finding:
    try:
        folder = model_files.find(config.voice.model)
    except model_files.NotDownloadedError as error:
        mend = "`/listen` or `pair transcribe` offers to download it."
        return warn(str(error), mend) if _is_set_up(config) else ok(f"{error} {mend}")
    except PairError as error:
        return fail(str(error), "Until then Pair does not listen.") if _is_set_up(config) else ok(str(error))
    with tempfile.NamedTemporaryFile(suffix=".wav") as silence:
        with wave.open(silence.name, "wb") as sound:
            sound.setparams((1, 2, 16_000, 0, "NONE", ""))
            sound.writeframes(bytes(_ENOUGH_BYTES))
        try:
            trying = transcriber.transcribe(config.voice, Path(silence.name), lambda news: None)
            asyncio.run(asyncio.wait_for(trying, _LOAD_SECONDS))
        except (PairError, TimeoutError) as error:
            mend = f'Delete {folder} to get it anew, or set another "voice.model".'
            return fail(str(error) or "The speech model takes too long to load.", mend)
    return ok(f"The speech model {config.voice.model} loads.")


def check_recorder(config: Config) -> Finding | None:
    try:
        model_files.find(config.voice.model)
    except PairError:
        if not _is_set_up(config):
            return None
    try:
        command = recorder.command(config.voice)
        audio = asyncio.run(_sample(command))
    except PairError as error:
        return warn(str(error), "Recordings are still transcribed, but `/listen` does not work.")
    if not any(audio[_WAV_HEADER_BYTES:]):
        gave = "only silence" if audio else f"nothing in {_WAIT_SECONDS} s"
        return warn(f"{command.name} gave {gave}.", 'Unmute the microphone, or set "voice.record".')
    return ok(f"{command.name} records.")


async def _sample(command: recorder.Recorder) -> bytearray:
    audio, enough = bytearray(), asyncio.Event()

    def keep(piece: bytes) -> None:
        audio.extend(piece)
        if len(audio) >= _ENOUGH_BYTES and (any(piece) or len(audio) > 100 * _ENOUGH_BYTES):
            enough.set()

    asyncio.get_running_loop().call_later(_WAIT_SECONDS, enough.set)
    await recorder.record(command, keep, enough)
    return audio
