"""Reading a replay script."""

import pytest

from pair.errors import PairError
from pair.replay.script import parse

HEADER = '{"project": "hookd"}\n'
AT = '{"at": "2026-10-20T09:00:00", '


def test_a_bom_crlf_and_blank_lines_are_read_and_lines_keep_their_numbers():
    text = f'{HEADER}\n{AT}"do": "say", "text": "a\u2028b"}}'.replace("\n", "\r\n")

    [(number, step)] = parse(text.encode("utf-8-sig"), "day").steps
    assert (number, step.text) == (3, "a\u2028b")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("wait", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("null", "one JSON object"),
        ('{"do": "wait"}', '"at" is missing'),
        ('{"at": "nine", "do": "wait"}', "not a time"),
        ('{"at": "2026-10-20T08:59:59", "do": "wait"}', "earlier"),
        (AT + '"do": "dance"}', "no 'dance' to do"),
        (AT + '"do": "wait", "minutes": 5}', 'no field "minutes"'),
        (AT + '"do": "move", "file": "a", "line": 0}', '"line"'),
        (AT + '"do": "save", "file": "../a"}', "inside the project"),
        (AT + '"do": "save", "file": "/a"}', "inside the project"),
        (AT + '"do": "save", "file": ".git/config"}', "inside the project"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(line, reason):
    with pytest.raises(PairError, match=f"^day, line 3: .*{reason}"):
        parse(f'{HEADER}{AT}"do": "wait"}}\n{line}\n'.encode(), "day")


@pytest.mark.parametrize("first", ["", AT + '"do": "wait"}', '{"project": ".."}', '{"project": "a/b"}'])
def test_the_first_line_describes_the_project(first):
    with pytest.raises(PairError, match=r"^day, line 1: .*project"):
        parse(first.encode(), "day")
