"""Now, Working and Memory as tabs of the pane."""

import asyncio

import pytest

from tests.ui.chat.scripted_daemon import said, welcome
from tests.ui.chat.test_pane import Seat


def item(text, *actions, mark="·", evidence="", code=(), place=None):
    lines = evidence.splitlines()
    return {"mark": mark, "text": text, "evidence": lines, "code": list(code), "actions": actions, "place": place}


def view(*items, name="now"):
    return {"type": "view", "name": name, "sections": [{"title": "Next moves", "items": list(items)}]}


PLACE = {"file": "/nowhere/ws.py", "line": 2}
CARD = item("Find what broke it", "move take 7", "move decline 7", mark="7", evidence="Runs /investigate", place=PLACE)
EDIT = item("09:01 ws.py:2", mark="±", code=["delay = base * 2**attempt + jitter(語語語語)"], place=PLACE)


@pytest.fixture
def seat():
    seat = Seat()
    seat.press("right")
    seat.hear(view(CARD, EDIT, item("No goal", "goal …")))
    return seat


def lines_sent(seat):
    return [message["text"] for message in seat.sent if message["type"] == "line"]


def test_a_view_at_40_columns(seat, snapshot):
    assert seat.press("down") == snapshot


def test_each_tab_asks_for_its_view_and_a_draft_keeps_the_arrows(seat):
    seat.press("right", "right", "right", "x", "left")

    assert [message["name"] for message in seat.sent] == ["now", "working", "memory", None]


def test_enter_runs_the_chosen_action_and_a_short_reply_shows_under_the_view(seat):
    seat.press("enter", "down", "tab", "enter", "enter")
    screen = seat.hear(said("Move 7 is declined."), said("A remark.", "remark"))

    assert lines_sent(seat) == ["/move decline 7"]
    assert "Move 7 is declined." in screen
    assert "Chat 1 [Now]" in screen


def test_a_long_reply_shows_in_the_chat(seat):
    seat.press("down", "enter")

    assert "[Chat]" in seat.hear(said("One.\nTwo.", "card"))


def test_jumping_and_an_action_that_needs_words(seat):
    seat.press("down", "o", "down", "enter", "down", "enter", "x")

    assert [message["line"] for message in seat.sent if message["type"] == "goto"] == [2, 2]
    assert (seat.draft(), lines_sent(seat)) == ("/goal x", [])


def test_the_pick_follows_its_item_and_never_passes_to_another(seat):
    seat.press("down")
    seat.hear(view(item("New", "move take 8"), CARD))
    seat.press("enter", "down")
    seat.hear(view(item("Newer", "move take 9"), CARD))
    seat.press("enter")
    seat.hear(view(item("May I run this?", "yes", code=["ls"])))
    seat.press("down")
    seat.hear(view(item("May I run this?", "yes", code=["make clean"])))
    seat.press("enter")

    assert lines_sent(seat) == ["/move take 7"]


def test_nothing_runs_from_a_stale_view_and_a_new_daemon_is_asked_again(seat):
    seat.hear({"type": "lost", "text": "The daemon hung up."})
    assert "Not run" in seat.press("down", "enter")

    async def reconnect():
        seat.hear(welcome("/nowhere"), {"type": "ack", "id": 2})

    asyncio.run(reconnect())
    assert seat.sent == [{"type": "view", "name": "now"}] * 2


def test_a_long_view_scrolls_to_the_pick(seat):
    assert "more" in seat.hear(view(*(item(f"entry {n}.", f"source {n}") for n in range(50))))
    assert "/source 49" in seat.press("down", "G")
