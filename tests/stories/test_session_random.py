"""Seeded random days, with restarts, sleep and faults, against what must always hold of sessions."""

import logging
import random
import re

import pytest

from pair.handlers.memory import debrief
from tests.support.story import FILES

NOTE = re.compile(r"(✓ .+\n){1,3}(○ open: .+\n){0,2}Tomorrow, first: .+\.")
LINES = [
    "/end",
    "/new",
    "/new ship it",
    "/goal mend it",
    "skip",
    "why?",
    "/debrief",
    "/first rest",
    "/jump",
    "/context",
]


def random_day(day, dice, steps):
    opened = []
    for number in range(steps):
        day.after(seconds=dice.choice([0, 0, 1, 1, 5, 59, 61, 300, 1800, 2700, 40_000]))
        file, line, client = dice.choice(list(FILES)), dice.randint(1, 70), dice.choice(["nvim", "chat"])
        deeds = [
            ("open", client),
            ("restart",),
            ("do", "sleep"),
            ("commit", f"Change {number}"),
            ("pytest", *dice.sample(["test_a", "test_b"], dice.randint(0, 2))),
            *(("close", kind) for kind in opened),
        ]
        if "nvim" in opened:
            deeds += [("edit", file, line, "a\nb"), ("move", file, line), ("save", file), ("ex", "Pair end")]
        if "chat" in opened:
            deeds += [("say", text) for text in dice.sample(LINES, 3)]
        name, *arguments = dice.choice(deeds)
        getattr(day, name)(*arguments)
        if name in ("open", "close"):
            (opened.append if name == "open" else opened.remove)(*arguments)
    return day.wait(days=1)


@pytest.mark.parametrize("seed", range(2))
def test_whatever_the_day(story, seed):
    played = random_day(story(branch=["main", "fix/leak"][seed % 2]), random.Random(seed), 50).play()

    live = set()
    for step in played.transitions("session"):
        (live.add if step["to"] in ("open", "active", "idle") else live.discard)(step["id"])
        assert len(live) <= 1
    sessions = played.rows(
        "SELECT state, worked_at, active_seconds, (julianday(ended_at) - julianday(started_at)) * 86400 FROM session"
    )
    for state, worked_at, active_seconds, seconds in sessions:
        assert state == ("noted" if worked_at else "unnoted")
        assert 0 <= active_seconds <= seconds + 0.01
    assert played.rows("SELECT total(seconds) FROM activehour") == played.rows(
        "SELECT total(active_seconds) FROM session"
    )
    notes = [text for (text,) in played.rows("SELECT text FROM note")]
    assert len(notes) == sum(state == "noted" for state, *_ in sessions)
    assert [text for text in notes if not NOTE.fullmatch(text)] == []
    assert played.rows("SELECT * FROM deadline") == []
    for client in played.player.clients:
        ids = [sent["id"] for sent in client.received if sent["type"] == "message"]
        assert ids == sorted(set(ids))


def test_a_handler_that_raises_is_rolled_back_and_logged_and_the_deadline_is_tried_again(story, monkeypatch, caplog):
    faults, survey_of = [ZeroDivisionError()], debrief.survey_of

    def fails_once(*arguments):
        if faults:
            raise faults.pop()
        return survey_of(*arguments)

    monkeypatch.setattr(debrief, "survey_of", fails_once)
    played = story().edit("src/ws.py", 1).wait(hours=1).play()

    assert played.states("session") == ["open", "active", "idle", "ending", "noted"]
    assert played.when("session", "ending") == "09:45:30"
    assert [record.exc_info[0] for record in caplog.records if record.levelno >= logging.ERROR] == [ZeroDivisionError]
    caplog.clear()
