"""Marks on the screen, and Pair's side of what neotest, overseer, vim-dispatch and toggleterm offer."""

import os
import sys

import pytest

from pair.daemon import client
from tests.support.neovim import Neovim, scripted_editor
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

DIAGNOSTICS = "return vim.tbl_map(function(one) return { one.lnum + 1, one.message } end, vim.diagnostic.get(0))"
NEOTEST = """
local root = ...
local function node(data, parent)
  local self = { kids = {} }
  self.data, self.children = function() return data end, function() return self.kids end
  self.iter_parents = function() return vim.iter({ parent }) end
  self.closest_value_for = function() return data.range end
  return self
end
local file = root .. "/test_a.py"
local tree, suite = node({ type = "dir", path = root }), node({ type = "namespace", name = "TestA" })
local nodes = vim.tbl_map(function(name)
  return node({ type = "test", id = name, name = name, path = file, range = { 0 } }, suite)
end, { "test_red", "test_green", "test_left_out" })
tree.iter_nodes = function() return ipairs(nodes) end
package.loaded["neotest.config"] = { status = { enabled = true }, diagnostic = { enabled = false } }
local client = { listeners = {}, get_position = function() return tree end }
require("pair").neotest(client)
local results = {
  test_red = { status = "failed", errors = { { line = 1, message = "assert 4 == 3" } } },
  test_green = { status = "passed", short = "" },
  test_left_out = { status = "failed" },
}
client.listeners.run("neotest-python:" .. root)
client.listeners.results("neotest-python:" .. root, results, true)
client.listeners.results("neotest-python:" .. root, results, false)
"""
OVERSEER = """
local heard = {}
local task = { cmd = { "pytest", "-k", "a b" }, cwd = ..., strategy = {}, exit_code = 1, get_bufnr = function() end }
function task:subscribe(event, callback) assert(not heard[event]); heard[event] = callback end
local neotests = { cmd = "pytest", strategy = {}, metadata = { neotest_group_id = 1 } }
package.loaded.overseer = { list_tasks = function() return { task, neotests } end }
for _ = 1, 2 do vim.api.nvim_exec_autocmds("User", { pattern = "OverseerListUpdate" }) end
heard.on_start()
heard.on_output(task, { "1 fai" })
heard.on_output(task, { "led", "" })
heard.on_complete(task, "FAILURE")
"""


def test_marks_follow_a_real_run_an_edit_a_restart_and_a_change_of_the_code(repo, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    tests = "import ws\ndef test_timeout():\n    assert ws.TIMEOUT == 6\ndef test_retries():\n    assert ws.RETRIES\n"
    (repo / "test_ws.py").write_text(tests)
    client.start()
    with Neovim(repo, "test_ws.py") as nvim:
        nvim.start()
        nvim.type(f":silent !{sys.executable} -B -m pytest -q<CR>")
        assert "def test_retries(): ✓" in nvim.wait("def test_timeout(): ✗")
        nvim.type("O# A comment<Esc>:write<CR>:bdelete<CR>")
        os.kill(nvim.link()["welcome"]["pid"], 9)
        nvim.type(":edit test_ws.py<CR>")
        assert "def test_retries(): ✓" in nvim.wait("def test_timeout(): ✗")
        assert nvim.lua(DIAGNOSTICS) == [[4, "assert 5 == 6"]]
        nvim.type(":edit ws.py<CR>:1s/5/6/|write<CR>:buffer #<CR>")
        nvim.wait("def test_retries(): ○")
        nvim.type(":Pair test<CR>")
        nvim.wait("def test_timeout(): ✓")
        assert nvim.lua(DIAGNOSTICS) == []


def test_neotest_reports_a_run_once_and_keeps_what_it_draws(tmp_path):
    file = tmp_path / "test_a.py"
    file.write_text("one\ntwo\n")
    with scripted_editor(tmp_path, file) as (nvim, daemon):
        nvim.start().lua(NEOTEST, str(tmp_path))
        assert daemon.wait("run", route="neotest", exit=1)["output"].splitlines() == [
            "neotest adapter: neotest-python",
            "neotest failed: test_a.py ▸ TestA ▸ test_red",
            "  test_a.py:2",
            "  assert 4 == 3",
            "neotest passed: test_a.py ▸ TestA ▸ test_green",
        ]
        daemon.wait("text")
        tests = [{"line": 1, "result": "failed", "neotest": True}, {"line": 2, "result": "passed", "neotest": False}]
        daemon.send("failures", file=str(file), failures=[{"line": 2, "text": "assert 4 == 3", "neotest": True}])
        daemon.send("test_marks", file=str(file), tests=tests)
        assert "✗" not in nvim.wait("two ✓")
        assert nvim.lua(DIAGNOSTICS) == [[2, "assert 4 == 3"]]
        assert len(daemon.all("run")) == 1


def test_a_task_of_overseer_is_a_run(tmp_path):
    with scripted_editor(tmp_path) as (nvim, daemon):
        nvim.start().lua(OVERSEER, str(tmp_path))
        daemon.wait("run", route="task", command="pytest -k 'a b'", exit=1, output="1 failed\n", hidden=True)


def test_a_dispatch_is_a_run_once_its_exit_code_is_written(tmp_path):
    (tmp_path / "autoload").mkdir()
    request = {"expanded": "pytest", "file": str(tmp_path / "out"), "directory": str(tmp_path), "background": 0}
    (tmp_path / "autoload/dispatch.vim").write_text(f"function dispatch#request(...)\nreturn {request}\nendfunction\n")
    with scripted_editor(tmp_path, "--cmd", f"set runtimepath+={tmp_path}") as (nvim, daemon):
        nvim.start().api.command("doautocmd QuickFixCmdPost dispatch-make")
        daemon.wait("run_started", command="pytest")
        (tmp_path / "out").write_text("1 failed\n")
        (tmp_path / "out.complete").write_text("1\n")
        nvim.api.command("doautocmd ShellCmdPost")
        daemon.wait("run", route="task", command="pytest", exit=1, output="1 failed\n")


def test_the_unlisted_terminal_of_toggleterm_is_the_users(tmp_path):
    with scripted_editor(tmp_path) as (nvim, daemon):
        nvim.start().lua("vim.bo.buflisted = false; vim.fn.termopen('sh -c \"exit 3\";#toggleterm#1')")
        wait_for(lambda: daemon.all("run", command='sh -c "exit 3"', exit=3), lambda: daemon.heard)
