import json
import os
import signal
import subprocess

import pytest

from pair import limits, paths
from pair.daemon import client
from tests.support.agents import SHOP, recorded
from tests.support.repos import make_repo
from tests.support.waiting import wait_for
from tests.support.wire import Wire


def hook(payload, *arguments):
    raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    ran = subprocess.run(["pair", "agent-hook", *(arguments or ["claude"])], input=raw, capture_output=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (0, b"")
    return ran.stdout


@pytest.fixture
def turn(tmp_path):
    """Claude Code's payloads by their event, each the first of its kind."""
    payloads = recorded("claude", make_repo(tmp_path / "shop", SHOP))[0]
    return {payload["hook_event_name"]: payload for payload in reversed(payloads)}


def test_junk_is_logged_without_its_text_and_a_tool_call_starts_no_daemon(turn):
    odd = {**turn["PostToolUse"], "tool_input": "swordfish"}
    junk = [b"", b"\xff\0swordfish", b"[" * 100_000, b"[]", b" " * (limits.AGENT_PAYLOAD_BYTES + 9), odd]

    assert [hook(one) for one in [*junk, {"hook_event_name": "Later"}]] == [b""] * 7
    assert hook(turn["PostToolUseFailure"]) == hook(turn["Stop"]) == hook(turn["SessionStart"], "nobody") == b""

    log = paths.log_file().read_text()
    assert (log.count("Passed over"), "Later" in log, "swordfish" in log) == (8, True, False)
    assert [file.name for file in paths.data_folder().iterdir()] == ["daemon.log"]


def test_a_start_gets_its_brief_from_a_new_daemon_and_nothing_from_a_frozen_one(turn):
    assert hook(turn["UserPromptSubmit"]) == b""
    pid = wait_for(client.status)["pid"]
    with Wire(turn["Stop"]["cwd"], "chat") as chat:
        chat.command("constraint never sleep in tests")
        os.kill(pid, signal.SIGSTOP)
        assert {hook(payload) for payload in turn.values()} == {b""}
        os.kill(pid, signal.SIGCONT)
        chat.until("status", redBy=["claude"])
    client.stop()

    said = json.loads(hook(turn["SessionStart"]))["hookSpecificOutput"]

    assert said["hookEventName"] == "SessionStart"
    assert "Red: test_cap at tests/test_ws.py:9" in said["additionalContext"]
    assert "Constraint: never sleep in tests" in said["additionalContext"]


def test_a_racers_worktree_is_passed_over(turn):
    lane = make_repo(paths.data_folder() / "worktrees/shop-1a", SHOP)

    assert hook({**turn["SessionStart"], "cwd": str(lane)}) == b""
    assert client.status() is None
