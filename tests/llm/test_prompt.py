from hypothesis import given
from hypothesis import strategies as st

from pair.llm.prompt import CUT, Part, Prompt, estimate_messages, estimate_tokens, fit, reply_room

LINES = "\n".join(f"line {number}" for number in range(100))
HISTORY = (("user", "old " * 200), ("assistant", "older answer"), ("user", "new"), ("assistant", "newer answer"))


def test_everything_is_masked():
    secret = "API_\x1b[1mTOKEN=abc123"
    fitted = fit(Prompt(secret, secret, (Part(secret, secret, 1),), (("user", secret),)), 4096, 400)
    assert repr(fitted).count("API_TOKEN=[masked]") == 5


def test_the_oldest_history_goes_first():
    prompt = Prompt("Help.", "Why?", (Part("Code", LINES, 9),), HISTORY)
    assert fit(prompt, 4096, 100) == prompt
    assert fit(prompt, 750, 100) == Prompt("Help.", "Why?", prompt.parts, HISTORY[2:])


def test_lesser_parts_are_dropped_and_the_next_is_cut_by_lines():
    parts = (Part("Note", LINES, 3), Part("Code", LINES, 2), Part("Goal", "Retries", 1))
    fitted = fit(Prompt("Help.", "Why?", parts, HISTORY), 400, 100)
    code, goal = fitted.parts
    *kept, mark = code.text.split("\n")
    assert (code.title, goal, mark, fitted.history) == ("Code", parts[2], CUT, ())
    assert len(kept) > 10 and kept == LINES.split("\n")[: len(kept)]


def test_the_request_is_cut_last():
    fitted = fit(Prompt("Help.", "why " * 5000, (Part("Goal", "Retries", 1),)), 512, 100)
    assert (fitted.system, fitted.parts) == ("Help.", ())
    assert fitted.request.startswith("why " * 100) and fitted.request.endswith(CUT)


def test_digits_and_cjk_cost_at_least_a_token_each():
    assert estimate_tokens("1234567890") >= 10
    assert estimate_tokens("再接続が失敗する") >= 8


pieces = st.sampled_from(["word ", "\n", "語", "    ", "x=1;", "token=abc123 ", "password: str\n", "token = f(x)"])
texts = st.builds(
    lambda parts, times: "".join(parts) * times, st.lists(pieces, max_size=6), st.sampled_from([1, 9, 60])
)
prompts = st.builds(
    Prompt,
    texts,
    texts,
    st.lists(st.builds(Part, st.just("Title"), texts, st.integers(0, 3)), max_size=4).map(tuple),
    st.lists(st.tuples(st.sampled_from(["user", "assistant"]), texts), max_size=3).map(tuple),
)


@given(prompts, st.integers(512, 1500), st.integers(1, 1000))
def test_the_result_fits_and_fitting_it_again_changes_nothing(prompt, window, reply):
    fitted = fit(prompt, window, reply)
    assert estimate_messages(fitted.messages()) + reply_room(window, reply) <= window
    assert fit(fitted, window, reply) == fitted
