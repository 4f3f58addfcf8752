"""The Watcher's self-check on a real small model."""

import pytest

from tests.support.story import Story

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def test_the_self_check_runs_and_its_result_decides_who_scores(live_model, tmp_path):
    day = Story(tmp_path, watcherModel=live_model).open("nvim").open("chat").edit("src/ws.py", 1)
    played = day.save("src/ws.py").after(minutes=1).pytest("test_backoff", hidden=True).wait(seconds=10).play()

    [(model, auc)] = played.rows("SELECT model, auc FROM watchercheck")
    print(f"\n{model}: AUC {auc:.2f}")
    assert model.startswith(live_model["model"])
    assert played.rows("SELECT trigger, scorer FROM moment") == [
        ("failed_command", "watcher" if auc >= 0.8 else "rule")
    ]
    if auc < 0.8:
        assert played.said("failed while you looked elsewhere: test_backoff, in src/ws.py:42")
