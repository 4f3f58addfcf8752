"""What the plugin draws, read from a real Neovim's screen."""

import pytest

from tests.support.neovim import Neovim, scripted_editor
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

NOTE = "Day's end: 3 h.\n✓ test_reconnect passes.\n○ open: test_backoff.\nTomorrow, first: fix it, in ws.py:42."


@pytest.fixture
def editor(tmp_path):
    (tmp_path / "ws.py").write_text("".join(f"line {number}\n" for number in range(1, 61)))
    with scripted_editor(tmp_path, "ws.py") as (nvim, daemon):
        nvim.start()
        daemon.wait("text")
        yield nvim, daemon


def reply(nvim, daemon, *messages):
    """Have the daemon say `messages` in reply to a command, and return when Neovim has read them."""
    daemon.replies["do"] = messages
    count = len(daemon.all("command")) + 1
    nvim.api.command("Pair do")
    daemon.wait("command", count)
    wait_for(lambda: nvim.link()["queued"] == 0)


def message(text, **fields):
    return {"type": "message", "id": 8, "speaker": "pair", "kind": "say", "show": "inline", "text": text, **fields}


def mapped(nvim, key):
    return nvim.api.funcs.maparg(key, "n")


def test_words_wrap_under_the_last_line_of_the_window_until_an_edit(editor):
    nvim, daemon = editor
    nvim.type("L")
    line = nvim.place()[1]
    reply(nvim, daemon, message("word " * 20 + "世" * 45 + " end"))
    rows = nvim.wait(" end").splitlines()
    under = rows[rows.index(f"line {line}") + 1 :][:3]
    assert all(row.startswith("▎ ") for row in under)
    assert ("".join(under).count("word"), "".join(under).count("世")) == (20, 45)
    assert nvim.place() == ("ws.py", line)
    nvim.type("x")
    assert "▎" not in nvim.screen()


def test_nothing_is_drawn_until_the_user_pauses(editor):
    nvim, daemon = editor
    nvim.lua("""
        local set, last_key = vim.api.nvim_buf_set_extmark, 0
        vim.on_key(function(_, typed) last_key = typed ~= "" and vim.uv.now() or last_key end)
        vim.api.nvim_buf_set_extmark = function(...)
          vim.g.drawn_while_typing = vim.g.drawn_while_typing or vim.uv.now() - last_key < 2000
          return set(...)
        end
    """)
    nvim.type("Atyping")
    daemon.send(**message("Withdrawn.", kind="remark", remark=1))
    daemon.send(**message("Held back."))
    daemon.send("verdict", remark=1, state="seen")
    nvim.type(" more")
    assert "Withdrawn" not in nvim.wait("Held back.")
    assert nvim.api.vars["drawn_while_typing"] is False
    assert nvim.api.api.get_mode()["mode"] == "i"


def test_a_stream_grows_then_moves_to_the_panel_and_is_replaced(editor):
    nvim, daemon = editor
    daemon.send("delta", stream=1, text="Because ")
    daemon.send("delta", stream=1, text="it sleeps.")
    nvim.wait("▎ Because it sleeps.")
    daemon.send("delta", stream=1, text="\nmore" * 9)
    assert "▎" not in nvim.wait(":Pair close")
    daemon.send(**message("The whole answer.", kind="answer", stream=1))
    assert "Because" not in nvim.wait("The whole answer.")


def test_the_panel_takes_no_focus_and_q_closes_it(editor):
    nvim, daemon = editor
    reply(nvim, daemon, message(NOTE, kind="debrief", show="panel", roles=["heading", "done", "open", "first"]))
    nvim.wait("Tomorrow, first")
    assert nvim.place() == ("ws.py", 1)
    marks = nvim.api.api.buf_get_extmarks(nvim.api.windows[1].buffer, -1, 0, -1, {"details": True})
    assert [mark[3]["hl_group"] for mark in marks] == ["PairDone", "PairOpen", "PairNext"]
    nvim.type("q")
    assert (len(nvim.api.windows), mapped(nvim, "q")) == (1, "")
    nvim.type(":Pair panel<CR>G<CR>")
    assert nvim.place() == ("ws.py", 42)
    nvim.quit(":q<CR>")


def test_a_diff_that_is_no_suggestion_is_shown(editor):
    nvim, daemon = editor
    reply(nvim, daemon, message("It passed after this.\n- TIMEOUT = 5\n+ TIMEOUT = 30", kind="diff", show="panel"))
    assert "+ TIMEOUT = 30" in nvim.wait("It passed after this.")


def test_the_users_q_and_a_recording_are_left_alone(editor):
    nvim, daemon = editor
    nvim.type("qa")
    reply(nvim, daemon, message(NOTE, show="panel"))
    nvim.wait("Tomorrow")
    nvim.type("q")
    assert (nvim.api.funcs.reg_recording(), len(nvim.api.windows)) == ("", 2)
    nvim.type(":only<CR>")
    assert mapped(nvim, "q") == ""
    nvim.api.command("nnoremap q j")
    reply(nvim, daemon, message(NOTE, show="panel"))
    assert "q or" not in nvim.wait("Tomorrow")
    nvim.type(":Pair close<CR>")
    assert (len(nvim.api.windows), mapped(nvim, "q")) == (1, "j")


