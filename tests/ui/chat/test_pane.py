import asyncio
from pathlib import Path

import pytest
import urwid
from hypothesis import given, settings
from hypothesis import strategies as st
from syrupy.extensions.amber import AmberSnapshotExtension

from pair import limits
from pair.ui.chat import activity
from pair.ui.chat.pane import Pane
from pair.ui.chat.transcript import MOST_MESSAGES
from tests.ui.chat.scripted_daemon import said, welcome

STATUS = {"type": "status", "goal": "reconnect after sleep", "level": "normal"}
NOTE = "✓ test_reconnect passes again.\n○ open: test_backoff still fails.\nTomorrow, first: fix it, in src/ws.py:42."
ROLES = ["heading", "done", "open", "first", "aside"]
REMARK = said("ws.py:2 fails again.", "remark", remark=5, actions="+ useful - noise")


class InSharedFolder(AmberSnapshotExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parents[2] / "snapshots")


class Seat:
    """A pane, with the user and the link at either side of it."""

    def __init__(self, root="/nowhere", size=(40, 20)):
        urwid.set_encoding("utf-8")
        self.size, self.sent, self.pending, self.copied, self.left = size, [], [], [], []
        self.request = self.sent.append
        self.pane = Pane(self, self.copied.append, lambda: self.left.append(True))
        self.hear(welcome(root), STATUS)

    def tell(self, message):
        if message["type"] != "activity":
            self.sent.append(message)

    def hear(self, *messages):
        for message in messages:
            self.pane.receive(message)
        return self.screen()

    def press(self, *keys):
        async def press():
            for key in keys:
                self.pane.keypress(self.size, key)

        asyncio.run(press())
        return self.screen()

    def screen(self):
        canvas = self.pane.render(self.size, focus=True)
        assert (canvas.cols(), canvas.rows()) == self.size
        return "\n".join(line.rstrip() for line in canvas.decoded_text)

    def draft(self):
        return self.screen().rpartition("  ›")[2].split("\n")[0].strip()


@pytest.fixture
def seat(tmp_path):
    (tmp_path / "ws.py").touch()
    return Seat(tmp_path)


def numbered(count, start=0):
    return [said(f"message {number}.") for number in range(start, start + count)]


@pytest.mark.parametrize("width", [40, 72])
def test_a_day_in_the_pane(width, snapshot):
    seat = Seat(size=(width, 48))
    model = {"name": "qwen3-coder:30b", "state": "down"}
    screen = seat.hear(
        {**STATUS, "step": "2/3 the backoff grows", "tests": "red", "failing": 2, "model": model},
        said("Goal, from the branch: reconnect after sleep", "goal"),
        said("`pair setup` finds a model."),
        said("なぜバックオフは増えないのですか？教えてください。", speaker="you"),
        said("It is **reset**:\n```python\nfor n in range(3):\n    sleep(2**n)\n```\n- Keep `cap`.", "answer"),
        REMARK,
        said("Goal     reconnect after sleep, from the branch\nCursor   ws.py:2", "card"),
        said(f"Day's end: 3 h 05 min in hookd.\n{NOTE}\n2 of my 5 remarks were noise.", "debrief", roles=ROLES),
    )
    assert all(words in screen for words in ("hookd", "2 red", "normal", "down", "2/3", "Tomorrow, first:"))
    assert screen == snapshot(extension_class=InSharedFolder)


def test_a_note_is_drawn_by_its_roles_and_one_without_any_shows_whole():
    seat = Seat(size=(72, 30))
    note = said("Hier\n✓ fini.\nDemain : ws.py", "note", roles=["heading", "done", "first"])
    assert "→ Demain : ws.py" in seat.hear(note)
    screen = seat.hear(said(f"Last time:\n{NOTE}", "note"))
    assert all(f"│ {line}" in screen for line in ("Last time:", *NOTE.split("\n")))


