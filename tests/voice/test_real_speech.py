import json
import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest

from pair.daemon import client
from tests.support.microphone import Microphone
from tests.support.model_server import ModelServer
from tests.support.neovim import Neovim
from tests.support.speech import RATE, VOICES, silence, spoken, write_wav
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words

pytestmark = pytest.mark.timeout(600)

MEETING = (
    "Good morning, everyone.",
    "We decided to move the queue to the new database.",
    "I will write the migration by tomorrow.",
)


def meeting():
    turns = zip(MEETING, VOICES, strict=True)
    return np.concatenate([part for text, voice in turns for part in (spoken(text, voice), silence(1))])


def pair(*arguments, cwd):
    return subprocess.run(["pair", *map(str, arguments)], cwd=cwd, capture_output=True, text=True, input="")


@pytest.mark.neovim
def test_a_spoken_question_is_shown_and_answered_in_neovim_and_esc_drops_the_next(configure, repo, tmp_path):
    (repo / "ws.js").write_text("let retryBudget = 0;\n")
    microphone = Microphone(write_wav(tmp_path / "q.wav", silence(0.5), spoken("Why is the retry budget always zero?")))
    with ModelServer(respond=lambda body: "Nothing ever raises it.") as model, Neovim(repo, "ws.js") as nvim:
        configure({"record": microphone.command, "speak": f"cat > {tmp_path}/read"}, model=model.config)
        nvim.api.command("set laststatus=2 statusline=%{%v:lua.require'pair'.status()%} | nmap Q <Plug>(pair-listen)")
        nvim.start().type("lQ")
        nvim.wait("● mic on")
        screen = nvim.wait("Nothing ever raises it.")
        assert "Heard: Why is the retryBudget always" in screen
        assert "mic on" not in screen and not microphone.is_on()
        assert "Why is the retryBudget always" in model.requests[0].text
        wait_for(lambda: (tmp_path / "read").exists() and "Nothing ever raises it." in (tmp_path / "read").read_text())

        nvim.type("Q")
        nvim.wait("● mic on")
        wait_for(microphone.is_on)
        nvim.type("<Esc>")
        nvim.wait("Dropped. The microphone is off.")
        wait_for(lambda: not microphone.is_on())


def test_a_recorded_meeting_gives_its_text_and_notes(configure, repo):
    with av.open(str(repo / "call.m4a"), "w") as file:
        stream = file.add_stream("aac", 44_100)
        frame = av.AudioFrame.from_ndarray(np.concatenate([silence(65), meeting()])[None], "s16", "mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
        file.mux([*stream.encode(frame), *stream.encode(None)])

    assert MEETING[2] in pair("transcribe", "call.m4a", cwd=repo).stdout
    decision, promise = json.loads(pair("meeting", "notes", "call.m4a", "--json", cwd=repo).stdout)["findings"]
    assert (decision["kind"], promise["kind"]) == ("decision", "commitment")
    assert "the new database" in decision["text"] and ", 00:01:0" in decision["source"]
    assert promise["when"] == "tomorrow"


def test_the_microphone_is_a_meetings_record(configure, repo, tmp_path):
    microphone = Microphone(write_wav(tmp_path / "room.wav", meeting()))
    configure({"record": microphone.command})
    client.start()
    with Wire(repo, "chat") as chat:
        chat.command("meeting start Sync")
        chat.command("meeting listen")
        wait_for((tmp_path / "room.ended").exists)
        assert microphone.is_on()
        chat.command("meeting end")
        while "write the migration" not in words(chat.received):
            chat.until("message")
        assert "the new database" in words(chat.received) and not microphone.is_on()


def test_a_file_with_no_speech_says_so_in_one_line(configure, repo):
    times = np.arange(8 * RATE) / RATE
    noise = np.random.default_rng(1).normal(0, 2000, len(times)) + 6000 * np.sin(2 * np.pi * 220 * times)
    write_wav(repo / "noise.wav", silence(3), noise.astype(np.int16))
    for name, why in (("noise.wav", "nothing is said in it"), ("ws.py", "it is not audio that Pair can read")):
        ran = pair("transcribe", name, cwd=repo)
        assert (ran.returncode, ran.stdout, ran.stderr) == (1, "", f"pair: {repo / name}: {why}.\n")


@pytest.mark.neovim
def test_the_doctor_loads_the_model_and_knows_a_damaged_one(configure, whisper, repo, tmp_path):
    def finding():
        return next(
            one for one in json.loads(pair("doctor", "--json", cwd=repo).stdout)["checks"] if one["name"] == "speech"
        )

    configure({"record": "yes"})
    assert finding()["text"].endswith("whisper-base loads.")
    for file in whisper.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[:100_000])
    configure({"record": "yes", "model": str(tmp_path)})
    assert finding()["status"] == "fail" and "does not load" in finding()["text"]
