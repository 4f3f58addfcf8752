"""Debriefs by a real small model, which often reports the goal as achieved."""

import asyncio

import pytest

from pair.config import ModelConfig
from pair.features.debrief.model.prompts import write_note
from pair.llm.client import ModelClient
from tests.support.sheets import RECONNECT, sheet_of

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def note_by(model, sheet):
    return asyncio.run(write_note(ModelClient(), ModelConfig.model_validate(model), sheet))


def test_the_note_tells_the_fixed_test_and_the_red_one(live_model):
    note = note_by(live_model, RECONNECT)
    [done], [still_open] = note.done, note.open
    assert "reconnect" in done.text.lower()
    assert "backoff" in still_open.text.lower()
    assert "backoff" in note.first.text.lower()
    assert "sleep" not in str(note)
    assert str(note.place) in ("src/ws.py:42", "src/ws.py:7")


def test_a_goal_is_not_reported_as_achieved(live_model):
    sheet = sheet_of(("goal", "ship the discount codes"), ("changed", "cart.py", "uncommitted", "cart.py:31"))
    note = note_by(live_model, sheet)
    assert "cart.py" in note.done[0].text
    assert "discount" not in str(note).lower()
    assert "commit" in note.first.text.lower()
    assert note.open == ()
