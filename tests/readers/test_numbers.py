import pytest

from pair.readers.numbers import measures_in, moved


def moves(before, after, plain_times=True):
    measured = (measures_in([line], plain_times=plain_times) for line in (before, after))
    return [(move.text, move.better) for move in moved(*measured)]


@pytest.mark.parametrize(
    ("before", "after", "text", "better"),
    [
        ("p50 10 ms  p95 38 ms", "p50 11 ms  p95 21 ms", "p95 went from 38 ms to 21 ms", True),
        ("p95=900ms", "p95=1.2s", "p95 went from 900 ms to 1.2 s", False),
        ("latency: 100 ms", "latency: 75 ms", "latency went from 100 ms to 75 ms", True),
        ("coverage: 40%", "coverage: 81.5%", "coverage went from 40% to 81.5%", True),
        ("Requests/sec: 1,000", "Requests/sec: 500", "Requests/sec went from 1,000 to 500", False),
        ("900 req/s", "2000 req/s", "the rate went from 900 req/s to 2,000 req/s", True),
        ("real\t1m4.000s", "real\t0m8.000s", "the real time went from 64 s to 8 s", True),
        ("BenchmarkA-2  100  40 ns/op", "BenchmarkA-8  900  20 ns/op", "BenchmarkA went from 40 ns to 20 ns", True),
        ("import took 4 seconds", "import took 9 seconds", "import went from 4 s to 9 s", False),
    ],
)
def test_a_number_that_moved_by_a_quarter_is_news(before, after, text, better):
    assert moves(before, after) == [(text, better)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("p95 100 ms", "p95 76 ms"),
        ("p95 1000 ms", "p95 1 s"),
        ("p95 0 ms", "p95 1 ms"),
        ("p95 10 ms", "p99 90 ms"),
        ("rows 10", "rows 90"),
        ("timeout 5 s", "timeout 30 s"),
    ],
)
def test_small_moves_and_numbers_without_a_direction_are_not(before, after):
    assert moves(before, after) == []


def test_in_a_test_run_only_words_such_as_p95_make_a_time_count():
    assert moves("5 passed in 0.1s", "5 passed in 0.9s", plain_times=False) == []
    assert moves("p95 38 ms", "p95 21 ms", plain_times=False) == [("p95 went from 38 ms to 21 ms", True)]
