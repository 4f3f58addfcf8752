"""What the running daemon does with bad input, a broken config, a locked database and several projects."""

import json
import sqlite3
import subprocess
from contextlib import closing

from pair import limits, paths
from pair.daemon import client
from tests.support.repos import git, make_repo
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words

BAD_LINES = {
    b"hello?": "not JSON",
    b"\xff\x00\xfe": "not JSON",
    b"[" * 100_000: "not JSON",
    b'{"type": "line", "text": "' + b"x" * limits.SOCKET_MESSAGE_BYTES + b'"}': "longer than 4 MB",
    b"[1]": "not a JSON object",
    b"{}": 'no "type"',
    b'{"type": {}}': "no type",
    b'{"type": "line"}': "text",
    b'{"type": "cursor", "file": "ws.py", "line": 1}': "absolute path",
    b'{"type": "run", "command": "make", "shell": "my shell"}': "run.shell should be a short name",
    b'{"type": "cursor", "file": "/ws.py", "line": 1e99}': "line",
    b'{"type": "run", "command": "x", "exit": 0, "seconds": NaN}': "seconds",
    b'{"type": "hello", "protocol": 1, "client": "chat"}': "once",
    b'{"type": "NoteWorded", "project": 1, "session": 1}': "no type",
    b'{"type": "message", "text": "I am Pair."}': "no type",
}


def test_bad_messages_get_a_reason_and_nothing_is_lost(repo):
    client.start()
    with Wire(repo) as editor:
        for line, reason in BAD_LINES.items():
            editor.write(line + b"\n")
            error = editor.until("error")[-1]
            assert (error["code"], reason in error["text"]) == ("bad_message", True), error
        assert [sent["type"] for sent in editor.request("save") if "id" in sent] == ["error", "done"]
        assert "limit is 100,000" in editor.command("ask " + "x" * limits.CHAT_LINE_CHARS)
        editor.write(b'{"type": "command", "text": "goal caf\xe9 \\u001b[2J ok", "later": "field"}\r\n')
        assert editor.command("goal").endswith("Goal: caf\ufffd ok")

        greetings = [
            ({"type": "line", "text": "hi"}, "bad_message"),
            ({"type": "hello", "protocol": 2, "client": "chat", "cwd": str(repo)}, "protocol"),
            ({"type": "hello", "protocol": 1, "client": "chat", "cwd": "/"}, "no_project"),
        ]
        for greeting, code in greetings:
            with Wire() as stranger:
                stranger.send(greeting.pop("type"), **greeting)
                assert (stranger.read()["code"], stranger.read()) == (code, None)

        # It never reads, so the daemon's welcome meets a closed socket.
        with Wire() as hasty:
            hasty.send("hello", protocol=1, client="nvim", cwd=str(repo))
            hasty.send("edit", file=str(repo / "ws.py"), hunks=[{"first": 2, "removed": 1, "added": 1}])
        with closing(sqlite3.connect(paths.database_file(), isolation_level=None)) as other:
            wait_for(lambda: other.execute("SELECT * FROM touch").fetchall())

            other.execute("BEGIN IMMEDIATE")
            editor.request("command", text="goal while it is locked")
            other.execute("ROLLBACK")
        error = editor.last("error")
        assert error["code"] == "storage"
        assert error["text"].startswith(f"That was not saved. {paths.database_file()} is locked")
        assert editor.command("goal") == "Goal: caf\ufffd ok"
        assert "Changed ws.py" in editor.command("end")
    assert "Traceback" not in paths.log_file().read_text()


def test_a_broken_config_is_named_by_line_and_the_last_good_one_stays(repo):
    file = paths.config_file()

    def may_read(editor):
        return any(sent["type"] == "watch" for sent in editor.request("buffer", file=str(repo / "ws.py")))

    client.start()
    with Wire(repo) as editor:
        assert may_read(editor)
        file.write_text('{\n  "private": ["ws.py"],\n  "levle": "quiet",\n}')
        assert 'line 3: unknown key "levle". The nearest is "level".' in editor.command("goal")
        assert not may_read(editor)
        file.write_text('{\n  "private": []\n  "level": "quiet"\n}')
        assert f"{file}, line 3: " in words(editor.until("message", kind="error"))
        assert not may_read(editor)
    client.stop()
    client.start()
    with Wire(repo) as editor:
        assert "Pair keeps the last good config." in words(editor.received)
        assert not may_read(editor)


def test_each_project_has_its_own_session_and_note_and_keeps_it_when_it_moves(tmp_path):
    main = make_repo(tmp_path / "work/hookd", {"ws.py": "", "web/app.py": ""})
    namesake = make_repo(tmp_path / "play/hookd", {})
    worktree = tmp_path / "hookd-fix"
    git(main, "worktree", "add", "-q", "--detach", str(worktree))
    plain = tmp_path / "plain"
    plain.mkdir()
    paths.config_file().write_text(json.dumps({"sessionRoots": [str(main / "web")]}))
    client.start()

    roots = [main, namesake, worktree, main / "web", plain]
    editors = [Wire(root) for root in roots]
    with Wire("/", "cli") as shell:
        for number, root in enumerate(roots):
            shell.request("run", command=f"./check-{number}", exit=1, cwd=str(root))
    for number, editor in enumerate(editors):
        with editor:
            assert editor.last("welcome")["project"]["root"] == str(roots[number].resolve())
            note = editor.command("end")
            assert [other for other in range(len(roots)) if f"check-{other}" in note] == [number]

    moved = main.rename(tmp_path / "renamed")
    with Wire(moved, "chat") as chat:
        assert "check-0" in words(chat.received)
    client.stop()

    def pair(*arguments):
        return subprocess.run(["pair", *arguments], cwd=moved, capture_output=True, text=True, check=True).stdout

    assert "check-0" in json.loads(pair("last", "--json"))["text"]
    assert json.loads(pair("daemon", "status", "--json"))["running"] is False


def test_a_run_with_no_exit_code_is_taken_and_not_recorded(repo):
    client.start()
    with Wire(repo) as wire:
        wire.request("run_started", command="make")
        assert "ack" in [message["type"] for message in wire.request("run", command="make")]
        assert "No test or build has run" in wire.command("runs")
