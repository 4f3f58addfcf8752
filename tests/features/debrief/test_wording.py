import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.features.debrief.change_wording import change_lines
from pair.features.debrief.wording import describe, own_note
from pair.models.code_change import CodeChange
from pair.models.facts import Fact, FactSheet, Kind
from tests.support.sheets import RECONNECT, sheet_of


def note(*rows):
    return str(own_note(sheet_of(*rows))).splitlines()


@pytest.mark.parametrize(
    ("tests", "told"),
    [
        (["test_a[1]", "test_a[no wrap]", "test_a[3]", "test_a[4]"], ["4 cases of test_a still fail"]),
        (["test_a[1]", "test_b[1]", "test_a[2]"], ["2 cases of test_a still fail", "test_b[1] still fails"]),
        (
            [f"test_{name}[{case}]" for name in "abcdefg" for case in (1, 2)],
            [
                "2 cases of test_a, 2 cases of test_b and 2 cases of test_c still fail",
                "2 cases of test_d, 2 cases of test_e and 4 more tests still fail",
            ],
        ),
    ],
)
def test_the_cases_of_one_test_are_counted(tests, told):
    shown = note(*(("test_red", test) for test in tests))
    assert shown[1:-1] == [f"○ open: {line}." for line in told]


def test_a_fixed_and_a_red_test():
    assert str(own_note(RECONNECT)).splitlines() == [
        "✓ test_reconnect passes again.",
        "○ open: test_backoff still fails.",
        "Tomorrow, first: fix test_backoff, in src/ws.py:42.",
    ]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (("step_done", "the cart tests pass."), 'Finished the step "the cart tests pass"'),
        (("step_open", "the bogo code works"), 'the step "the bogo code works" is not done yet'),
        (("command_fixed", "go test ./..."), "`go test ./...` passes again"),
        (("command_red", "make"), "`make` still fails"),
        (("test_red", "moves the focus"), '"moves the focus" still fails'),
        (("number", "p95 went from 38 ms to 21 ms", "make bench"), "p95 went from 38 ms to 21 ms"),
        (("commit", "Add a retry!", "abc1234"), 'Committed "Add a retry"'),
        (("goal", "reconnect"), 'The goal is "reconnect"'),
        (("changed", "a.py", "unsaved"), "Changed a.py, not saved yet"),
        (("changed", "a.py", ""), "Changed a.py"),
        (("status", " M a b.py"), "a b.py is not committed yet"),
        (("ran", "make", "failed"), "Ran `make`, which failed"),
        (("ran", "make", ""), "Ran `make`"),
        (("asked", "why\nnot?"), 'Asked "why not?"'),
        (("searched", ""), "Searched in the editor"),
        (("cursor", "x = 1", "", "a.py:3"), "The cursor is at a.py:3"),
    ],
)
def test_each_kind_of_fact_has_words(row, words):
    assert describe(sheet_of(row).facts[0]) == words


def test_a_line_tells_one_kind_of_fact_and_the_last_counts_the_rest():
    decisions = [("decision", text) for text in ("Icons are SVG", "No Redis")]
    done = ("test_fixed", "test_a"), ("step_done", "ship"), ("command_fixed", "make"), ("commit", "Retry a job")
    assert note(*done, *decisions)[:3] == [
        "✓ test_a passes again.",
        '✓ Finished the step "ship".',
        '✓ Committed "Retry a job" (/last all has 3 more).',
    ]


def test_with_nothing_done_the_note_says_what_happened_and_not_the_goal():
    assert note(
        ("goal", "ship it"), ("ran", "ls", "passed"), ("changed", "src/ws.py", "uncommitted", "src/ws.py:4")
    ) == [
        "✓ Changed src/ws.py, not committed yet.",
        "Tomorrow, first: commit the changes, in src/ws.py:4.",
    ]