def test_rows_are_rated_and_visited(editor):
    nvim, daemon = editor
    rows = [None, {"remark": 4, "place": {"file": str(daemon.root / "ws.py"), "line": 9}}]
    reply(nvim, daemon, message("Today\n09:00 said something", show="panel", rows=rows))
    nvim.wait("said something")
    nvim.type(":Pair panel<CR>+j-<CR>")
    assert (daemon.wait("rate")["remark"], daemon.wait("rate")["verdict"]) == (4, "noise")
    assert nvim.place() == ("ws.py", 9)
    assert (daemon.wait("goto")["remark"], daemon.wait("goto")["line"]) == (4, 9)
    reply(nvim, daemon, {"type": "verdict", "remark": 4, "state": "noise", "label": "✗ noise"})
    nvim.wait("Today\n✗ noise 09:00 said something")


def test_a_remark_has_keys_and_stays_until_its_verdict(editor):
    nvim, daemon = editor
    nvim.api.command("nnoremap <M-n> :echo 'mine'<CR>")
    daemon.send(**message("test_total fails.", kind="remark", remark=3, actions="+ useful - noise"))
    daemon.send("status", keys=["useful", "noise"], text="50% red")
    nvim.wait("▎ Alt-u or :Pair useful · :Pair noise\n")
    wait_for(lambda: nvim.lua("return require('pair').status()") == "50%% red")
    nvim.type("x")
    assert "test_total fails." in nvim.screen()
    daemon.replies["useful"] = [
        {"type": "verdict", "remark": 3, "state": "useful", "label": "✓ useful"},
        {"type": "status", "keys": []},
    ]
    nvim.type("<M-u>")
    assert "Alt-u" not in nvim.wait("✓ useful")
    wait_for(lambda: not mapped(nvim, "<M-u>"))
    assert "mine" in mapped(nvim, "<M-n>")


def test_a_remark_that_a_jump_showed_goes_when_it_is_rated(editor):
    nvim, daemon = editor
    jump = {"type": "jump", "file": str(daemon.root / "ws.py"), "line": 9, "text": "It fails in ws.py:9.", "remark": 3}
    reply(
        nvim, daemon, message("It fails in ws.py:5.", kind="remark", remark=3, place={"file": jump["file"], "line": 5})
    )
    reply(nvim, daemon, jump, {"type": "verdict", "remark": 3, "state": "seen"})
    reply(nvim, daemon, {"type": "verdict", "remark": 2, "state": "noise", "label": "✗ noise"})
    nvim.wait("line 9\n▎ It fails in ws.py:9.")
    reply(nvim, daemon, {"type": "verdict", "remark": 3, "state": "noise", "label": "✗ noise"})
    nvim.wait_gone("It fails")


def test_keys_follow_the_options_and_never_delete_a_later_map(editor):
    nvim, daemon = editor
    nvim.lua("require('pair').setup({ useful_key = '<Space>u', noise_key = false })")
    nvim.api.command("nnoremap <buffer> <M-j> local")
    signs = [{"file": str(daemon.root / "ws.py"), "line": 2}]
    daemon.send("status", keys=["useful", "noise", "jump"], signs=signs)
    nvim.wait("◆ line 2")
    assert [bool(mapped(nvim, key)) for key in ("<Space>u", "<M-u>", "<M-n>")] == [True, False, False]
    nvim.api.command("nnoremap <Space>u later")
    daemon.send("status", keys=[])
    nvim.wait_gone("◆")
    assert [mapped(nvim, key) for key in ("<Space>u", "<M-j>")] == ["later", "local"]
    nvim.api.command("nunmap <buffer> <M-j>")
    assert mapped(nvim, "<M-j>") == ""


def test_a_jump_passes_a_changed_buffer_a_swap_file_and_an_odd_name(editor):
    nvim, daemon = editor
    odd = daemon.root / "-a|b %#[x] $HOME.py"
    odd.write_text("one\n  two\nthree\n")
    nvim.type(":set nohidden<CR>5Gx")
    with Neovim(daemon.root, "--", odd.name) as other:
        assert other.api.funcs.swapname("%")
        items = [{"file": str(odd), "line": 3, "text": "test_backoff fails"}]
        reply(
            nvim,
            daemon,
            {"type": "quickfix", "title": "pytest", "items": items, "open": True},
            {"type": "jump", "file": str(odd), "line": 2, "text": "First: fix it."},
        )
        assert "  two\n▎ First: fix it.\n" in nvim.wait("test_backoff fails")
    assert nvim.place() == (odd.name, 2)
    assert daemon.wait("cursor", file=str(odd))["moved"] is False
    assert nvim.api.vvars["errmsg"] == ""
    nvim.type("<C-o>")
    assert (nvim.place(), nvim.lines()[4]) == (("ws.py", 5), "ine 5")
    reply(nvim, daemon, {"type": "jump", "file": str(daemon.root / "gone.py"), "line": 1})
    nvim.wait("Cannot open gone.py.")


