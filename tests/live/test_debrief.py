"""Debriefs by a real small model, which often reports the goal as achieved."""

import pytest

from pair.config import ModelConfig
from pair.features.debrief.model.material import Material
from pair.features.debrief.model.prompts import write_note
from pair.features.debrief.wording import own_note
from pair.llm.errors import BadReplyError
from tests.support.checking import with_checker
from tests.support.sheets import RECONNECT, sheet_of

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def note_by(model, sheet):
    """As in the daemon, a reply that is out of form leaves Pair's own note."""
    material = Material(chat=[("user", "I hope to get all of this working today.")])
    try:
        return with_checker(ModelConfig.model_validate(model), lambda checker: write_note(checker, sheet, material))
    except BadReplyError as error:
        print(error, error.replies)
        return own_note(sheet)


def test_the_note_tells_the_fixed_test_and_the_red_one(live_model):
    note = note_by(live_model, RECONNECT)
    assert note.done[0].text.startswith("test_reconnect passes again")
    assert note.open[0].text.startswith("test_backoff still fails")
    assert note.first.text.startswith("fix test_backoff")
    assert not any("backoff" in line.text or "working" in line.text for line in note.done)


def test_a_goal_is_not_reported_as_achieved(live_model):
    sheet = sheet_of(("goal", "ship the discount codes"), ("changed", "cart.py", "uncommitted", "cart.py:31"))
    assert note_by(live_model, sheet).done == own_note(sheet).done
