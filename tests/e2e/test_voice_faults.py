"""What can go wrong with speech, with the real daemon, recorder and voice detector. None of it reaches the model."""

import asyncio
import json
import os
import random
import signal
import sys
import wave

import psutil
import pytest

from pair import config
from pair.daemon import client
from pair.errors import PairError
from pair.install import voice_check
from pair.speech import transcriber
from tests.support.microphone import Microphone
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words

NO_SPEECH = "Pair heard no speech, so nothing was asked."


@pytest.fixture
def model(tmp_path):
    """A folder with the right files, all empty."""
    (folder := tmp_path / "model").mkdir()
    for name in ("model.bin", "config.json", "tokenizer.json", "vocabulary.txt"):
        (folder / name).touch()
    return str(folder)


def wav(file, samples):
    with wave.open(str(file), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(samples)
    return file


def transcribers(pid):
    return [child for child in psutil.Process(pid).children() if "pair.speech.worker" in child.cmdline()]


def test_each_fault_is_one_line_and_the_microphone_is_off(home, repo, tmp_path, model):
    noise = wav(tmp_path / "noise.wav", random.Random(1).randbytes(100_000))
    microphone = Microphone(noise)
    (repo / "talk.wav").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n../noise.wav\n#EXT-X-ENDLIST\n")
    client.start()

    def said(line, path=os.environ["PATH"], **voice):
        (home / "config.json").write_text(json.dumps({"voice": {"model": model, **voice}}))
        with Wire(repo, "chat", env={"PATH": path}) as chat:
            return words(chat.request("command", text=line)).splitlines()

    assert said("listen", record="cat /dev/zero") == [NO_SPEECH]
    assert said("listen", record=f"cat {noise}") == [NO_SPEECH]
    assert said("meeting notes talk.wav")[1:] == [f"{repo}/talk.wav: it is not audio that Pair can read."]
    assert said("listen", record="echo No device. >&2; exit 1") == ['The recorder, "voice.record", failed: No device.']
    assert said("listen", path=model) == [
        'There is no recorder: install pw-record, parec, arecord or sox, or set "voice.record".'
    ]
    (tmp_path / "parec").write_text("#!/bin/sh\necho Refused >&2; exit 1\n")
    (tmp_path / "parec").chmod(0o700)
    assert said("listen", path=str(tmp_path)) == [
        'The recorder, parec, failed: Refused. To use another, set "voice.record".'
    ]
    (no_folder,) = said("listen", model="/nowhere", record=microphone.command)
    assert "/nowhere has no model.bin" in no_folder
    (not_downloaded,) = said("listen", model="nobody/nothing", record=microphone.command)
    assert not_downloaded.startswith("Speech needs the model nobody/nothing. /approve ")
    assert not microphone.is_on()


@pytest.mark.parametrize("victim", ["daemon", "transcriber"])
def test_a_kill_leaves_no_recorder_and_no_audio(home, repo, tmp_path, model, victim):
    sound = random.Random(2).randbytes(64)
    microphone = Microphone(wav(tmp_path / "hum.wav", sound * 1000))
    (home / "config.json").write_text(json.dumps({"voice": {"model": model, "record": microphone.command}}))
    client.start()
    with Wire(repo, "chat") as chat:
        chat.command("meeting start")
        chat.command("meeting listen")
        wait_for(microphone.is_on)
        daemon = client.status()["pid"]
        (worker,) = transcribers(daemon)
        os.kill(daemon if victim == "daemon" else worker.pid, signal.SIGKILL)
        wait_for(lambda: not microphone.is_on())
        if victim == "transcriber":
            assert "The transcriber stopped" in chat.until("message", kind="error")[-1]["text"]
            return
        wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    client.start()
    with Wire(repo, "chat") as chat:
        assert words(chat.received).count("Pair stopped while it listened, and the microphone is off.") == 1
        assert not microphone.is_on()
    assert not [file for file in home.parent.rglob("*") if file.is_file() and sound in file.read_bytes()]


def test_the_transcriber_leaves_when_idle(model, monkeypatch):
    monkeypatch.setattr(transcriber, "IDLE_SECONDS", 0.5)
    voice = config.VoiceConfig(model=model, record="true")
    asyncio.run(transcriber.listen(voice, asyncio.Event(), lambda news: None, ()))
    assert transcriber._free.pop().child.wait(40) == 0


def test_without_the_extra_one_line_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    voice = config.VoiceConfig(record=f"touch {tmp_path}/on")
    with pytest.raises(PairError, match=r"pipx install --force '\.\[voice\]'"):
        asyncio.run(transcriber.listen(voice, asyncio.Event(), lambda news: None, ()))
    assert not (tmp_path / "on").exists()
    assert voice_check.check_model(config.Config()).status == "ok"
    assert voice_check.check_recorder(config.Config()) is None
    assert voice_check.check_model(config.Config(voice=voice)).status == "fail"


@pytest.mark.parametrize(
    ("record", "found"), [("yes", "records"), ("head -c 32000 /dev/zero", "only silence"), ("exit 3", "exit 3")]
)
def test_the_doctor_tries_the_recorder(record, found):
    assert found in voice_check.check_recorder(config.Config(voice=config.VoiceConfig(record=record))).text