def test_an_answer_replaces_its_stream_and_a_lost_one_says_so(seat):
    delta = {"type": "delta", "stream": 1, "text": "It \x1b]0;title\x07is"}
    assert "It is" in seat.hear({**STATUS, "busy": "answering"}, delta)
    assert seat.pane.busy
    assert seat.hear(said("It is reset.", "answer", stream=1), STATUS).count("It is") == 1
    assert not seat.pane.busy
    screen = seat.hear({**delta, "stream": 2}, {"type": "lost", "text": "The daemon hung up."})
    assert "·· cut off" in screen
    assert "reconnecting" in screen
    assert seat.hear(welcome(), {**delta, "stream": 2}).count("It is\n") == 2


def test_scrolled_back_it_stays_put_until_a_line_is_sent(seat):
    seat.hear(*numbered(MOST_MESSAGES))
    before = seat.press("page up", "page up").split("\n")[:-3]
    after = seat.hear(*numbered(30, MOST_MESSAGES))
    assert after.split("\n")[:-3] == before
    assert "↓ 42 more" in after
    assert f"message {MOST_MESSAGES + 29}." in seat.press("a", "enter")
    assert seat.press(*["page up"] * 200).split("\n")[4] == "    message 30."


def test_a_picked_remark_is_rated_copied_and_jumped_from(seat, tmp_path):
    seat.hear(REMARK, said("Try:\n```\nmake\n```", "answer"))
    assert "Only a remark" in seat.press("tab", "Y", "+")
    assert "▌ ● ws.py:2" in seat.press("k", "y", "-", "enter")
    assert seat.copied == ["make", REMARK["text"]]
    assert seat.sent == [
        {"type": "rate", "remark": 5, "verdict": "noise"},
        {"type": "goto", "file": str(tmp_path / "ws.py"), "line": 2, "remark": 5},
    ]
    screen = seat.hear({"type": "verdict", "remark": 5, "state": "useful", "label": "✓ useful"})
    assert "✓ useful" in screen
    assert "·· + useful" not in screen
    seat.press(*"why")
    assert seat.draft() == "why"


def test_each_line_of_a_list_is_picked_by_itself(seat):
    seat.hear(said("Remarks\n1 drift\n2 stall", "card", rows=[None, {"remark": 8}, {"remark": 3}]))
    assert seat.press("tab", "+", "up", "up", "-").count("▌") == 1
    assert [(rate["remark"], rate["verdict"]) for rate in seat.sent] == [(3, "useful"), (8, "noise")]


def test_the_pick_is_scrolled_into_view(seat):
    seat.hear(*numbered(40))
    assert "▌   message 0." in seat.press("tab", "g")
    assert "▌   message 39." in seat.press("G")


def test_a_paste_is_one_draft_whatever_it_holds(seat):
    seat.press("begin paste", "?", "enter", "tab", "b", "esc", "ctrl d", "enter", "end paste", "c", "meta enter", "d")
    assert (seat.sent, seat.left) == ([], [])
    seat.press("enter")
    assert seat.sent == [{"type": "line", "text": "?\n\tb\nc\nd"}]


def test_an_over_long_paste_is_refused_and_the_draft_stays(seat):
    assert "Not pasted" in seat.press("a", "begin paste", *"x" * limits.CHAT_LINE_CHARS, "end paste")
    assert seat.draft() == "a"


def test_a_tall_draft_scrolls_with_its_cursor(seat):
    keys = [key for number in range(20) for key in (*f"row{number}.", "enter")]
    assert "row0." not in seat.press("begin paste", *keys, "end paste")
    assert "row0." in seat.press(*["up"] * 20)


def test_history_keeps_the_draft(seat):
    seat.hear(said("from before", speaker="you"))
    seat.press(*"one two", "ctrl w", "ctrl a", "!", "enter", *"dra")
    drafts = [seat.press(key) and seat.draft() for key in ("up", "up", "up", "down", "down", "down")]
    assert drafts == ["!one", "from before", "from before", "!one", "dra", "dra"]


def test_compose_and_a_refused_line_fill_the_composer_and_lose_nothing(seat):
    seat.press(*"half")
    seat.hear({"type": "compose", "text": "/plan a; b"})
    assert seat.draft() == "/plan a; b"
    seat.press("up")
    assert seat.draft() == "half"
    seat.press("ctrl c")
    assert "! Disk full." in seat.hear({"type": "error", "text": "Disk full.", "line": "why?"})
    assert seat.draft() == "why?"


