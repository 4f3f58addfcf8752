"""What the fuzzers share. `PAIR_TEST_FUZZ` multiplies their examples, and `PAIR_TEST_SEED` picks other ones."""

import json
import os
import re
import signal
from contextlib import contextmanager

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("PAIR_TEST_FUZZ", "1"))
SEED = int(os.environ.get("PAIR_TEST_SEED", "0"))

# Some may reach a shell, as the argument of `/investigate`, so all are harmless there.
WORDS = [
    *("", " ", "\n", "\r", "\t", "\0", "\x7f", "\x1b[2J", "\x1b]0;title\x07", "\x1b[", "\x9b", "\ufeff", "\u2028"),
    *("0", "1", "2", "-1", "²", "٣", "1e999", "nan", "9" * 20, "9" * 5000, "1.5", "00:61", "9999-12-31", "0001-01-01"),
    *("'", '"', "\\", "%s", "%{x}", "{{ x }}", "{0}", "${#a[@]}", "*", "(", "[", "a|b", "-x", "NEAR(", "' OR 1"),
    *(
        "é",
        "İ",
        "ß",
        "日本語",
        "👩‍💻",
        "\u202e",
        "e" + "\u0301" * 50,
        "x" * 5000,
        ".",
        "..",
        "~nobody-at-all",
        ":",
        "=",
    ),
]
words = st.sampled_from(WORDS)
scalars = st.one_of(
    words,
    st.sampled_from([None, True, 0, -1, 1, 2**31 - 1, 2**31, 2**53 - 1, 2**63, 10**30, 0.5, 1e308, float("nan")]),
    st.sampled_from(["\ud800", "a\udcff", [], {}, [[]], [None], {"": {}}, ["\0"], [1, 1]]),
)


def fuzz(examples, **more):
    def decorate(test):
        chosen = settings(max_examples=examples * TIMES, derandomize=False, database=None, **more)
        return pytest.mark.timeout(120 * TIMES)(seed(SEED)(chosen(test)))

    return decorate


@contextmanager
def ends():
    """Fails work that has run away, such as a regular expression that backtracks. It counts processor time."""

    def fail(*_):
        pytest.fail("it does not end")

    before = signal.signal(signal.SIGPROF, fail)
    signal.setitimer(signal.ITIMER_PROF, 20)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@st.composite
def mutated(draw, samples, longest=200_000):
    """One of the byte strings `samples`, cut, spliced with another, or with pieces swapped, dropped or repeated."""
    chance = draw(st.randoms(use_true_random=True))
    raw = chance.choice(samples)
    for _ in range(chance.randint(1, 4)):
        pieces = re.findall(chance.choice([rb"[^\n]*\n|[^\n]+", rb"\w+|\W", rb"\d+|\D+"]), raw) or [b""]
        at = chance.randrange(len(pieces))
        end = at + chance.choice([1, 1, 1, 2, 3, 8])
        piece, other = b"".join(pieces[at:end]), chance.choice(samples)
        word = chance.choice(WORDS).encode()
        pieces[at:end] = [
            chance.choice(
                [
                    *(b"", word, word, piece + word, chance.randbytes(3), chance.choice(pieces)),
                    other[chance.randrange(len(other) + 1) :][:2000],
                    piece * (longest // 4 // (len(piece) or 1)),
                ]
            )
        ]
        raw = b"".join(pieces[: at + 1] if chance.random() < 0.1 else pieces)[:longest]
    return raw


@st.composite
def spoiled(draw, value, spoilers=scalars):
    """A JSON value with one part of it replaced or left out."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 9)) == 9:
        return draw(spoilers)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 9)) == 9:
        del copy[key]
    else:
        copy[key] = draw(spoiled(value[key], spoilers))
    return copy


def json_lines(values):
    return "".join(f"{json.dumps(value)}\n" for value in values).encode()


def files_like(values):
    """JSON Lines near `values`: well-formed with a hostile value, or damaged as bytes."""
    return spoiled(values).filter(lambda one: isinstance(one, list)).map(json_lines) | mutated([json_lines(values)])
