"""Real speech and a real Whisper model. `scripts/test --voice` runs this folder, and nothing else does."""

import json

import pytest

from tests.support import speech


@pytest.fixture(scope="session")
def whisper():
    return speech.whisper("base")


@pytest.fixture
def configure(home, whisper):
    def write(voice=(), **more):
        config = {"watcherModel": None, "plan": False, "voice": {"model": str(whisper), **dict(voice)}, **more}
        (home / "config.json").write_text(json.dumps(config))

    write()
    return write
