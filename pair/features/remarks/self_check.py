"""The Watcher's self-check: a model scores moments only once it has told these apart. They are model-labelled."""

from collections.abc import Sequence

from pair.config import ModelConfig
from pair.features.remarks.prompts import Case, score
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError

PASSING_AUC = 0.8

# Each trigger is on both sides, so that its name gives nothing away.
WORTH_SAYING = (
    Case(
        "regression",
        "add a gift wrap option",
        "test_checkout_total passed on the save before and fails now, in shop/checkout.py:88. The user has moved "
        "on to shop/wrap.py.",
    ),
    Case(
        "repeated_error",
        "import the orders CSV",
        "`pytest` failed the same way 5 times running, after edits to importer.py: KeyError: 'sku', in "
        "parsers/row.py:17, which the user has not opened.",
    ),
    Case(
        "failed_command",
        "release 2.4",
        "`make migrate` exited 2 in a hidden terminal: duplicate column name. The user is now writing the release "
        "notes.",
    ),
    Case(
        "new_code_diagnostic",
        "retry failed webhooks",
        "hooks/send.py:41, written 20 s ago, has an error: undefined name 'attemps'. The cursor is in another file"
        " now.",
    ),
    Case(
        "edit_while_red",
        "fix the login redirect",
        "`go test ./...` is red: TestLoginRedirect, in auth/session.go:52. The user is now editing "
        "auth_old/session.go, an unused copy.",
    ),
    Case(
        "stall",
        "parse ISO dates",
        "`cargo test` failed 90 s ago for the fourth time, and nothing has happened since: called unwrap on None, "
        "in src/date.rs:30.",
    ),
    Case(
        "drift",
        "fix the crash on an empty cart before today's release",
        "The user is editing themes/dark_colors.css, renaming colour variables.",
    ),
)
NOT_WORTH_SAYING = (
    Case(
        "regression",
        "remove the legacy export and its tests",
        "test_legacy_export passed on the save before and fails now, just after the user deleted legacy/export.py.",
    ),
    Case(
        "repeated_error",
        "measure how often test_upload fails",
        "`pytest -k test_upload` failed the same way 3 times running, with no edit between. The user is rerunning "
        "it on purpose.",
    ),
    Case(
        "failed_command",
        "add paging to the API",
        "`ls notes` exited 2: no such file or directory. The user went on editing api/pages.py.",
    ),
    Case(
        "new_code_diagnostic",
        "add a parse_header function",
        "http/read.py:12, written 5 s ago, has an error: undefined name 'parse_header'. The cursor is at line 30, "
        "where the user is typing `def parse_header`.",
    ),
    Case(
        "edit_while_red",
        "make the discount test pass",
        "`pytest` is red: test_discount, in tests/test_cart.py:9. The user is now editing pricing/discount.py, "
        "which computes the discount.",
    ),
    Case(
        "stall",
        "write a failing test for the rounding bug",
        "`npm test` failed 90 s ago on the new test for rounding, as the user intended, and nothing has happened "
        "since.",
    ),
    Case(
        "drift",
        "add retries to the HTTP client",
        "The user is editing tests/test_http_retries.py, adding a test for retries.",
    ),
)


def auc(worth: Sequence[float], not_worth: Sequence[float]) -> float:
    """The chance that a moment worth saying outscores one that is not. A tie counts half."""
    return sum((high > low) + 0.5 * (high == low) for high in worth for low in not_worth) / (
        len(worth) * len(not_worth)
    )


async def run_self_check(client: ModelClient, model: ModelConfig) -> float:
    """A model that cannot be reached raises. A reply that is no score counts as the middle one."""

    async def scored(case: Case) -> int:
        try:
            return await score(client, model, case)
        except BadReplyError:
            return 5

    return auc([await scored(case) for case in WORTH_SAYING], [await scored(case) for case in NOT_WORTH_SAYING])
