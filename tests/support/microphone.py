"""Stands in for a microphone, as `voice.record`: it plays a WAV file in real time, and then silence until it is ended.

It writes its process id to a second file, and to a third the time at which the sound ended.
"""

import os
import shlex
import sys
import time
import wave
from contextlib import suppress
from pathlib import Path

_TICK_SECONDS = 0.05


class Microphone:
    def __init__(self, sound):
        self._pid, self._ended = sound.with_suffix(".pid"), sound.with_suffix(".ended")
        self.command = shlex.join(map(str, (sys.executable, "-IS", __file__, sound, self._pid, self._ended)))

    def is_on(self):
        import psutil

        try:
            return psutil.Process(int(self._pid.read_text())).status() != psutil.STATUS_ZOMBIE
        except (FileNotFoundError, ValueError, psutil.NoSuchProcess):
            return False

    def sound_ended_at(self):
        return float(self._ended.read_text())


def _play(file, pid, ended):
    pid.write_text(str(os.getpid()))
    with wave.open(str(file)) as sound:
        frames, began, ticks = int(sound.getframerate() * _TICK_SECONDS), time.monotonic(), 0
        os.write(1, file.read_bytes()[:44])
        while True:
            ticks += 1
            time.sleep(max(began + ticks * _TICK_SECONDS - time.monotonic(), 0))
            piece = sound.readframes(frames)
            if piece and sound.tell() == sound.getnframes():
                ended.write_text(str(time.monotonic()))
            # Like some real recorders, it does not leave when its reader has.
            with suppress(BrokenPipeError):
                os.write(1, piece or bytes(2 * frames))


if __name__ == "__main__":
    _play(*map(Path, sys.argv[1:]))
