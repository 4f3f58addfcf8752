"""A watcher's cycles reach the real daemon by every route, while the watcher still runs."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pair import paths
from pair.daemon import client
from pair.shells import inject
from tests.support.shells import PROMPT, Shell
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words


def stored(command="%ptw%"):
    with closing(sqlite3.connect(paths.database_file())) as database:
        return database.execute("SELECT result, route FROM run WHERE command LIKE ? ORDER BY id", [command]).fetchall()


@pytest.mark.neovim
def test_each_route_stores_each_cycle_once(repo, monkeypatch):
    (repo / "ptw").write_text('while read -r outcome; do echo "== 1 $outcome in 0.0$((n += 1))s =="; done\n')
    client.start()
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    for name, value in inject.environment().items():
        monkeypatch.setenv(name, value)
    expected = []

    def watch(command):
        shell.line(command)
        for outcome, result in (("failed", "red"), ("passed", "green")):
            shell.line(outcome)
            expected.append((result, "watch"))
            wait_for(lambda: len(stored()) >= len(expected), lambda: f"{stored()}\n{shell.screen()}")
        shell.keys("C-d")
        # Once a later command is stored, so is the watcher's end, with all of its output.
        shell.line(later := f"sh after-{len(expected)}")
        wait_for(lambda: stored(later), shell.screen)
        assert stored() == expected
        shell.line("clear")
        wait_for(lambda: "passed" not in shell.screen(), shell.screen)

    with Wire(repo, client="chat"), Shell("bash", repo) as shell:
        watch("sh ptw")
        watch("pair run -- sh ptw")
        shell.line(f"nvim --cmd 'set rtp^={paths.nvim_folder()}' ws.py")
        shell.wait("TIMEOUT = 5")
        state = ":echo 'link' v:lua.require'pair.link'.describe().state"
        wait_for(lambda: shell.line(state) or "link up" in shell.screen())
        shell.line(":terminal")
        shell.keys("i")
        shell.wait(PROMPT)
        watch("sh ptw")


def test_a_cycle_of_one_file_clears_only_that_files_tests(repo):
    run = json.loads((Path(__file__).parents[1] / "recordings/watch/pantry-01-vitest-pty.json").read_text())
    client.start()
    with Wire(repo) as editor:
        output, red = "", []
        for chunk in run["chunks"]:
            # A file with several tests lists none of those that pass.
            output += chunk["text"].replace("✓\x1b[39m one", "").replace("✓\x1b[39m two", "")
            editor.request("output", command=run["command"], text=output)
            said = words(editor.request("command", text="runs"))
            if (now := [name for name in ("one", "two") if f"red: {name}" in said]) not in red[-1:]:
                red.append(now)
    assert red == [[], ["one", "two"], ["two"], []]
