"""How the plugin connects, and what it does when the daemon refuses, freezes or goes."""

import json
import shlex

import pytest

from pair import paths
from tests.support.neovim import Neovim, ScriptedDaemon, nvim_command, scripted_editor
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim


def test_a_neovim_with_a_screen_connects_and_keeps_an_edit_typed_ahead(tmp_path, monkeypatch):
    (tmp_path / "ws.py").write_text("one\ntwo\n")
    with ScriptedDaemon(tmp_path) as daemon:
        monkeypatch.setenv("PAIR_CMD", str(daemon.program))
        with Tmux(shlex.join(nvim_command("ws.py", "-c", "call feedkeys('dd', 't')")), tmp_path) as tmux:
            edit = daemon.wait("edit", by="user")
            assert edit["hunks"] == [{"first": 1, "removed": 1, "added": 0}]
            hello = daemon.heard[0]
            assert (hello["client"], hello["purpose"], hello["file"]) == ("nvim", "edit", str(tmp_path / "ws.py"))
            assert daemon.starts() == ["daemon start --json"]
            daemon.wait("text", lines=["two"], modified=True)
            daemon.send("message", id=8, text="Drawn with no key pressed.")
            tmux.wait("Drawn with no key pressed.")


def test_a_headless_neovim_waits_for_start(tmp_path):
    with scripted_editor(tmp_path) as (nvim, daemon):
        assert (
            nvim.lua(
                "return vim.tbl_filter(function(name) return name:find('^pair') end, vim.tbl_keys(package.loaded))"
            )
            == []
        )
        assert ":Pair start" in nvim.api.command_output("Pair today")
        assert nvim.link()["state"] == "off"
        nvim.start().type(":Pair<CR>")
        assert [daemon.wait("command")["text"], len(daemon.starts())] == ["help", 1]
        complete = nvim.api.funcs.getcompletion
        assert complete("Pair ", "cmdline") == ["close", "last", "level", "panel", "start"]
        assert complete("Pair LEVEL q", "cmdline") == ["quiet"]


@pytest.mark.parametrize(
    ("args", "purpose"),
    [
        ([".git/COMMIT_EDITMSG"], "git"),
        ([".git/rebase-merge/git-rebase-todo"], "git"),
        ([".git/addp-hunk-edit.diff"], "git"),
        (["-d", "a", "b"], "diff"),
        (["-c", "set filetype=man"], "pager"),
    ],
)
def test_the_purpose_is_told(tmp_path, args, purpose):
    with scripted_editor(tmp_path, *args) as (nvim, daemon):
        nvim.start()
        assert daemon.wait("hello")["purpose"] == purpose


def test_a_reconnect_resumes_and_sends_again_what_was_not_stored(tmp_path):
    with scripted_editor(tmp_path, "ws.py") as (nvim, daemon):
        nvim.start().type("ione<Esc>:w<CR>")
        daemon.wait("save")
        daemon.hang_up()
        assert daemon.wait("hello", 2)["resume"] == {"last": 7}
        daemon.wait("text", lines=["one"], count=1)
        daemon.acks = False
        for number in (9, 12):
            daemon.send("message", id=number, text="Hello.")
        nvim.type("otwo<Esc>:Pair end<CR>")
        daemon.wait("command")
        daemon.heard.clear()
        daemon.hang_up()
        daemon.wait("text", lines=["one", "two"])
        assert [message["type"] for message in daemon.heard][:5] == ["hello", "buffer", "cursor", "edit", "command"]
        assert daemon.heard[0]["resume"] == {"first": 9, "last": 12}
        assert daemon.heard[2]["moved"] is False
        assert not daemon.all("save")
        assert len(daemon.starts()) == 3


