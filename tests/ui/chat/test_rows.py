import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.ui.chat.looks import parts_of
from pair.ui.chat.markdown import markdown_rows
from pair.ui.chat.places import places_in
from pair.ui.chat.rows import clip, width_of, wrap

TEXT = st.lists(
    st.sampled_from([*"ab \n\t日🙂>*-`#", "e\u0301", "👩‍💻", "❤️", "x" * 30, "```py\n", "1. ", "✓ ", "a.py:1"]),
    max_size=40,
).map("".join)


def texts(rows):
    return ["".join(text for _, text in row) for row in rows]


def test_rows_break_at_spaces_and_inside_long_words():
    assert texts(wrap([("", "one two"), ("strong", "! three")], 7)) == ["one", "two!", "three"]
    assert texts(wrap([("", "a 日本語のテキスト")], 7)) == ["a 日本", "語のテ", "キスト"]
    assert texts(wrap([("", "\tx = abcdefghijkl")], 10, hang=2)) == ["    x = ab", "  cdefghij", "  kl"]


@given(TEXT, st.integers(2, 30), st.integers(0, 8))
def test_wrapping_fits_and_loses_only_spaces(text, width, hang):
    rows = wrap([("", text)], width, hang)
    assert max(map(width_of, rows)) <= width
    assert "".join("".join(texts(rows)).split()) == "".join(text.split())
    assert width_of(clip([("", " ".join(text.split()))], width)) <= width


@given(TEXT, st.sampled_from(["say", "goal", "answer", "debrief", "card", "remark", "error"]), st.integers(37, 60))
def test_every_kind_of_message_fits(text, kind, width):
    parts = parts_of({"kind": kind, "text": text, "actions": "+ useful - noise"}, width)
    assert max(width_of(row) for part in parts for row in part.rows) <= width


@pytest.mark.parametrize(
    "code",
    [
        "__init__.py",
        "w*h*2",
        "f(*args, **kwargs)",
        "on[kind](event)",
        r"List<T> \. &amp;",
        "rm build/*.o src/*.tmp",
        "rm *.o src/*",
        "*args, or int* p",
        "ls *test tmp*",
        "**/*.py and src/**",
        "a/**/b c/**/d",
        "2**8 or 3**2",
        "**kwargs and x** too",
        "char **v, int** w",
        "/* note */",
        "SELECT count(*), t.*",
    ],
)
def test_markdown_leaves_code_in_prose_alone(code):
    assert texts(markdown_rows(code, 80)) == [code]


def test_code_is_highlighted_before_its_fence_closes():
    rows = markdown_rows("Use **this**:\n```python\ndef f():\n\n    return 'x'", 40)
    assert texts(rows) == ["Use this:", "", "│ def f():", "│ ", "│     return 'x'"]
    assert {("strong", "this"), ("keyword", "def"), ("name", "f"), ("string", "x")} <= {s for row in rows for s in row}


def test_code_in_an_unknown_language_is_shown_as_it_is():
    assert texts(markdown_rows("```nosuch\n# a *b*\n```", 40)) == ["│ # a *b*"]


def test_a_place_is_a_file_that_exists(tmp_path):
    (tmp_path / "ws.py").touch()
    text = f"At 10:30, `ws.py:4` and ./ws.py:4, gone.py:2, {tmp_path}/ws.py:9. {'x' * 300}:1"
    assert places_in(text, str(tmp_path)) == [{"file": str(tmp_path / "ws.py"), "line": line} for line in (4, 9)]


def test_markdown_nested_beyond_reason_is_shown_as_text():
    text = "*" * 3000 + "a" + "*" * 3000
    assert "".join(texts(markdown_rows(text, 40))) == text
