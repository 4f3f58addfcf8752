import pytest

from pair.privacy.plain import plain


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[1;31mred\x1b[0m\x1b(B", "red"),
        ("\x1b]0;title\x07a\x1b]8;;http://example.com\x1b\\link\x1b]8;;\x1b\\", "alink"),
        ("a\x1b]0;never ended\nb", "a\nb"),
        ("a\r\n\tb\x00\x7f\x9b2J\udc80\u202e\x1b", "a\n\tb"),
        ("日本語 é 👩‍💻", "日本語 é 👩‍💻"),
    ],
)
def test_only_printable_text_is_left(text, shown):
    assert plain(text) == shown