def test_a_frozen_daemon_bounds_the_queue_and_is_caught_up_later(tmp_path):
    with scripted_editor(tmp_path, "ws.py") as (nvim, daemon):
        nvim.start()
        daemon.wait("text")
        daemon.reading.clear()
        flood = """for round = 1, 30 do
            vim.api.nvim_buf_set_lines(0, 0, -1, false, { tostring(round % 10):rep(400000) })
            require("pair.lifecycle").flush()
        end
        vim.api.nvim_buf_set_lines(0, 0, -1, false, { "the end" })"""
        nvim.lua(flood)
        assert nvim.link()["queued_bytes"] <= nvim.lua("return require('pair.limits').QUEUE_BYTES")
        assert nvim.wait("not keeping up").count("not keeping up") == 1
        daemon.reading.set()
        daemon.wait("text", lines=["the end"])
        daemon.reading.clear()
        nvim.lua(flood)
        nvim.quit()
        wait_for(lambda: daemon.starts()[-1] == "daemon deliver", daemon.starts)


def test_a_missing_program_is_said_and_a_command_waits_for_it(tmp_path):
    with scripted_editor(tmp_path) as (nvim, daemon):
        nvim.api.vars["pair"] = {"cmd": "/nowhere/pair"}
        nvim.type(":Pair start<CR>")
        nvim.wait("Cannot run `/nowhere/pair`")
        nvim.type(":Pair today<CR>")
        nvim.wait("command waits")
        nvim.lua("require('pair').setup({ cmd = ... })", str(daemon.program))
        daemon.wait("command", text="today")
        nvim.wait_gone("Cannot run")


def test_no_project_is_silent_until_asked_and_cd_finds_one(tmp_path):
    for name in ("home", "hookd/src"):
        (tmp_path / name).mkdir(parents=True)
    with scripted_editor(tmp_path / "home") as (nvim, daemon):
        daemon.refusal = {"code": "no_project", "text": "This folder is no project."}
        nvim.api.command("doautocmd UIEnter")
        wait_for(lambda: nvim.link()["state"] == "refused")
        assert "no project" not in nvim.screen()
        nvim.type(":Pair today<CR>")
        nvim.wait("This folder is no project.")
        assert len(daemon.starts()) == 1

        daemon.refusal, daemon.root = None, tmp_path / "hookd"
        nvim.type(":cd ../hookd<CR>")
        wait_for(lambda: nvim.link()["state"] == "up")
        nvim.type(":cd src<CR>")
        nvim.type(":lcd /<CR>:Pair goal<CR>")
        daemon.wait("command", text="goal")
        nvim.type(f":cd {tmp_path}<CR>")
        assert "resume" not in daemon.wait("hello", 3)
        assert [hello["cwd"] for hello in daemon.all("hello")[1:]] == [str(tmp_path / "hookd"), str(tmp_path)]


def test_checkhealth_shows_the_doctors_report_and_bad_options(tmp_path):
    checks = [
        {"name": "git", "status": "ok", "text": "It is there.", "mend": None},
        {"name": "model", "status": "fail", "text": "It is down.", "mend": "Start Ollama."},
    ]
    program = tmp_path / "pair"
    program.write_text(f"#!/bin/sh\necho '{json.dumps({'checks': checks})}'\nexit 1\n")
    program.chmod(0o700)
    with Neovim(tmp_path) as nvim:
        nvim.api.vars["pair"] = {"cmd": str(program), "usefull_key": "x", "noise_key": 3}
        nvim.api.command("silent checkhealth pair")
        wait_for(lambda: "Start Ollama." in "\n".join(nvim.lines()), nvim.lines)
        report = "\n".join(nvim.lines())
    for expected in ("OK git: It is there.", "ERROR model: It is down.", "Not started", "`usefull_key`", "`noise_key`"):
        assert expected in report


def test_the_help_tags_are_fresh(tmp_path):
    doc = paths.nvim_folder() / "doc"
    (tmp_path / "pair.txt").write_bytes((doc / "pair.txt").read_bytes())
    with Neovim(tmp_path) as nvim:
        nvim.api.command("helptags .")
        nvim.api.command("help pair")
        assert nvim.place()[0] == "pair.txt"
    assert (doc / "tags").read_text() == (tmp_path / "tags").read_text(), "run :helptags nvim/doc"
