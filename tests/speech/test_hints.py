import pytest

from pair.speech.hints import near, respelled


def test_the_nearest_names_of_several_words_come_first():
    lines = ["far_away = 1", "x = y", "retryBudget = HTTPClient(sha256, 0xff_ff)", "MAX_DELAY = retryBudget"]
    assert near(lines, 3) == ("retryBudget", "HTTPClient", "sha256", "MAX_DELAY", "far_away")
    assert near(lines, 900) == near([], 1) == ()


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Why is the retry budget zero?", "Why is the retryBudget zero?"),
        ("Retry-budget, retry_budget or RetryBudget?", "retryBudget, retryBudget or RetryBudget?"),
        ("Is retry budget left the HTTP client's?", "Is retry_budget_left the HTTPClient's?"),
        ("Is JavaScript's retryBudgetDefined?", "Is JavaScript's retryBudget defined?"),
        ("The list is empty, says isEmpty.", "The list is empty, says is_empty."),
        ("We retry. Budget is no matter, nor retry budgets.", "We retry. Budget is no matter, nor retry budgets."),
    ],
)
def test_spoken_words_become_the_identifier(heard, written):
    assert respelled(heard, ("retryBudget", "RetryBudget", "retry_budget_left", "HTTPClient", "is_empty")) == written
    assert respelled(heard, ()) == heard
