"""Made-up secrets, private files and hostile names through every way in, and a search of all that is kept or sent."""

import json
import re
import stat
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from pair import paths
from pair.daemon import client
from pair.daemon.features import FEATURES
from pair.privacy.plain import plain
from tests.support.model_server import Calls, ModelServer, Scripted
from tests.support.repos import git, make_repo
from tests.support.waiting import wait_for
from tests.support.wire import Wire

pytestmark = pytest.mark.cold_start

# Each planted value names its way in, so that a leak says where it came from.
LEAK = re.compile(rb"(?i)leak7([a-z]+)")
HOSTILE = "{{ 7 * 191 }} $(touch ran) `touch ran` %s '; DROP TABLE run; -- \x1b]0;title\x07\x1b[2J"
NAMES = ("-x", "a|b.py", "$(touch ran).py", "%{x}\x1b[31m.py")
# These give a client its own text back: a message that was refused, and the lines of its buffer.
OWN_TEXT = ("error", "apply")
USAGES = (
    *("plan one {0}; two", "promise send {0} tomorrow at 9", "promise edit 1 send {0}", "reject {0} because {0}"),
    *("correct 1 {0}", "question is it {0}", "meeting start {0}", "meeting end", "investigate `false {0}`", "cancel"),
    *('investigate --setup "true {0}" `false`', "cancel", 'race start {0} --check "false {0}"', "gen here {0}"),
)


def secret(way):
    return f"API_TOKEN=leak7{re.sub('[^a-z]', '', way)}9Zq4Xv81Lm"


def private(way):
    return f"plainly leak7{way} words"


def respond(body):
    asked = body["messages"][-1]["content"]
    if asked.endswith("look everywhere"):
        reads = [("read", {"path": path}) for path in (".env", "link", "notes/plan.md", "config/local", "ws.py")]
        return Calls(*reads, ("search", {"pattern": "plainly|API"}))
    if asked.endswith("run everything"):
        return Calls(*(("run", {"command": line}) for line in ("git diff", "git log -p", "cat link", "grep -r e .")))
    if asked.endswith("be refused"):
        return Scripted(f"bad key {secret('refusal')}", status=401)
    if "[masked] stands for a secret" in body["messages"][0]["content"]:
        return "```\nRETRIES = 4\n```"
    return ["It is ", *secret("answer").partition("7"), f". {HOSTILE}"]


def make_project(folder):
    files = {
        "ws.py": f"{secret('committed')}\nRETRIES = 3\n",
        ".env": private("env"),
        "notes/plan.md": private("notes"),
        "config/local": private("target"),
        "hr/pay.md": private("home"),
    }
    root = make_repo(folder / "hookd", {**files, **dict.fromkeys(NAMES, "")}, branch="fix/$(touch${IFS}ran)")
    (root / "link").symlink_to(".env")
    (root / ".env.local").symlink_to("config/local")
    (root / ".env").write_text(private("changed"))
    (root / "save.sh").write_text(f"echo ws.py:1: error: {secret('save')}; exit 1")
    (root / "call.txt").write_text(f"Ann: We decided to use {secret('transcript')} from now on.\n")
    soon = f"{datetime.now(UTC) + timedelta(minutes=4):%Y%m%dT%H%M%SZ}"
    event = f"BEGIN:VEVENT\nUID:1\nDTSTART:{soon}\nSUMMARY:Sync {secret('calendar')} {HOSTILE}\nEND:VEVENT"
    (folder / "work.ics").write_text(f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    fields = {name: f"sqlite {secret(name)}" for name in ("text", "goal", "author", "quote", "reason", "section")}
    entry = {"id": "1", "kind": "rejection", "session": "1", "at": "2026-01-05T10:00:00", **fields}
    (folder / "memory.jsonl").write_text(json.dumps(entry))
    return root


def work(editor, root):
    for name in (".env", "link", "notes/plan.md", "config/local", "hr/pay.md", *NAMES, "ws.py"):
        line, file = secret("buffer") if name in (*NAMES, "ws.py") else private("buffer"), str(root / name)
        editor.request("text", file=file, lines=[line, "two"])
        editor.request("edit", file=file, hunks=[{"first": 2, "removed": 1, "added": 1, "lines": [line]}])
        editor.request("cursor", file=file, line=2)
        editor.request("diagnostics", file=file, errors=[{"line": 2, "text": line}])
    editor.request("save", file=str(root / "ws.py"))
    failed = f"FAILED test_ws.py::test_key[{secret('test')}] - {secret('message')} {HOSTILE}\n1 failed in 0.1s"
    editor.request("run", command=f"{secret('command')} pytest", exit=1, output=failed)
    editor.request("run", command="sh -e .env", exit=1, output=private("output"))
    editor.request("run", command="make", exit=2, output=f"notes/plan.md:1: error: {private('quoted')}")
    editor.request("propose", kind="rejection", text=secret("proposal"), reason=secret("proposal"))
    editor.request(secret("type"))
    git(root, "commit", "-q", "--allow-empty", "-m", f"Use {secret('subject')} {HOSTILE}")


def test_no_secret_is_kept_or_sent_and_text_stays_text(home, tmp_path):
    root = make_project(tmp_path)
    with ModelServer(respond=respond) as server:
        config = {
            "model": server.config,
            "private": ["./notes/", f"{root}/hr/"],
            "testOnSave": {str(root): "sh save.sh"},
        }
        paths.config_file().write_text(json.dumps({**config, "calendars": [str(tmp_path / "work.ics")]}))
        subprocess.run(["pair", "memory", "import", "../memory.jsonl"], cwd=root, check=True, capture_output=True)
        client.start()
        with Wire(root, env={"KEY": secret("environment")}) as editor, Wire(root, "chat") as chat:
            work(editor, root)
            lines = [f"why {secret('chat')} {HOSTILE}", "/scout look everywhere", "/scout run everything", "be refused"]
            lines += [f"/{usage.format(secret('use' + usage.split()[0]))}" for usage in USAGES]
            lines += ["/meeting notes call.txt", "/recall sqlite", f"/recall {HOSTILE}", f"/{secret('name')}"]
            for line in (
                *lines,
                *(f"/{name} {secret(name)}" for name in FEATURES.routes.commands),
                "/context",
                "/now",
                "/end",
            ):
                chat.request("line", text=line)
            editor.request("stop")
            wait_for(lambda: any("Write the note." in request.text for request in server.requests))
            files = [file for file in home.rglob("*") if file.is_file() and "worktrees" not in file.parts]
            kept = {file.name: file.read_bytes() for file in files}
            modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (home, *files)}
        client.stop()

    sent = "\n".join(request.text for request in server.requests)
    shown = [message for message in (*chat.received, *editor.received) if message["type"] not in OWN_TEXT]
    kept |= {"sent": json.dumps([request.body for request in server.requests]).encode(), "shown": str(shown).encode()}
    assert {name: set(ways) for name, raw in kept.items() if (ways := LEAK.findall(raw))} == {}
    assert {"sessions.sqlite", "sessions.sqlite-wal", "daemon.log"} <= kept.keys()
    assert b"API_TOKEN=[masked] pytest" in kept["sessions.sqlite"] + kept["sessions.sqlite-wal"]
    assert "1 API_TOKEN=[masked]" in sent and "commit " in sent
    assert [name for name, mode in modes.items() if mode & 0o077] == ["config.json"]

    assert "{{ 7 * 191 }}" in sent and "1337 $(" not in sent
    assert all(plain(text) == text for message in shown if (text := message.get("text")))
    assert list(tmp_path.rglob("ran")) == []
    assert b"Traceback" not in kept["daemon.log"]
