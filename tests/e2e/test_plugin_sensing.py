"""What the plugin tells the daemon, from a real Neovim."""

import random

import pytest

from pair import limits
from tests.support.neovim import scripted_editor
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim


@pytest.fixture
def editor(tmp_path):
    (tmp_path / "ws.py").write_text("".join(f"line {number}\n" for number in range(1, 31)))
    with scripted_editor(tmp_path, "ws.py") as (nvim, daemon):
        nvim.start()
        daemon.wait("text")
        yield nvim, daemon


def settle(nvim, daemon):
    """Have all that waits for a pause sent and heard, as any command does."""
    count = len(daemon.all("command")) + 1
    nvim.api.command("Pair goal")
    daemon.wait("command", count)


def replay(daemon):
    lines = None
    for message in daemon.heard:
        if message["type"] == "text":
            lines = list(message["lines"])
        for hunk in message.get("hunks", []):
            assert len(hunk["lines"]) == hunk["added"]
            assert hunk["first"] - 1 + hunk["removed"] <= len(lines)
            lines[hunk["first"] - 1 : hunk["first"] - 1 + hunk["removed"]] = hunk["lines"]
    return lines


def test_typing_is_one_edit_sent_before_the_save(editor):
    nvim, daemon = editor
    nvim.type("3GAab<CR>c<Esc>:w<CR>")
    save = daemon.wait("save")
    [edit] = daemon.all("edit")
    assert edit["by"] == "user"
    assert edit["hunks"] == [{"first": 3, "removed": 1, "added": 2, "lines": ["line 3ab", "c"]}]
    assert daemon.heard.index(edit) < daemon.heard.index(save)
    daemon.wait("activity", kind="typing")
    daemon.wait("cursor", line=4, moved=True)


def test_an_edit_goes_after_a_pause_and_on_quitting(editor):
    nvim, daemon = editor
    nvim.type("dd")
    daemon.wait("edit")
    nvim.quit("ddZQ")
    assert daemon.wait("edit", 2)["hunks"] == [{"first": 1, "removed": 1, "added": 0, "lines": []}]


def test_bulk_edits_and_their_undo_are_the_users_and_add_up_to_the_buffer(editor):
    nvim, daemon = editor
    nvim.api.command("set report=9999")
    for keys in ("ggyG20p", ":%s/line/row/<CR>Ax<Esc>", "uu", ":g/1/d<CR>:silent w<CR>", ":%sort!<CR>dd"):
        nvim.type(keys)
        settle(nvim, daemon)
        assert replay(daemon) == nvim.lines()
    assert {edit["by"] for edit in daemon.all("edit")} == {"user"}
    nvim.type(":%s/line/last/|bwipeout!<CR>")
    daemon.wait("unload")
    assert "last" in daemon.all("edit")[-1]["hunks"][0]["lines"][0]


def test_a_slow_bulk_edit_is_not_listened_to_and_what_overtakes_it_is_told_once(editor):
    nvim, daemon = editor
    nvim.type("ggyG20p")
    settle(nvim, daemon)
    nvim.lua("""local get_lines = vim.api.nvim_buf_get_lines
        READS, vim.api.nvim_buf_get_lines = 0, function(...) READS = READS + 1 return get_lines(...) end""")
    # The clock moves on between the lines, as it does in a long :global.
    nvim.type(":silent g/^/s/line/row/|lua vim.uv.sleep(1) vim.uv.update_time()<CR>")
    assert nvim.lua("return READS") < 30
    nvim.api.api.buf_set_lines(0, 0, 0, False, ["by a plugin"])
    nvim.type("Gx")
    settle(nvim, daemon)
    assert replay(daemon) == nvim.lines()
    assert str(daemon.all("edit")).count("by a plugin") == 1


