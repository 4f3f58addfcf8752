import pytest

from pair.llm.reasoning import ReasoningFilter


def read(text, size):
    shown = ReasoningFilter()
    streamed = "".join(shown.feed(text[start : start + size]) for start in range(0, len(text), size))
    return streamed + shown.finish(), shown.text


@pytest.mark.parametrize(
    "block",
    [
        "<think>a</think>\n\n",
        "\n <Reasoning>a</Reasoning>",
        "<think>a<reasoning>b</reasoning>c</thinking>",
        f"[THINK]{'long ' * 40}[/THINK]",
        "◁think▷a◁/think▷",
        "<|channel|>analysis<|message|>The final one?<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|channel|>final <|constrain|>json<|message|>",
        "<|channel>thought\na<channel|>",
    ],
)
def test_a_block_that_opens_the_reply_never_shows_however_it_is_split(block):
    for size in range(1, len(block) + 5):
        assert read(f"{block}Yes.", size) == ("Yes.", "Yes.")


def test_a_block_that_never_closes_stays_hidden():
    assert read("<think>hm, so", 3) == ("", "")


@pytest.mark.parametrize("before", ["", "<think>a</think>"])
@pytest.mark.parametrize(
    "answer",
    [
        're.sub(r"<think>.*?</think>", "", s)',
        "Split on </think>, and drop [THINK] and <|channel|> too.",
        "Qwen opens with <think> and never closes it.",
        "So:\n<reasoning>\nsteps\n</reasoning>\nDone.",
        '{"new": "text.split(\\"</think>\\")"}',
        "<thing>",
        "[th",
    ],
)
def test_an_answers_own_text_is_never_cut(before, answer):
    for size in range(1, 20):
        assert read(before + answer, size) == (answer, answer)
