"""`/gen here` with a real small model, which has no tool calling. benchmarks/gen.py says how good its code is."""

import pytest

from tests.support.story import Story

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def test_code_is_offered_at_the_cursor_and_taken(live_model, tmp_path):
    day = Story(tmp_path, files={"shapes.py": "SIDES = 4\n\n"}, model=live_model, plan=False).move("shapes.py", 2)
    played = day.say("/gen here a function area(width, height)").ex("Pair accept").save("shapes.py").play()
    assert played.states("task") == ["queued", "running", "completed"]
    assert played.states("suggestion") == ["offered", "accepted"]
    text = (played.player.root / "shapes.py").read_text()
    assert text.startswith("SIDES = 4\n")
    assert "def area(" in text
    assert "```" not in text