KEYS = [
    "dd", "3dd", "u", "<C-r>", "J", "yyp", "yjP", "x", "onew<Esc>", "Oé<CR>世<Esc>", "ggdG", "G", "gg", "5j", "2k",
    ":%s/e/\\r/e<CR>", ":silent g/1/d<CR>", ":sort<CR>", "<C-v>2jI#<Esc>", ">j", "i<BS><BS><Esc>", ":silent! m0<CR>",
    ":silent e!<CR>", "ccone<CR>two<Esc>", ".", ":silent %!tac<CR>", "g-",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_replayed_from_hunks_equal_the_buffer(editor, seed):
    nvim, daemon = editor
    nvim.api.command("set report=9999 shortmess+=W nomore cmdheight=5")
    chance = random.Random(seed)
    for _ in range(25):
        for _ in range(chance.randint(1, 8)):
            if chance.random() < 0.25:
                first = chance.randint(0, len(nvim.lines()))
                nvim.api.api.buf_set_lines(0, first, first + chance.randint(0, 3), False, ["e"] * chance.randint(0, 3))
            else:
                nvim.type(chance.choice(KEYS))
        settle(nvim, daemon)
        assert replay(daemon) == nvim.lines()
    assert {edit["by"] for edit in daemon.all("edit")} == {"user", "other"}


def test_each_edit_names_its_author(editor):
    nvim, daemon = editor
    nvim.lua("""
        local function format() vim.api.nvim_buf_set_lines(0, -1, -1, false, { "formatted" }) end
        vim.keymap.set("n", "<F2>", format)
        vim.keymap.set("n", "<F3>", function() vim.cmd("normal! dd") end)
        vim.cmd("autocmd BufWritePre * $delete")
        vim.cmd("function Format()\\ncall append('$', 'x')\\nendfunction")
        vim.fn.setreg("m", "A!\\27")
        vim.bo.commentstring = "# %s"
    """)
    acts = {
        "x": "user", "u": "user", ":s/line/row/<CR>": "user", "yyp": "user", "@m": "user", "gcc": "user",
        ".": "user", "<F3>": "user", "<F2>": "other", ":w<CR>": "other", ":call Format()<CR>": "other",
    }  # fmt: skip
    seen = {}
    for keys in acts:
        daemon.heard.clear()
        nvim.type(keys)
        settle(nvim, daemon)
        seen[keys] = " ".join(edit["by"] for edit in daemon.all("edit"))
    assert seen == acts

    daemon.heard.clear()
    nvim.api.api.paste("pasted", False, -1)
    nvim.api.api.buf_set_lines(0, 0, 0, False, ["by a plugin"])
    nvim.type("ggAmine")
    nvim.api.api.buf_set_lines(0, 0, 1, False, ["replaced"])
    settle(nvim, daemon)
    assert [edit["by"] for edit in daemon.all("edit")] == ["user", "other", "user", "other"]
    assert daemon.all("edit")[2]["hunks"][0]["lines"] == ["by a pluginmine"]


def test_no_text_of_an_unwatched_file_leaves(editor):
    nvim, daemon = editor
    (daemon.root / ".env").write_text("TOKEN=hunter2\n")
    nvim.type(":e .env<CR>Amore<Esc>:w<CR>")
    nvim.lua("vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, {{lnum = 0, col = 0, message = 'hunter2'}})")
    nvim.type(":e ws.py<CR>")
    nvim.lua("""vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, {
        {lnum = 4, col = 0, message = 'undefined name'}, {lnum = 1, col = 0, message = 'style', severity = 2}})""")
    assert daemon.wait("diagnostics")["errors"] == [{"line": 5, "text": "undefined name"}]
    settle(nvim, daemon)
    assert daemon.wait("edit")["hunks"] == [{"first": 1, "removed": 1, "added": 1}]
    assert "hunter2" not in str(daemon.heard)


def test_reloads_renames_and_unloads(editor):
    nvim, daemon = editor
    file = daemon.root / "ws.py"
    file.write_text("from outside\n")
    nvim.type(":checktime<CR>")
    daemon.wait("text", lines=["from outside"], modified=False)
    file.write_text("again\n")
    nvim.type(":e!<CR>")
    daemon.wait("text", lines=["again"])
    nvim.type(":w copy.py<CR>:saveas new.py<CR>")
    daemon.wait("text", file=str(daemon.root / "new.py"))
    nvim.type(":bwipeout #<CR>:new<CR>:set buftype=nofile<CR>:file scratch<CR>ix<Esc>:q<CR>:bdelete<CR>")
    daemon.wait("unload", file=str(daemon.root / "new.py"))
    told = [(m["type"], m["file"].rsplit("/")[-1]) for m in daemon.heard if m["type"] in ("buffer", "save", "unload")]
    assert told == [
        ("buffer", "ws.py"),
        ("unload", "ws.py"),
        ("buffer", "new.py"),
        ("save", "new.py"),
        ("unload", "new.py"),
    ]
    assert not daemon.all("edit")


@pytest.mark.parametrize(("keys", "saves"), [(":wq<CR>", 1), ("x:wq<CR>", 2)], ids=["unchanged", "changed"])
def test_a_write_that_changes_nothing_is_a_save_unless_it_quits(editor, keys, saves):
    nvim, daemon = editor
    nvim.type(":w<CR>")
    daemon.wait("save")
    # What is sent at the very last shows that all before it has been heard.
    nvim.lua("""local link = require("pair.link"); local close = link.close
        link.close = function() link.send({ type = "stop" }); close() end""")
    nvim.quit(keys)
    daemon.wait("stop")
    assert len(daemon.all("save")) == saves


def test_bad_bytes_are_replaced_and_huge_buffers_are_left_alone(editor):
    nvim, daemon = editor
    nvim.lua(r"vim.api.nvim_buf_set_lines(0, 0, 1, false, { 'a\255b\237\160\128é\0' })")
    assert daemon.wait("edit")["hunks"][0]["lines"] == ["a\ufffdb\ufffd\ufffd\ufffdé\0"]
    nvim.lua("vim.api.nvim_buf_set_lines(0, 1, 1, false, { ('x'):rep(...) })", limits.BUFFER_BYTES)
    daemon.wait("unload")
    nvim.type("ggx:w<CR>")
    daemon.wait("save")
    assert len(daemon.all("edit")) == len(daemon.all("buffer")) == 1
    nvim.type("2Gdd:w<CR>")
    daemon.wait("text", 2)


def test_a_buffer_that_grows_row_by_row_is_left_alone_from_the_row_that_is_too_many(editor):
    nvim, daemon = editor
    grow = "for _ = 1, ... do vim.api.nvim_buf_set_lines(0, 0, 0, false, { ('x'):rep(%d) }) end"
    nvim.lua(grow % (limits.BUFFER_BYTES // 8), 10)
    daemon.wait("unload")
    assert sum(hunk["added"] for edit in daemon.all("edit") for hunk in edit["hunks"]) == 7


def test_the_limits_are_the_daemons(editor):
    theirs = editor[0].lua("return require('pair.limits')")
    assert (theirs["BUFFER_BYTES"], theirs["SOCKET_MESSAGE_BYTES"]) == (
        limits.BUFFER_BYTES,
        limits.SOCKET_MESSAGE_BYTES,
    )


def test_activity_is_the_users_keys_alone(editor):
    nvim, daemon = editor
    nvim.api.command("normal! 5Gix")
    daemon.wait("cursor", line=5, moved=False)
    settle(nvim, daemon)
    assert not daemon.all("activity")
    for keys, kind in [("j", "key"), ("<C-e>", "scroll"), ("/line<CR>", "search"), ("*", "search"), ("/x<Esc>", "key")]:
        daemon.heard.clear()
        nvim.type(keys)
        settle(nvim, daemon)
        assert daemon.all("activity")[-1]["kind"] == kind, keys


def test_keys_in_a_terminal_are_no_work_and_the_chats_are_nothing(editor):
    nvim, daemon = editor
    nvim.type(":terminal cat<CR>ihello")
    settle(nvim, daemon)
    assert {message["kind"] for message in daemon.all("activity")} == {"key"}
    nvim.api.command("let b:pair_chat = 1")
    daemon.heard.clear()
    nvim.type(" there")
    wait_for(lambda: "hello there" in nvim.lines())
    settle(nvim, daemon)
    assert not daemon.all("activity")
