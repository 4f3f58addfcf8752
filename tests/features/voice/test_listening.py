"""The machines around speech, with the transcriber scripted. tests/voice has the real model."""

import asyncio
import subprocess

import pytest

from pair.errors import PairError
from pair.features.voice.reading_aloud import prose_of
from pair.machines import listening
from pair.replay.clients import ScriptedClient
from pair.speech import transcriber
from pair.speech.messages import Paused, Progress, Said
from pair.speech.model_files import NotDownloadedError
from tests.support.model_server import ModelServer
from tests.support.service import InProcess

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


class Ears:
    """The microphone hears `early` at once, and `words` once it is switched off. A recording has both too."""

    def __init__(self):
        self.words, self.early, self.is_on, self.hints = "", "", False, None
        self.fault, self.downloads, self.holds = None, [], False

    async def listen(self, voice, until, tell, hints):
        if self.fault:
            raise self.fault
        self.is_on, self.hints = True, hints
        try:
            if self.early:
                tell(Said(0, self.early))
            await until.wait()
        finally:
            self.is_on = False
        tell(Paused())
        tell(Said(5, self.words))

    async def transcribe(self, voice, file, tell):
        if self.fault:
            raise self.fault
        tell(Progress(600, 3600))
        await asyncio.sleep(3600 * self.holds)
        if self.early:
            tell(Said(60.2, self.early))
        tell(Said(65.2, self.words))

    async def download(self, voice, tell):
        self.downloads.append(voice.model)
        self.fault = None


@pytest.fixture
def ears(monkeypatch):
    scripted = Ears()
    for name in ("listen", "transcribe", "download"):
        monkeypatch.setattr(transcriber, name, getattr(scripted, name))
    return scripted


@pytest.fixture
def play(home, repo, caplog):
    def run(scene, **config):
        async def within():
            async with InProcess(home, repo, **config) as daemon:
                await scene(daemon)

        asyncio.run(within())
        assert "Traceback" not in caplog.text

    return run


def status(daemon):
    return next((one for one in reversed(daemon.chat.received) if one["type"] == "status"), {})


async def say_aloud(daemon, ears, words):
    ears.words = words
    await daemon.say("/listen")
    await daemon.until(lambda: ears.is_on)
    await daemon.say("/listen")
    await daemon.drain()


def test_what_is_heard_is_only_ever_a_question(play, ears, repo):
    heard = ["fix the socket", "yes", "/forget project --yes", "tomorrow: ship it", f"Is {TOKEN} valid?"]

    async def scene(daemon):
        await daemon.say("/new")
        await daemon.drain()
        goals = daemon.rows("SELECT state, text FROM goal")
        for words in heard:
            await say_aloud(daemon, ears, words)
        questions = [question for (question,) in daemon.rows("SELECT question FROM answer")]
        assert questions[:4] == heard[:4] and questions[4].startswith("Is ")
        assert daemon.rows("SELECT state, text FROM goal") == goals and goals[-1][0] == "asking"
        assert daemon.states("listening") == ["recording", "transcribing", "heard"]
        assert daemon.rows("SELECT speaker FROM message WHERE text = 'yes'") == [("you",)]
        assert TOKEN not in str(daemon.rows("SELECT * FROM message") + questions)

    subprocess.run(["git", "switch", "-qc", "main"], cwd=repo, check=True)
    play(scene)


def test_the_status_shows_the_microphone_and_esc_or_time_or_leaving_switches_it_off(play, ears, monkeypatch):
    async def scene(daemon):
        await daemon.say("/listen")
        await daemon.until(lambda: ears.is_on and status(daemon).get("microphone"))
        assert "● mic on" in status(daemon)["text"]
        await daemon.chat.send("stop")
        await daemon.drain()
        assert daemon.said()[-1] == "Dropped. The microphone is off."
        assert not ears.is_on and not status(daemon)["microphone"]

        with monkeypatch.context() as patch:
            patch.setattr(listening, "QUESTION_SECONDS", 0.05)
            await daemon.say("/listen")
            await daemon.drain()
        assert daemon.said()[-1] == "Pair heard no speech, so nothing was asked."

        await daemon.say("/listen")
        await daemon.until(lambda: ears.is_on)
        await daemon.chat.close()
        await daemon.drain()
        assert not ears.is_on and daemon.states("listening", 3)[-1] == "dropped"
        assert daemon.rows("SELECT * FROM answer") == []

    play(scene)


def test_a_script_cannot_switch_the_microphone_on(play, ears, repo):
    async def scene(daemon):
        script = ScriptedClient("cli", repo, lambda *_: None)
        await script.connect(daemon.service.gateway)
        with pytest.raises(PairError, match="Only you can"):
            await script.send("command", text="listen")
        assert daemon.rows("SELECT * FROM listening") == []

    play(scene)


