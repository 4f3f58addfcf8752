"""The chat against the real daemon: the pane in tmux, and plain mode in a pipe."""

import json
import os
import signal
import subprocess

import pytest

from pair.daemon import client
from tests.support.model_server import ModelServer, Scripted
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

GOAL = "Goal, from the branch: reconnect after sleep"


@pytest.fixture
def model(home):
    with ModelServer() as server:
        (home / "config.json").write_text(json.dumps({"model": server.config, "plan": False}))
        yield server


def kill_daemon():
    os.kill(client.status()["pid"], signal.SIGKILL)


def test_a_pasted_question_streams_until_esc(repo, model):
    model.add(Scripted(["It is reset ", "on every pass. ", "NEVER SHOWN"], held=True, held_after=2))
    with Tmux("pair", repo) as tmux:
        tmux.wait(GOAL)
        tmux("set-buffer", "why does this fail?\n\tsleep(2**n)\n日本語")
        tmux("paste-buffer", "-p")
        tmux.wait("日本語")
        assert not model.requests
        tmux.keys("Enter")
        tmux.wait("It is reset")
        tmux.wait("Esc stops")
        tmux.keys("Escape")
        wait_for(lambda: "Esc stops" not in tmux.screen(), tmux.screen)
        [request] = model.requests
        wait_for(lambda: request.abandoned)
        assert "why does this fail?\n\tsleep(2**n)\n日本語" in request.text
        assert [tmux.screen().count(words) for words in ("why does this fail?", "It is reset")] == [1, 1]


def test_a_killed_daemon_costs_neither_the_draft_nor_a_second_greeting(repo):
    with Tmux("pair chat", repo) as tmux:
        tmux.wait(GOAL)
        tmux.keys("-l", "/go")
        tmux.keys("Tab")
        tmux.keys("-l", "half a")
        tmux.wait("› /goal half a")
        kill_daemon()
        tmux.line(" thought")
        wait_for(lambda: "half a thought" in tmux.screen().split("\n")[1], tmux.screen)
        assert [tmux.screen().count(words) for words in (GOAL, "/goal half a thought", "sending")] == [1, 1, 0]


def test_plain_mode_answers_then_outlives_a_daemon_killed_mid_answer(repo, model):
    model.add("Because of the cap.", Scripted("Never sent.", held=True))
    with subprocess.Popen(["pair", "chat"], cwd=repo, stdin=-1, stdout=-1, stderr=-1, text=True) as chat:
        try:
            print("why?", file=chat.stdin, flush=True)
            assert [chat.stdout.readline(), chat.stdout.readline()] == [f"{GOAL}\n", "Because of the cap.\n"]
            print("and then?", file=chat.stdin, flush=True)
            model.wait_for_requests(2)
            kill_daemon()
            out, errors = chat.communicate("/goal\n", timeout=60)
        finally:
            chat.kill()
    assert (chat.returncode, errors) == (0, "")
    assert out.count("reconnect after sleep") == 1
    assert "> " not in out
