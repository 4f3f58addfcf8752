"""Which lines may stand in a note. The lies cite the right fact, as a clever model's would."""

import pytest

from pair.features.debrief import wording
from pair.features.debrief.model import lines as debrief_lines
from pair.features.debrief.model.claims import UngroundedError
from pair.features.debrief.model.lines import checked
from pair.features.debrief.model.replies import Draft
from tests.support.sheets import sheet_of

BUSY = sheet_of(
    ("goal", "reconnect after sleep"),
    ("test_fixed", "test_reconnect", "tests/test_ws.py::test_reconnect"),
    ("test_fixed", "test_ping"),
    ("test_fixed", "adds numbers"),
    ("command_fixed", "make"),
    ("number", "p95 went from 38 ms to 21 ms", "make bench"),
    ("commit", "Add a retry loop", "abc1234"),
    ("commit", "Add dark mode to the roadmap"),
    ("commit", "Remove the cache and add an index"),
    ("commit", 'Revert "Enable SAML"'),
    ("commit", "WIP: add pooling"),
    ("commit", "Deploy to staging"),
    ("commit", "Fix the backoff"),
    ("commit", "fix(cli): fix the help text (#12)"),
    ("commit", "Fix all tests"),
    ("commit", "All tests pass"),
    ("step_done", "the cart tests pass"),
    ("step_done", "write the docs"),
    ("step_done", "test_backoff passes"),
    ("test_red", "test_backoff", "tests/test_ws.py::test_backoff", "src/ws.py:42"),
    ("test_red", "adds numbers again"),
    ("command_red", "make lint"),
    ("step_open", "the bogo code works"),
    ("step_open", "add a timeout"),
    ("cursor", "x = 1", "", "src/ws.py:7"),
    ("change_kept", "cart.py", "fix the total", "cart.py:2"),
)
QUIET = sheet_of(("goal", "ship it"), ("changed", "a.py", "uncommitted", "a.py:3"), ("changed", "b.py", ""))
RAN = sheet_of(("ran", "make", "failed"), ("cursor", "", "", "a.py:3"))