def test_the_model_is_downloaded_once_and_only_after_a_yes(play, ears):
    async def scene(daemon):
        ears.fault = NotDownloadedError("not here")
        for line in ("/listen", "/listen", "yes"):
            await daemon.say(line)
            await daemon.drain()
        assert len(daemon.said("(about 490 MB). /approve 1 downloads it")) == 3 and not ears.downloads
        await daemon.say("/approve 1")
        await daemon.drain()
        await say_aloud(daemon, ears, "Why?")
        assert ears.downloads == ["Systran/faster-whisper-small.en"]
        assert daemon.rows("SELECT question FROM answer") == [("Why?",)]

    play(scene)


def test_a_meetings_notes_wait_for_the_microphones_last_words_and_then_no_line_is_kept(play, ears):
    async def scene(daemon):
        ears.early, ears.words = f"We decided to revoke {TOKEN} today.", "I will send the schema tomorrow."
        await daemon.say("/meeting start Sync")
        await daemon.say("/meeting listen")
        await daemon.until(lambda: daemon.rows("SELECT * FROM heard_line"))
        assert TOKEN not in str(daemon.rows("SELECT * FROM heard_line"))
        await daemon.chat.send("stop")
        assert daemon.states("listening") == ["recording"]
        await daemon.say("/meeting end")
        await daemon.until(lambda: daemon.said("send the schema"))
        assert "We decided to revoke" in daemon.said("microphone:2")[0]
        assert not ears.is_on and daemon.rows("SELECT * FROM heard_line") == []

    play(scene)


@pytest.mark.parametrize("lines", [("start", "listen", "end"), ("notes call.m4a",)], ids=["microphone", "recording"])
@pytest.mark.parametrize(
    ("early", "words"),
    [("Maybe it is the cache", "We decided to use Postgres."), ("We decided to", "use Postgres.")],
    ids=["after a sentence with no end", "cut in two"],
)
def test_the_microphone_and_a_recording_give_the_same_decision(play, ears, lines, early, words):
    async def scene(daemon):
        ears.early, ears.words = early, words
        for line in lines:
            await daemon.say(f"/meeting {line}")
        await daemon.until(lambda: daemon.states("meeting")[-1] == "noted")
        assert daemon.rows("SELECT text FROM proposal") == [("We decided to use Postgres.",)]

    play(scene)


def test_notes_say_so_when_a_decision_waits_already_from_a_recording_of_the_same_talk(play, ears):
    async def scene(daemon):
        ears.words = "We decided to use Postgres."
        await daemon.say("/meeting notes call.m4a")
        await daemon.drain()
        ears.early = "I will send the schema tomorrow."
        for line in ("start Sync", "listen", "end"):
            await daemon.say(f"/meeting {line}")
        await daemon.until(lambda: daemon.said("send the schema"))
        assert daemon.said("Not listed: 1 that Pair has already.") == daemon.said("From Sync")
        assert daemon.rows("SELECT text FROM proposal") == [(ears.words,)]

    play(scene)


@pytest.mark.parametrize("line", ["/meeting cancel", "/forget project --yes", "/forget session 1 --yes"])
def test_a_meeting_that_goes_takes_the_microphone_with_it(play, ears, line):
    async def scene(daemon):
        ears.early = "We decided to use Postgres."
        await daemon.say("/meeting start Sync")
        await daemon.say("/meeting listen")
        await daemon.until(lambda: daemon.rows("SELECT * FROM heard_line"))
        await daemon.say(line)
        await daemon.until(lambda: not ears.is_on)
        assert daemon.rows("SELECT * FROM heard_line") == []

    play(scene)


def test_a_recording_is_a_task_that_shows_progress_survives_a_restart_and_can_be_cancelled(play, ears):
    async def scene(daemon):
        ears.words, ears.holds = "We decided to use Postgres.", True
        await daemon.say("/meeting notes call.m4a")
        await daemon.until(lambda: status(daemon).get("progress") == "transcribed 10 of 60 min")
        await daemon.say("/cancel")
        await daemon.drain()
        assert daemon.states("meeting")[-1] == "noted" and not daemon.said("Postgres")

        await daemon.say("/meeting start Sync call.m4a")
        await daemon.say("/meeting end")
        ears.holds = False
        await daemon.restart()
        await daemon.drain()
        assert daemon.rows("SELECT source FROM proposal") == [("Sync, call.m4a:1, 00:01:05",)]

        ears.fault = PairError("call.m4a: it has no sound.")
        for file, why in (("call.m4a", "it has no sound"), ("secret/talk.wav", "it is a private file")):
            await daemon.say(f"/meeting notes {file}")
            await daemon.drain()
            assert daemon.said(why) == daemon.said()[-1:]

    play(scene, private=["secret/"])


def test_an_answer_is_read_aloud_without_its_code(play, tmp_path):
    async def scene(daemon):
        await daemon.say("/ask why?")
        await daemon.drain()
        assert (tmp_path / "read").read_text() == "-v $(id) is wrong.\nThen run it.\n"

    with ModelServer("-v `$(id)` is **wrong**.\n\n```py\nx = 1\n```\n\nThen run it.") as model:
        play(scene, model=model.config, watcherModel=None, plan=False, voice={"speak": f"cat > {tmp_path}/read"})
    assert prose_of("1. Do:\n\n   ~~~\n   x\n   ~~~\n\n```\ncut off") == "Do:"
