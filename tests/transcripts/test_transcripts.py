"""`pair memory import --agent`, on transcripts written here in each agent's format."""

import hashlib
import json
import os
import subprocess

import pytest
import zstandard

from tests.support.story import pytest_output
from tests.support.surface import pair

RED = pytest_output(["test_cap"], error="AssertionError: 64 > 30")
ASKED, ANSWER = "Cap the backoff", "I capped it at 30 s, because the broker drops idle sockets."
SECRET = "ghp_16C7e42F292c6912E7710c838347Ae178B4a"
OUTCOME = "pytest -q (1 failed, 3 passed)\ntest_cap: AssertionError: 64 > 30"


def at(second):
    return {"timestamp": f"2026-10-20T09:00:{second:02}.000Z"}


def claude(root, asked=ASKED, command="pytest -q"):
    def turn(second, role, content, **more):
        return {"type": role, "cwd": str(root), "message": {"content": content}, **at(second), **more}

    return [
        {"type": "queue-operation", "content": asked},
        turn(0, "user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        turn(1, "user", [{"type": "text", "text": f"{asked}<system-reminder>Be brief.</system-reminder>"}]),
        turn(2, "user", "Search for the cap", isSidechain=True),
        turn(3, "assistant", [{"type": "thinking", "thinking": "Hmm."}]),
        turn(3, "assistant", [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": command}}]),
        turn(
            4, "user", [{"type": "tool_result", "tool_use_id": "a", "is_error": True, "content": f"Exit code 1\n{RED}"}]
        ),
        turn(5, "assistant", [{"type": "tool_use", "id": "b", "name": "Bash", "input": {"command": "make deploy"}}]),
        turn(6, "user", [{"type": "tool_result", "tool_use_id": "b", "is_error": True, "content": "Refused."}]),
        turn(7, "assistant", [{"type": "text", "text": ANSWER}]),
    ]


def codex(root, arguments=None, told=f"Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n{RED}"):
    def item(second, kind, **fields):
        return {"type": "response_item", "payload": {"type": kind, **fields}, **at(second)}

    return [
        {"type": "session_meta", "payload": {"cwd": str(root)}, **at(0)},
        item(0, "message", role="developer", content=[{"text": "Rules."}]),
        item(0, "message", role="user", content=[{"text": "<environment_context>\nbash\n</environment_context>"}]),
        item(1, "message", role="user", content=[{"text": ASKED}]),
        item(3, "function_call", name="shell", call_id="a", arguments=json.dumps(arguments or {"cmd": "pytest -q"})),
        item(4, "function_call_output", call_id="a", output=told),
        item(7, "message", role="assistant", content=[{"text": ANSWER}]),
    ]


def gemini(root):
    result = [{"functionResponse": {"response": {"output": f"Output: {RED}\nExit Code: 1"}}}]
    call = {"name": "run_shell_command", "args": {"command": "pytest -q"}}
    files = [{"text": "\n--- Content from referenced files ---"}, {"text": "CAP = 64"}]
    return [
        {"sessionId": "s", "projectHash": hashlib.sha256(bytes(root)).hexdigest()},
        {"id": "1", "type": "user", "content": [{"text": ASKED}, *files], **at(1)},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call], **at(3)},
        {"$set": {"lastUpdated": "now"}},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call | {"result": result}], **at(3)},
        {"id": "3", "type": "gemini", "content": ANSWER, **at(7)},
    ]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("shop", "shop-two"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return (tmp_path / "shop").resolve()


def keep(root, name, content):
    file = root.parent / "user" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def imported(agent, *path):
    code, printed = pair("memory", "import", "--agent", agent, *path)
    assert code == 0
    return printed.strip()


def texts():
    return [json.loads(line)["text"] for line in pair("memory", "export", "--all")[1].splitlines()]


FILES = {
    "claude": lambda root: (".claude/projects/shop/a.jsonl", jsonl(claude(root))),
    "codex": lambda root: (".codex/sessions/2026/rollout-a.jsonl", jsonl(codex(root))),
    "codex, compressed": lambda root: (".codex/sessions/rollout-a.jsonl.zst", zstandard.compress(jsonl(codex(root)))),
    "codex, a shell's line": lambda root: (
        ".codex/archived_sessions/rollout-a.jsonl",
        jsonl(
            codex(
                root,
                {"command": ["bash", "-lc", "pytest -q"]},
                json.dumps({"output": RED, "metadata": {"exit_code": 1}}),
            )
        ),
    ),
    "codex, arguments": lambda root: (
        ".codex/sessions/rollout-a.jsonl",
        jsonl(codex(root, {"command": ["pytest", "-q"]}, f"Exit code: 1\nWall time: 1 seconds\nOutput:\n{RED}")),
    ),
    "gemini": lambda root: (".gemini/tmp/shop/chats/session-a.jsonl", jsonl(gemini(root))),
    "gemini, one object": lambda root: (
        ".gemini/tmp/shop/chats/session-a.json",
        json.dumps(gemini(root)[0] | {"messages": gemini(root)[1:]}, indent=2).encode(),
    ),
}


@pytest.mark.parametrize("case", FILES)
def test_the_talk_and_the_outcomes_come_in_once(root, case):
    keep(root, *FILES[case](root))
    agent = case.partition(",")[0]
    assert imported(agent) == "Imported 3 entries."
    assert imported(agent) == "Imported 0 entries. Already here: 3."
    assert texts() == [ASKED, OUTCOME, ANSWER]
    assert f", {agent}: {ANSWER}" in pair("recall", "idle sockets")[1]


def test_aider_keeps_the_talk_without_edits_or_tool_output(root):
    (root / ".aider.chat.history.md").write_text(
        "\n# aider chat started at 2026-10-20 09:00:00\n\n> Aider v0.86  \n> A map:  \nws.py\n\n#### /add ws.py  \n"
        f"> Added ws.py to the chat  \n\n#### {ASKED}  \n\n{ANSWER}\n\nws.py\n```python\n<<<<<<< SEARCH\nCAP = 64\n"
        "=======\nCAP = 30\n>>>>>>> REPLACE\n```\n\n> Applied edit to ws.py  \n"
    )
    assert imported("aider") == "Imported 2 entries."
    assert texts() == [ASKED, ANSWER]


def test_what_cannot_be_read_is_counted_and_the_rest_comes_in(root):
    records = [*claude(root), {"type": "hologram"}, {"type": "user", "message": None}, [1]]
    keep(
        root,
        ".claude/projects/shop/a.jsonl",
        b"\xef\xbb\xbf" + jsonl(records).replace(b"\n", b"\r\n") + b'{"type": "us',
    )
    keep(root, ".codex/sessions/rollout-a.jsonl.zst", b"junk")
    assert imported("claude") == (
        "Imported 3 entries.\nPassed over: 2 cut or damaged lines; 2 unknown records (hologram, user)."
    )
    assert "1 file that could not be read (rollout-a.jsonl.zst)" in imported("codex")


def test_other_projects_stay_out_and_a_worktree_comes_in(root):
    subprocess.run(["git", "init", "-q", root / "nested"], check=True)
    who = {f"GIT_{role}_{part}": "a@b.c" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    subprocess.run(
        "git commit -qm a --allow-empty && git worktree add -q ../tree", shell=True, check=True, env=os.environ | who
    )
    for name in ("shop-two", "shop/nested", "gone", "tree"):
        keep(root, f"given/{name}.jsonl", jsonl(claude(root.parent / name, asked=f"In {name}")))
    assert "3 transcripts not of this project" in imported("claude", root.parent / "user/given")
    assert [text for text in texts() if text.startswith("In ")] == ["In tree"]


def test_secrets_are_masked_and_talk_of_a_private_file_is_left_out(root):
    keep(root, ".claude/projects/shop/a.jsonl", jsonl(claude(root, f"Use {SECRET}", "cat .env")))
    assert imported("claude") == "Imported 1 entry.\nPassed over: 1 answer that may quote a private file."
    assert texts() == ["Use [masked]"]


def test_with_no_transcripts_the_place_is_named(root, capsys):
    assert pair("memory", "import", "--agent", "codex")[0] == 1
    assert f"There is no transcript of codex's in {root.parent}/user/.codex." in capsys.readouterr().err
