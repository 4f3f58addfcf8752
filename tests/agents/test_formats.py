import asyncio
import json

import pytest

from pair.agents import AGENTS
from pair.agents.patch import edits_in
from pair.replay.clients import ScriptedClient
from pair.ui.agent_hook import message_for
from tests.support.agents import JITTER, RETRY, SHOP, WS, recorded
from tests.support.repos import make_repo
from tests.support.service import InProcess


@pytest.mark.parametrize("has_before", [True, False], ids=["whole", "without the hook before each call"])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_real_turn_is_in_now_and_the_note(agent, has_before, home, tmp_path):
    root = make_repo(tmp_path / "shop", SHOP)

    async def day():
        async with InProcess(home, root) as daemon:
            hook = ScriptedClient("cli", root, lambda *_: None)
            await hook.connect(daemon.service.gateway)
            for message in (message_for(AGENTS[agent], payload) for payload in recorded(agent, root)[0]):
                await daemon.drain()
                for edit in message["edits"] if message["stage"] == "after" else ():
                    (root / edit["file"]).write_text(WS + RETRY if edit["file"].endswith("ws.py") else JITTER)
                if has_before or message["stage"] != "before":
                    await hook.send(message.pop("type"), **message)
            for line in ("/now", "/end"):
                await daemon.say(line)
                await daemon.drain()
            return "\n".join(daemon.said()), daemon.rows("SELECT author, exit, result FROM run")

    said, runs = asyncio.run(day())

    assert runs == [(agent, 1, "red"), (agent, 0, "green")]
    assert f"◆ {agent} stopped at" in said
    assert "Changed since its last test or build: jitter()" in said
    assert f"You have not read 6 lines by {agent}, in ws.py, jitter.py" in said
    assert f"✓ {agent} added retry() and jitter() in ws.py and jitter.py, which you have not read yet." in said
    assert f"test_cap still fails, in {agent}'s run" in said


def ended(agent):
    messages = (message_for(AGENTS[agent], payload) for payload in recorded(agent)[1])
    return {
        message["command"]: (message["cwd"].removeprefix("/home/user/"), message["exit"])
        for message in messages
        if message["stage"] == "after" and message["output"] is not None
    }


def test_exit_codes_folders_and_commands_that_have_not_ended():
    assert ended("claude") == {
        "grep nothing ws.py": ("shop", 1),
        "cd tests && ls": ("shop/tests", 0),
        "ls": ("shop/tests", 0),
        "sed -i s/3/4/ ../ws.py": ("shop/tests", 0),
    }
    assert ended("codex") == {"ls": ("shop/tests", 0), "sleep 2; exit 3": ("shop", 3)}
    assert ended("gemini") == {
        "ls": ("shop/tests", 0),
        "echo Exit Code: 7": ("shop", 0),
        "kill -TERM $$": ("shop", 130),
    }
    assert ended("opencode") == {"ls": ("shop/tests", 0), "sleep 9": ("shop", 130)}


@pytest.mark.parametrize(
    ("record", "code"),
    [
        ({"type": "exec_command_end", "call_id": "c1", "exit_code": 2}, 2),
        ({"call_id": "c1", "output": "Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 3\nOutput:\n"}, 3),
        ({"call_id": "c1", "output": "Process running with session ID 7\nOutput:\nExit code: 0\n"}, None),
        ({"call_id": "c10", "exit_code": 2}, None),
    ],
)
def test_the_exit_code_in_a_codex_rollout(record, code, tmp_path):
    (tmp_path / "rollout").write_text(json.dumps({"payload": record}) + '\n{"c1')
    payload = {"tool_input": {"command": "make"}, "tool_response": "", "tool_use_id": "c1"}

    assert AGENTS["codex"].tools["Bash"]({**payload, "transcript_path": str(tmp_path / "rollout")}).exit == code


def test_the_end_of_a_long_output_comes_from_claudes_file(tmp_path):
    (tmp_path / "out.txt").write_text("noise\n" * 100_000 + "3 passed in 1s\n")
    response = {"stdout": "noise\n", "persistedOutputPath": str(tmp_path / "out.txt")}

    call = AGENTS["claude"].tools["Bash"]({"tool_input": {"command": "pytest"}, "tool_response": response})

    assert call.output.endswith("noise\n3 passed in 1s\n")


def test_a_patch_of_several_files():
    patch = (
        "*** Begin Patch\n*** Update File: a.py\n*** Move to: b c.py\n@@ def f():\n x\n-y\n+z\n@@\n-p\n+q\n"
        "*** Delete File: old.py\n*** Add File: new.py\n+n\n*** End Patch"
    )
    assert [(edit.file, edit.replaced) for edit in edits_in(patch)] == [
        ("b c.py", [("x\ny\n", "x\nz\n"), ("p\n", "q\n")]),
        ("old.py", []),
        ("new.py", [("", "n\n")]),
    ]
