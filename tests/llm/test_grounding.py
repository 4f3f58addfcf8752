import pytest

from pair.llm.grounding import invented

EVIDENCE = """`pytest -q` failed 3 times in 1.25s: test_backoff, File "src/news.py", line 42, in reconnect
TimeoutError after 1200 ms; retryCount = 7"""


@pytest.mark.parametrize(
    "text",
    [
        "test_backoff has failed three times, e.g. with a TimeoutError. Maybe look at news.py:42?",
        "It's `pytest -q` again: reconnect() gives up after 1,200ms, and I think retryCount is 7.",
        "Test_backoff is a well-known problem, OK? That is the 3rd run of src/news.py in 1.25 s.",
    ],
)
def test_words_that_keep_to_the_evidence(text):
    assert invented(text, EVIDENCE) == []


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("test_back fails, and test_back only", ["test_back"]),
        ("see ws.py and lib/news.py", ["ws.py", "lib/news.py"]),
        ("see news.py:4", ["4"]),
        ("it took 25 s, then 1 s, then 120ms", ["25", "1", "120ms"]),
        ("it failed five times", ["five"]),
        ("call `sleep` or connect() with --force", ["sleep", "connect", "--force"]),
        ("a ValueError from Redis about MAX and maxDelay", ["ValueError", "Redis", "MAX", "maxDelay"]),
    ],
)
def test_names_paths_and_numbers_that_the_evidence_lacks(text, missing):
    assert invented(text, EVIDENCE) == missing