def test_tab_completes_commands_and_their_choices(seat):
    assert "/last  /level" in seat.press(*"/L")
    assert [seat.press("tab") and seat.draft() for _ in range(3)] == ["/last", "/level", "/L"]
    assert "/level [LEVEL] · How much" in seat.press("e", "tab")
    assert [seat.press("tab") and seat.draft() for _ in range(2)] == ["/level quiet", "/level normal"]


def test_tab_completes_a_path_a_folder_at_a_time_and_offers_no_private_file(tmp_path):
    (tmp_path / "src").mkdir()
    for name in ("src/ws.py", "src/my notes.md", "src/.env"):
        (tmp_path / name).touch()
    seat = Seat(str(tmp_path))

    seat.press(*"see @s")
    drafts = [seat.press("tab") and seat.draft() for _ in range(3)]
    assert drafts == ["see @src/", 'see @"src/my notes.md"', "see @src/ws.py"]
    seat.press(*" @src/.", "tab")
    assert seat.draft() == "see @src/ws.py @src/."


@pytest.mark.parametrize("pattern", ["salaries/", "salaries", "/sal*"])
def test_tab_offers_no_name_that_the_config_makes_private(tmp_path, pattern):
    (tmp_path / "salaries").mkdir()
    (tmp_path / "salaries/ann.csv").touch()
    (tmp_path / "setup.py").touch()
    seat, greeting = Seat(), welcome(tmp_path)
    greeting["project"]["private"] = [pattern]
    seat.hear(greeting)

    seat.press(*"@s", "tab", *"@salaries/", "tab")
    assert seat.draft() == "@setup.py @salaries/"


def test_keys_that_depend_on_an_empty_composer(seat):
    assert "Alt-Enter" in seat.press("?")
    assert "Alt-Enter" not in seat.press("esc", "+", "?", "ctrl d")
    assert (seat.draft(), seat.sent) == ("+?", [])
    seat.press("esc", "ctrl c")
    assert (seat.draft(), seat.sent, seat.left) == ("", [{"type": "stop"}], [])
    seat.press("ctrl c")
    assert seat.left


def test_a_line_that_is_not_stored_yet_shows_as_pending(seat):
    seat.pending = ["why?"]
    assert "› why?\n    ·· sending" in seat.screen()


def test_activity_is_told_at_once_and_after_the_last_key_but_not_after_a_sent_line(monkeypatch):
    monkeypatch.setattr(activity, "_GAP_SECONDS", 0)

    async def told(then):
        messages = []
        keys = activity.Activity(messages.append)
        for _ in range(50):
            keys.note("key")
        assert len(messages) == 1
        then(keys)
        for _ in range(10):
            await asyncio.sleep(0)
        return len(messages)

    assert asyncio.run(told(lambda keys: None)) == 2
    assert asyncio.run(told(activity.Activity.forget)) == 1


KEYS = [*"a日?/l+y1k ", "❤️", "tab", "shift tab", "enter", "meta enter", "up", "down", "left", "esc", "page up", "f5"]
KEYS += [*(f"ctrl {letter}" for letter in "abcekptuwy_"), "meta d", "backspace", "begin paste", "end paste"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(KEYS), max_size=25), st.integers(1, 60), st.integers(1, 24))
def test_any_keys_at_any_size_fill_the_screen_exactly(keys, width, height):
    seat = Seat(size=(width, height))
    seat.hear(REMARK, said(f"Last time:\n{NOTE}", "note"), said("> - 日本\n```\nx", "answer"))
    for key in keys:
        assert seat.press(key).count("\n") == height - 1


def test_ctrl_r_listens_and_the_pane_shows_the_microphone_until_esc_drops_it():
    seat = Seat(size=(50, 20))
    seat.press("h", "ctrl r")
    assert "● mic on Ctrl-R asks · Esc drops" in seat.hear({**STATUS, "listening": "question", "microphone": True})
    seat.press("esc")
    assert seat.sent == [{"type": "command", "text": "listen"}, {"type": "stop"}] and seat.draft() == "h"
    assert "mic on" not in seat.hear({**STATUS, "progress": "transcribing"}) and "transcribing…" in seat.screen()
