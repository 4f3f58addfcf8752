"""Whether a step plainly names a fact."""

import pytest

from pair.features.plans.step_evidence import names_any, plainly_done_by
from pair.models.facts import Fact

TOTAL = Fact(id="f1", kind="test_fixed", subject="test_total", detail="tests/test_cart.py::test_total")
DONE = [
    TOTAL,
    Fact(id="f2", kind="test_fixed", subject="keeps accents", detail="src/slug.test.js > keeps accents"),
    Fact(id="f3", kind="command_fixed", subject="make lint"),
    Fact(id="f4", kind="commit", subject="Add the bogo code", detail="abc1234"),
]
RED = Fact(id="", kind="test_red", subject="test_empty", detail="tests/test_cart.py::test_empty")


@pytest.mark.parametrize(
    ("step", "fact"),
    [
        ("test_total passes", "f1"),
        ("the cart tests pass", "f1"),
        ("Get test_cart.py green", "f1"),
        ("the total test passes", "f1"),
        ("total tests", None),
        ("the slug tests pass", "f2"),
        ("make lint passes", "f3"),
        ("add the bogo code", "f4"),
        ("test_total_with_tax passes", None),
        ("the billing tests pass", None),
        ("test_total passes and the docs are updated", None),
        ("write more cart tests", None),
        ("delete test_total", None),
        ("the cart works", None),
        ("the bogo code works", None),
        ("make it work", None),
        ("make build passes", None),
        ("買い物かご", None),
        ("???", None),
    ],
)
def test_a_step_is_done_by_the_fact_that_it_plainly_names(step, fact):
    found = plainly_done_by(step, DONE, [])
    assert (found and found.id) == fact


@pytest.mark.parametrize("step", ["the cart tests pass", "all tests pass"])
def test_one_red_test_keeps_a_step_about_its_file_open_whatever_a_model_says(step):
    assert plainly_done_by(step, DONE, [RED]) is None
    assert names_any(step, [RED])
    assert plainly_done_by("test_total passes", DONE, [RED]) == TOTAL


def test_another_commands_passing_does_not_finish_a_step_about_tests():
    assert plainly_done_by("make the tests pass", [DONE[2]], []) is None
    assert plainly_done_by("make the tests pass", [Fact(id="f1", kind="command_fixed", subject="npm test")], [])


def test_a_commit_with_no_words_finishes_nothing():
    assert plainly_done_by("???", [Fact(id="f1", kind="commit", subject="...")], []) is None