def test_a_jump_leaves_the_keyboard_with_the_chat(editor):
    nvim, daemon = editor
    editing = nvim.api.current.window
    nvim.api.command("vsplit | terminal cat")
    nvim.api.command("let b:pair_chat = 1")
    nvim.type("i")
    daemon.send("jump", file=str(daemon.root / "ws.py"), line=40, text="Here.")
    nvim.wait("▎ Here.")
    assert (editing.cursor[0], nvim.api.api.get_mode()["mode"]) == (40, "t")


def test_drawing_waits_for_the_command_line_window_and_skips_junk(editor):
    nvim, daemon = editor
    nvim.type("q:")
    daemon.send_bytes(b'not json\n[1]\n{"type": "novel"}\n{"type": "delta"}\n{"type": "message"}\n{"type": "watch"}\n')
    reply(nvim, daemon, message(NOTE, show="panel"))
    assert "Tomorrow" not in nvim.screen()
    nvim.type(":q<CR>")
    nvim.wait("Tomorrow")
    assert nvim.api.vvars["errmsg"] == ""


def test_drawing_outlasts_textlock(editor):
    nvim, daemon = editor
    daemon.replies["do"] = [message(NOTE, show="panel")]
    nvim.lua("""vim.keymap.set("n", "<F2>", function()
        require("pair.command").run("do")
        local tried = false
        local make = vim.api.nvim_buf_set_lines
        vim.api.nvim_buf_set_lines = function(...) tried = true; return make(...) end
        vim.g.tried_under_lock = vim.wait(30000, function() return tried end, 5)
        return ""
    end, { expr = true })""")
    nvim.type("<F2>")
    assert nvim.wait("Tomorrow").count("Tomorrow") == 1
    assert nvim.api.vars["tried_under_lock"] is True


def test_words_with_seconds_go_by_themselves(editor):
    nvim, daemon = editor
    reply(nvim, daemon, message("It stays.", remark=1), message("done: the tests pass", remark=2, seconds=1.5))
    nvim.wait("done: the tests pass")
    nvim.wait_gone("done: the tests pass")
    assert "It stays." in nvim.screen()


@pytest.mark.parametrize("name", ["src/cart.py", "~odd.py"])
def test_a_jump_names_its_buffer_as_the_user_would(editor, tmp_path, name):
    nvim, daemon = editor
    (tmp_path / "src").mkdir()
    (tmp_path / name).write_text("the other file\n")
    reply(nvim, daemon, {"type": "jump", "file": str(tmp_path / name), "line": 1})
    nvim.wait("the other file")
    assert nvim.api.funcs.bufname() == (str(tmp_path / name) if name.startswith("~") else name)


def test_commands_to_type_are_spelled_for_neovim(editor):
    nvim, daemon = editor
    due = message("Empty /tmp now.", kind="remark", remark=3, editorText="Empty /tmp now. :Pair promise done|drop 1")
    reply(nvim, daemon, due, message("Declined.", actions="/move undo 2 · /now"))
    wait_for(lambda: "Empty /tmp now. :Pair promise done|drop 1" in nvim.screen())
    nvim.wait(":Pair move undo 2 · :Pair now")
    card = "1 Empty /tmp\n  │ /level\n  Runs /level quiet, not `ls /last x`. Or /last."
    reply(nvim, daemon, message(card, kind="card", show="panel"))
    screen = nvim.wait("Runs :Pair level quiet, not `ls /last x`. Or :Pair last.")
    assert "Empty /tmp" in screen and "│ /level" in screen


def test_a_remark_in_insert_mode_says_that_its_keys_are_not_for_that_mode(editor):
    nvim, daemon = editor
    nvim.type("A")
    nvim.wait("INSERT")
    reply(nvim, daemon, message("It still fails.", kind="remark", remark=3))
    nvim.wait("Esc first: Alt-u or :Pair useful")


def test_the_return_screen_is_a_key_away_and_its_keys_rerun_and_go_to_a_place(editor, tmp_path):
    nvim, daemon = editor
    place = {"file": str(tmp_path / "ws.py"), "line": 7}
    rows = [{}, {"place": place}, {}, {"action": "rerun #3"}]
    text = "Your last edits\n± 09:01 here\n  │ line 7\n✗ test_backoff"
    daemon.replies["back"] = [message(text, kind="card", show="panel", topic="back", rows=rows)]
    daemon.send("status", keys=["back"])
    wait_for(lambda: mapped(nvim, "<M-b>"))
    nvim.type("<M-b>")
    nvim.wait("r reruns")
    assert not daemon.all("command", text="rerun #3")
    nvim.type("r")
    daemon.wait("command", text="rerun #3")
    nvim.type("3G<CR>")
    assert (nvim.place(), len(nvim.api.windows)) == (("ws.py", 7), 1)
