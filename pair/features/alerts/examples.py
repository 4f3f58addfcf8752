"""Labelled moments on which a model is tested before it may score real ones. They are model-labelled.

Each trigger is on both sides, so that its name gives nothing away.
"""

from pair.engine.contract.triggers import Example

REGRESSION = (
    Example(
        "add a gift wrap option",
        "test_checkout_total passed on the save before and fails now, in shop/checkout.py:88. The user has moved on"
        " to shop/wrap.py.",
        worth_saying=True,
    ),
    Example(
        "remove the legacy export and its tests",
        "test_legacy_export passed on the save before and fails now, just after the user deleted legacy/export.py.",
        worth_saying=False,
    ),
)
REPEATED_ERROR = (
    Example(
        "import the orders CSV",
        "`pytest` failed the same way 5 times running, after edits to importer.py: KeyError: 'sku', in "
        "parsers/row.py:17, which the user has not opened.",
        worth_saying=True,
    ),
    Example(
        "measure how often test_upload fails",
        "`pytest -k test_upload` failed the same way 3 times running, with no edit between. The user is rerunning "
        "it on purpose.",
        worth_saying=False,
    ),
)
FAILED_COMMAND = (
    Example(
        "release 2.4",
        "`make migrate` exited 2 in a hidden terminal: duplicate column name. The user is now writing the release "
        "notes.",
        worth_saying=True,
    ),
    Example(
        "add paging to the API",
        "`ls notes` exited 2: no such file or directory. The user went on editing api/pages.py.",
        worth_saying=False,
    ),
)
NEW_CODE_DIAGNOSTIC = (
    Example(
        "retry failed webhooks",
        "hooks/send.py:41, written 20 s ago, has an error: undefined name 'attemps'. The cursor is in another file "
        "now.",
        worth_saying=True,
    ),
    Example(
        "add a parse_header function",
        "http/read.py:12, written 5 s ago, has an error: undefined name 'parse_header'. The cursor is at line 30, "
        "where the user is typing `def parse_header`.",
        worth_saying=False,
    ),
)
EDIT_WHILE_RED = (
    Example(
        "fix the login redirect",
        "`go test ./...` is red: TestLoginRedirect, in auth/session.go:52. The user is now editing "
        "auth_old/session.go, an unused copy.",
        worth_saying=True,
    ),
    Example(
        "make the discount test pass",
        "`pytest` is red: test_discount, in tests/test_cart.py:9. The user is now editing pricing/discount.py, "
        "which computes the discount.",
        worth_saying=False,
    ),
)
STALL = (
    Example(
        "parse ISO dates",
        "`cargo test` failed 90 s ago for the fourth time, and nothing has happened since: called unwrap on None, "
        "in src/date.rs:30.",
        worth_saying=True,
    ),
    Example(
        "write a failing test for the rounding bug",
        "`npm test` failed 90 s ago on the new test for rounding, as the user intended, and nothing has happened "
        "since.",
        worth_saying=False,
    ),
)
DRIFT = (
    Example(
        "fix the crash on an empty cart before today's release",
        "The user is editing themes/dark_colors.css, renaming colour variables.",
        worth_saying=True,
    ),
    Example(
        "add retries to the HTTP client",
        "The user is editing tests/test_http_retries.py, adding a test for retries.",
        worth_saying=False,
    ),
)
