"""Both sides of each threshold: bars, the budget, shedding, and what ranks a moment."""

from datetime import UTC, datetime, timedelta

import pytest

from pair.daemon.features import FEATURES
from pair.features.remarks.ranking import rank
from pair.features.remarks.scorer import shed, shed_count
from pair.features.remarks.self_check import auc
from pair.features.remarks.tuning import Budget, Tally, Tuning
from pair.place import Place

NOW = datetime(2026, 10, 20, 12, tzinfo=UTC)


def tuned(useful, of, level="normal", automatic=True):
    """Half of what is not useful is noise, and the rest ignored."""
    noise = (of - useful) // 2
    tallies = {"stall": Tally(useful, noise, of - useful - noise)}
    return Tuning(level, automatic, tallies, tallies)


@pytest.mark.parametrize(
    ("level", "bar", "per_hour", "seconds"), [("quiet", 8, 2, 900), ("normal", 6, 6, 180), ("chatty", 4, 15, 90)]
)
def test_a_levels_figures_stand_with_no_verdicts_or_no_auto_tune(level, bar, per_hour, seconds):
    for tuning in (Tuning(level, True, {}, {}), tuned(0, 20, level, automatic=False)):
        assert (tuning.bar("stall"), tuning.budget) == (bar, (per_hour, timedelta(seconds=seconds)))


@pytest.mark.parametrize(
    ("useful", "of", "bar"),
    [
        (0, 4, 6),
        (0, 5, 8),
        (4, 4, 6),
        (5, 5, 5),
        (24, 100, 8),
        (25, 100, 7),
        (39, 100, 7),
        (40, 100, 6),
        (75, 100, 6),
        (76, 100, 5),
    ],
)
def test_a_bar_follows_its_triggers_kept(useful, of, bar):
    assert (tuned(useful, of).bar("stall"), tuned(useful, of).bar("drift")) == (bar, 6)


@pytest.mark.parametrize(
    ("useful", "of", "per_hour", "minutes"),
    [
        (0, 9, 6, 3),
        (0, 10, 3, 6),
        (29, 100, 3, 6),
        (30, 100, 5, 4),
        (49, 100, 5, 4),
        (50, 100, 6, 3),
        (80, 100, 6, 3),
        (81, 100, 9, 2),
    ],
)
def test_the_budget_follows_all_triggers_kept(useful, of, per_hour, minutes):
    assert tuned(useful, of).budget == (per_hour, timedelta(minutes=minutes))


def test_tuning_applies_on_top_of_the_level_and_within_limits():
    assert (tuned(0, 20, "quiet").bar("stall"), tuned(20, 20, "chatty").bar("stall")) == (9, 3)
    assert [tuned(useful, 10, "quiet").budget.per_hour for useful in (0, 3, 10)] == [1, 2, 3]
    assert [tuned(useful, 10, "chatty").budget.per_hour for useful in (0, 3, 10)] == [8, 11, 23]


@pytest.mark.parametrize(("own", "bar", "per_hour"), [(4, 8, 3), (5, 5, 3), (9, 5, 3), (10, 5, 9)])
def test_a_project_follows_its_own_verdicts_once_it_has_enough(own, bar, per_hour):
    tuning = Tuning("normal", True, {"stall": Tally(own)}, {"stall": Tally(0, 20)})
    assert (tuning.bar("stall"), tuning.budget.per_hour) == (bar, per_hour)


@pytest.mark.parametrize(("ago", "wait"), [([], 0), ([14], 1), ([15], 0), ([20, 59], 1), ([20, 60], 0), ([-5], 0)])
def test_the_gap_and_the_sliding_hour(ago, wait):
    shown = [NOW - timedelta(minutes=minutes) for minutes in ago]
    assert Budget(2, timedelta(minutes=15)).free_at(shown, NOW) == NOW + timedelta(minutes=wait)


def test_a_rules_score_rises_by_one_up_to_nine():
    assert [FEATURES.triggers["stall"].score(repeats) for repeats in range(7)] == [4, 5, 6, 7, 8, 9, 9]
    assert FEATURES.triggers["drift"].score(3) is None


@pytest.mark.parametrize(
    ("before", "median", "after"),
    [(0, None, 0), (0, 1.49, 0), (0, 1.5, 1), (0, 2.99, 2), (0, 3, 3), (3, 1.01, 3), (3, 1, 0)],
)
def test_a_slow_server_sheds_from_1_5_s_and_is_back_at_1_s(before, median, after):
    assert shed_count(before, median) == after


def test_the_kinds_kept_least_are_shed_first_with_auto_tune():
    assert shed(3, tuned(0, 10, automatic=False), FEATURES.triggers.values()) == [
        "drift",
        "stall",
        "new_code_diagnostic",
    ]
    assert shed(2, tuned(0, 10), FEATURES.triggers.values()) == ["stall", "drift"]


@pytest.mark.parametrize(
    "better",
    [
        {"score": 7},
        {"cursor": Place("a.py", 9)},
        {"left": timedelta(minutes=1)},
        {"insert": False},
        {"kept": 0.8},
        {"bonus": 0.3},
    ],
)
def test_each_thing_counts_in_the_rank(better):
    usual = {
        "score": 6,
        "place": Place("a.py", 1),
        "cursor": None,
        "left": timedelta(hours=1),
        "insert": True,
        "kept": 0.5,
    }
    assert rank(FEATURES.triggers["stall"], **usual | better) > rank(FEATURES.triggers["stall"], **usual)


def test_auc():
    assert [auc([9, 8], [1, 2]), auc([5, 5], [5, 5]), auc([9, 1], [5, 5]), auc([1], [9])] == [1, 0.5, 0.5, 0]
