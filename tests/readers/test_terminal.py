import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.readers.terminal import render


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("\x1b[31ma\x1b[1m.py\x1b(B\x1b[m:3\r\n", "a.py:3"),
        ("\x1b]8;;file:///a\x1b\\a.c\x1b]8;;\x07:1", "a.c:1"),
        ("10 failed\r 2", " 2 failed"),
        ("10 failed\r\x1b[K2 passed", "2 passed"),
        ("kept\n0 passed\nwait\x1b[2K\x1b[1A\x1b[2K\x1b[G3 passed", "kept\n3 passed"),
        ("a\nb\nc\x1b[1F\x1b[Jd", "a\nd"),
        ("ab\b\bc", "cb"),
        ("old run\n\x1b[2J\x1b[3J\x1b[Hnew run", "new run"),
        ("old run\n\x1bcnew run", "new run"),
        ("before\n\x1b[?1049ha pager\x1b[?1049lafter", "before\nafter"),
        ("a\x1b7bcd\x1b8X", "aXcd"),
        ("a\x1b]0;a title that never ends\nb", "a\nb"),
    ],
)
def test_output_is_shown_as_a_terminal_would(output, shown):
    assert render(output) == shown


PIECES = ["\x1b", "[", "]", "999999999", ";", "?", *"ABCHJKGcm7\r\n\b\x07\x00é ", "\x1b[9999C", "\x1b[9999B"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_no_control_character_survives_and_nothing_blows_up(output):
    shown = render(output)
    assert all(character == "\n" or character.isprintable() for character in shown)
    assert len(shown) <= 100 * len(output)