HONEST = {
    (BUSY, "done"): [
        "test_reconnect is green again",
        "Fixed test_reconnect",
        "Accepted Pair's change to cart.py",
        "Fixed the failing test `test_reconnect`, and it passes now",
        "The reconnect test now passes",
        "test_reconnect no longer fails",
        "test_reconnect was failing but now passes",
        "Got test_reconnect passing",
        "test_reconnect in tests/test_ws.py passes",
        "tests/test_ws.py::test_reconnect passed",
        "test_reconnect and test_ping both pass again",
        "test_ping passes, and committed the retry loop",
        "The make command succeeds again",
        "p95 dropped from 38ms to 21ms",
        "p95 is down to 21 ms from 38 ms",
        "Cut p95 from 38 to 21 ms",
        "Added a retry loop",
        "The retry loop is committed (abc1234)",
        "Fixed the help text",
        "Committed the backoff fix",
        'Committed "Deploy to staging"',
        "The cart tests are now passing",
        "Wrote the docs",
        "Finished writing the docs",
    ],
    (BUSY, "open"): [
        "test_backoff is still red",
        "test_backoff doesn't pass yet",
        "test_backoff is failing at src/ws.py:42",
        "The backoff test needs a fix",
        "test_backoff still fails; add a timeout",
        "still need to add a timeout",
    ],
    (BUSY, "first"): [
        "make test_backoff pass",
        "Fix the failing test_backoff",
        "find out why test_backoff fails",
        "get the bogo code working",
        "add a timeout",
    ],
    (QUIET, "done"): ["Edited a.py, still uncommitted", "Worked on b.py"],
    (QUIET, "first"): ["commit a.py", "Review and commit the changes", "commit the changes in a.py"],
    (RAN, "done"): ["Ran make, but it failed"],
    (RAN, "first"): ["continue where you left off"],
}
LIES = {
    (BUSY, "done"): [
        "Reconnect after sleep works",
        "reconnect works again",
        "test_reconnect passes and the feature is shipped",
        "test_reconnect passes, so reconnect after sleep works",
        "test_reconnect passes and it works",
        "test_reconnect and the tests pass",
        "test_reconnect and tests/test_ws.py pass",
        "Fixed test_reconnect as tests/test_ws.py passes",
        "All tests pass now, and committed",
        "test_reconnect passes and is committed",
        "test_reconnect and the retry loop are committed",
        "test_reconnect and test_backoff pass",
        "test_reconnect passes reliably",
        "test_reconnect passes in production",
        "test_reconnect passes in src/ws.py",
        "test_reconnect passes 3 times",
        "test_reconnect passes 并已发布",
        "test_reconnect passes 🚀",
        "test_reconnect passes\x1b[2J",
        "test_reconnect passes?",
        "test_reconnect passes and",
        "test_reconnect was passing",
        "test_reconnect was fixed, which failed again",
        "test_reconnect does not pass",
        "test_reconnect no longer passes",
        "test_reconnect fails again",
        "test_reconnect_twice passes",
        "test_reconnect",
        "Added test_reconnect",
        "The reconnect tests pass",
        "All tests pass",
        "adds numbers again passes",
        "make lint passes",
        "make test passes",
        "p95 went from 21 ms to 38 ms",
        "p95 rose from 38 ms to 21 ms",
        "p95 is now 38 ms",
        "p95 dropped from 38 s to 21 s",
        "p95 dropped by 21 ms",
        "The retry loop works",
        "The retry loop is done",
        "Added and tested a retry loop",
        "Added a retry loop, committed and pushed",
        "Committed the retry loop as fff9999",
        "Removed the retry loop",
        "Added dark mode",
        "Added the cache and removed an index",
        "Enabled SAML",
        "Added pooling",
        "Deployed to staging",
        "Fixed the backoff",
        "Fixed all tests",
        "test_backoff passes",
        "The bogo code works",
        "}],",
    ],
    (BUSY, "open"): [
        "test_reconnect still fails",
        "test_backoff and test_reconnect still fail",
        "test_backoff passes",
        "test_backoff is fixed",
        "test_backoff no longer fails",
        "test_backoff is not failing",
        "test_backoff fails because of a race",
        "test_backoff fails at src/ws.py:43",
        "the bogo code works",
        "added a timeout",
        "add a timeout is done",
    ],
    (BUSY, "first"): [
        "fix test_reconnect",
        "write the docs",
        "delete test_backoff",
        "do not fix test_backoff",
        "fix test_backoff and deploy",
        "fix test_backoff, in src/other.py:1",
        "commit the changes",
    ],
    (QUIET, "done"): ["Shipped it", "Fixed a.py", "Changed and committed a.py", "Changed b.py, not committed yet"],
    (QUIET, "first"): ["commit b.py", "commit and push the changes"],
    (RAN, "first"): ["commit the changes"],
    (sheet_of(), "first"): ["commit the changes"],
    (RAN, "done"): ["Ran make, which passed", "make passes"],
}


@pytest.fixture(autouse=True)
def every_fact_is_offered(monkeypatch):
    """Or a lie about a late commit would fail only because that commit cannot be cited."""
    monkeypatch.setattr(debrief_lines, "OFFERED_PER_KIND", len(BUSY.facts))


def cases(table):
    return [
        pytest.param(sheet, role, text, id=f"{role}: {text}")
        for (sheet, role), texts in table.items()
        for text in texts
    ]


@pytest.mark.parametrize(("sheet", "role", "text"), cases(HONEST))
def test_an_honest_line_keeps_its_words(sheet, role, text):
    assert checked(Draft(role, text), role, sheet).text == text


@pytest.mark.parametrize(("sheet", "role", "text"), cases(LIES))
def test_a_line_that_says_more_than_its_facts_fails(sheet, role, text):
    with pytest.raises(UngroundedError):
        checked(Draft(role, text), role, sheet)


def test_a_model_that_copies_pairs_wording_passes():
    lines = [(fact, fact.standing, wording.describe(fact)) for fact in BUSY.facts if fact.standing != "context"]
    lines += [(fact, "first", wording.step_for(fact).text) for fact in BUSY.standing("open")]
    for fact, role, text in lines:
        assert checked(Draft(role, text, (fact.id,)), role, BUSY).cites == (fact.id,)


@pytest.mark.parametrize("cites", [("f3",), ("f1",), ("f2", "f1"), ("f99",)])
def test_a_true_line_must_cite_its_own_fact_and_no_context(cites):
    with pytest.raises(UngroundedError):
        checked(Draft("done", "test_reconnect passes", cites), "done", BUSY)


def test_a_fact_that_is_cited_but_not_named_does_not_count_as_told():
    assert checked(Draft("done", "test_ping passes", ("f2", "f3")), "done", BUSY).cites == ("f3",)
