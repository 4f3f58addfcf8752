import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pair.limits import RUN_OUTPUT_HEAD_BYTES, RUN_OUTPUT_TAIL_BYTES
from pair.readers.clip import GAP, Clip

LIMIT = RUN_OUTPUT_HEAD_BYTES + RUN_OUTPUT_TAIL_BYTES
STREAM = b"".join(b"line %07d\n" % number for number in range(100_000))


def clipped(data, chunk=1 << 30):
    clip = Clip()
    for start in range(0, len(data), chunk):
        clip.add(data[start : start + chunk])
    return clip.bytes()


@pytest.mark.parametrize("size", [0, RUN_OUTPUT_HEAD_BYTES, RUN_OUTPUT_HEAD_BYTES + 1, LIMIT])
def test_output_that_fits_is_kept_whole(size):
    assert clipped(STREAM[:size], 4096) == STREAM[:size]


@settings(max_examples=25)
@given(st.integers(LIMIT + 1, len(STREAM)), st.integers(1_000, 2 * LIMIT))
def test_more_keeps_both_ends_in_whole_lines_however_it_arrives(size, chunk):
    kept = clipped(STREAM[:size], chunk)
    head, tail = kept.split(GAP)
    assert STREAM.startswith(head + b"\n")
    assert STREAM[:size].endswith(b"\n" + tail)
    assert LIMIT - 100 < len(kept) <= LIMIT
    assert clipped(kept) == kept == clipped(STREAM[:size])


def test_one_endless_line_takes_bounded_memory():
    clip, chunk = Clip(), b"x" * 65536
    tracemalloc.start()
    for _ in range(1600):
        clip.add(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * LIMIT
    assert len(clip.bytes()) <= LIMIT
