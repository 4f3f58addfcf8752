"""Every route once, through the real daemon."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pair import paths
from pair.daemon import client
from pair.shells import inject
from tests.support.shells import PROMPT, Shell
from tests.support.waiting import wait_for
from tests.support.wire import Wire

pytestmark = pytest.mark.neovim

SECRET = "ghp_" + "m4deUpForThisTest0" * 2


def stored():
    with closing(sqlite3.connect(paths.database_file())) as database:
        return database.execute("SELECT command, exit, route FROM run ORDER BY id").fetchall()


def test_each_route_stores_its_command_once_and_no_secret(repo, home, monkeypatch):
    (repo / "check").write_text(f"echo API_TOKEN={SECRET}; echo ws.py:1: error: broken; exit $1\n")
    client.start()
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    expected = []

    def sees(line, code, route):
        shell.line(line)
        expected.append((code, route))
        wait_for(lambda: len(stored()) >= len(expected), lambda: f"{stored()}\n{shell.screen()}")

    with client.Connection() as chat:
        chat.send({"type": "hello", "protocol": client.PROTOCOL, "client": "chat", "cwd": str(repo)})
        chat.receive()
        for name, value in inject.environment().items():
            monkeypatch.setenv(name, value)
        with Shell("bash", repo) as shell:
            sees(f"sh check 3 {SECRET}", 3, "hook")
            sees(f"pair run -- sh check 4 {SECRET}", 4, "run")
            shell.line(f"nvim --cmd 'set rtp^={paths.nvim_folder()}' -c 'set mp=sh\\ check nomore' ws.py")
            shell.wait("TIMEOUT = 5")
            wait_for(
                lambda: (
                    shell.line(":echo 'link' v:lua.require'pair.link'.describe().state") or "link up" in shell.screen()
                )
            )
            sees(f":silent !sh check 5 {SECRET}", 5, "bang")
            sees(f":silent make! 6 {SECRET}", 6, "make")
            shell.line(":terminal")
            shell.keys("i")
            shell.wait(PROMPT)
            sees(f"sh check 7 {SECRET}", 7, "terminal")
            sees("pair run -- sh check 8", 8, "run")
            sees("sh check 9", 9, "terminal")
    assert [(code, route) for _, code, route in stored()] == expected
    assert all(command.startswith("sh check") for command, _, _ in stored())
    assert [file for file in home.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()] == []


def test_tests_on_save_run_in_the_environment_of_the_editor_that_saved(repo, home, tmp_path, monkeypatch):
    (home / "config.json").write_text(json.dumps({"testOnSave": {str(repo): f"echo $SHOP-$OTHER > {tmp_path}/seen"}}))
    monkeypatch.setenv("OTHER", "the daemon's")
    client.start()
    with Wire(repo, env={"SHOP": "first"}) as first, Wire(repo, env={"SHOP": "second"}) as second:
        for editor, expected in ((first, "first-\n"), (second, "second-\n")):
            editor.request("save", file=str(repo / "ws.py"))
            seen = tmp_path / "seen"
            wait_for(lambda seen=seen, expected=expected: seen.exists() and seen.read_text() == expected)
