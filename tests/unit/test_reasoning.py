import pytest

from pair.llm.reasoning import ReasoningFilter


def read(text, size):
    shown = ReasoningFilter()
    streamed = "".join(shown.feed(text[start : start + size]) for start in range(0, len(text), size))
    return streamed + shown.finish(), shown.text


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("<think>a</think>\n\nYes.", "Yes."),
        ("One <Reasoning>a</Reasoning>two<thinking>never closed", "One two"),
        ("<think>a<reasoning>b</reasoning>c</thinking>Yes.", "Yes."),
        ("Yes.<thin", "Yes."),
        ("if a < b <<think>x</think> List<thing> <", "if a < b < List<thing> <"),
        ("Strip `<think>` first.", "Strip `<think>` first."),
        ("Use `x`<think>a</think>.", "Use `x`."),
    ],
)
def test_reasoning_never_shows_however_it_is_split(text, reply):
    for size in range(1, len(text) + 1):
        assert read(text, size) == (reply, reply)


def test_a_lone_closing_tag_takes_back_what_came_before():
    for size in range(1, 20):
        streamed, final = read("hm, so</think>\nYes.", size)
        assert final == "Yes." and "<" not in streamed
