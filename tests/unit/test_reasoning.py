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


@pytest.mark.parametrize(
    "code",
    [
        '```py\nOPEN = "<think>"\nrest = text.split("</think>")[-1]\n```',
        "So:\n```xml\n<reasoning>\nsteps\n</reasoning>\n```",
        '{"new": "text.split(\\"</think>\\")"}',
    ],
)
def test_a_tag_in_code_is_the_codes_own(code):
    for size in range(1, 20):
        assert read(f"<think>a</think>{code}<think>b</think>", size) == (code, code)


@pytest.mark.parametrize("before", ["hm, so", "hm:\n```\nx\n```", "hm:\n```\nx\n"])
def test_a_lone_closing_tag_takes_back_what_came_before(before):
    for size in range(1, 20):
        streamed, final = read(f"{before}</think>\nYes.", size)
        assert final == "Yes." and "<" not in streamed