def test_with_nothing_to_commit_the_step_is_at_the_cursor():
    assert (
        note(("commit", "Add x"), ("cursor", "", "", "a.py:9"))[-1]
        == "Tomorrow, first: go on from the cursor, in a.py:9."
    )


def test_a_failure_does_not_take_the_place_of_another_fact():
    assert note(("test_red", "test_a"))[-1] == "Tomorrow, first: fix test_a."
    assert note(("test_red", "test_a"), ("test_fixed", "test_b", "", "b.py:2"))[-1].endswith("fix test_a.")


def test_many_facts_are_grouped_and_red_tests_lead():
    assert note(
        ("step_open", "document it"),
        *(("commit", f"Change {n}") for n in range(4)),
        *(("test_fixed", f"test_{n}") for n in range(5)),
        *(("test_red", f"test_red_{n}") for n in range(3)),
        ("command_fixed", "make"),
    ) == [
        "✓ test_0, test_1 and 3 more tests pass again.",
        "✓ `make` passes again.",
        '✓ Committed "Change 0" and 3 more.',
        "○ open: test_red_0, test_red_1 and test_red_2 still fail.",
        '○ open: the step "document it" is not done yet.',
        "Tomorrow, first: fix test_red_0.",
    ]


def test_a_new_test_is_not_crowded_out_by_those_that_passed_with_no_change():
    flaky = [row for n in range(9) for row in (("test_fixed", f"test_{n}"), ("fix", "", f"test_{n}"))]
    sheet = sheet_of(*flaky, ("test_fixed", "test_old"), ("test_fixed", "test_new"), ("commit", "Cap the retries"))
    added = CodeChange(action="added", file="test_a.py", line=1, kind="test", name="test_new", is_code=True)
    told = own_note(FactSheet(project="hookd", facts=(*sheet.facts, Fact.of_change(added))))
    assert told.done[1].text == "test_new passes, and test_old passes again"


def test_commands_are_not_counted_since_a_sheet_has_only_the_latest():
    ran = [("ran", f"./step{n}.sh", "failed") for n in range(5)]
    assert note(*ran)[0] == "✓ Ran `./step0.sh` and other commands, which failed."


def test_two_tests_of_one_name_are_told_apart():
    assert note(("test_fixed", "test_init", "a.py::test_init"), ("test_red", "test_init", "b.py::test_init"))[:2] == [
        "✓ a.py::test_init passes again.",
        "○ open: b.py::test_init still fails.",
    ]


def test_long_subjects_are_clipped():
    done, still_open, _ = note(("commit", "Add words, " * 50), ("test_red", "test_" + "x" * 300 + "_end"))
    assert len(done) < 100
    assert re.search(r'\w…"\.$', done)
    assert len(still_open) < 110
    assert still_open.endswith("x_end still fails.")


@given(
    st.lists(
        st.tuples(st.sampled_from(get_args(Kind)[: get_args(Kind).index("changes_read")]), st.text(max_size=120)),
        max_size=14,
    )
)
def test_any_sheet_gives_a_note_in_form_that_tells_or_counts_every_done_and_open_fact(rows):
    sheet = sheet_of(*rows)
    written = own_note(sheet)
    assert len(str(written).splitlines()) == len(written.done) + len(written.open) + 1
    for standing, lines in (("done", written.done), ("open", written.open)):
        untold = {fact.id for fact in sheet.standing(standing)} - {cite for line in lines for cite in line.cites}
        assert len(untold) == sum(line.more for line in lines)


@pytest.mark.parametrize(("file", "where"), [("src/x.py", "there"), ("src/y.py", "in src/y.py")])
def test_a_line_names_a_file_once(file, where):
    renamed = CodeChange(action="renamed", file="src/x.py", kind="function", name="b", old_name="a")
    changed = CodeChange(action="changed", file=file, kind="function", name="d")
    (line,) = change_lines([Fact.of_change(renamed), Fact.of_change(changed)], 1)
    assert line.text == f"Renamed a() to b() in src/x.py, and changed d() {where}"
