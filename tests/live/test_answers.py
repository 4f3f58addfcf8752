"""Answers by a real small model, whose server refuses tools."""

import pytest

from tests.support.story import Story

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

FILES = {"ws.py": "import settings\n", "settings.py": "TIMEOUT = 47\n"}


def asked(question, model, scratch):
    story = Story(scratch, FILES, model=model, watcherModel=None, plan=False)
    played = story.open("chat").say(question).play()
    print(played.chat)
    assert played.states("answer")[-1] == "given"
    [(answer,)] = played.rows("select text from answer")
    return played, answer


def test_an_answer_that_needs_a_file_reads_it(live_model, tmp_path):
    played, answer = asked("Read the file settings.py. What is the value of TIMEOUT?", live_model, tmp_path)
    assert ("settings.py, for a question",) in played.rows("select text from booking where kind = 'read'")
    assert "47" in answer


def test_a_plain_answer_streams(live_model, tmp_path):
    played, answer = asked("In one sentence, what is a Python decorator?", live_model, tmp_path)
    pieces = [delta["text"] for delta in played.received("delta", "chat")]
    assert len(pieces) > 3 and answer.startswith("".join(pieces).strip())
    assert '"tool"' not in answer
