"""Real output of real tools, against its label."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pair.privacy.masking import mask
from pair.readers.numbers import moved
from pair.readers.read import read_run
from pair.readers.report import Output
from pair.readers.terminal import render
from pair.readers.tools import all_readers

RUNS = {
    file.stem: json.loads(file.read_text())
    for file in sorted((Path(__file__).parents[1] / "recordings").glob("*.json"))
}
LINES = sorted({line for run in RUNS.values() for line in render(run["output"]).split("\n")})


def read(name, folder):
    run = RUNS[name]
    root = folder / Path(run["cwd"]).name
    for file in run["files"]:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    return read_run(run["command"], run["exit"], run["output"].replace(run["cwd"], str(root)), root, root, mask)


@pytest.mark.parametrize("name", RUNS)
def test_a_recording_reads_as_labelled(name, tmp_path):
    want, got = RUNS[name]["expect"], read(name, tmp_path)
    assert (got.kind, got.red) == (want["kind"], want["red"])
    assert want["passed"] in (None, got.passed)
    assert want["failed"] in (None, got.failed)
    assert len(got.failing) == len(want["failing"])
    assert all(any(part in id_ for id_ in got.failing) for part in want["failing"])
    assert set(map(str, got.places)) <= set(want["places"])
    assert bool(got.places) == bool(want["places"])
    if crash := want.get("crash"):
        assert crash["what"] in got.crash.what
        assert crash["place"] == (got.crash.place and str(got.crash.place))
    assert bool(got.signature) == got.red
    assert [problem.place for problem in got.problems] == list(got.places)
    assert len(got.excerpt) <= 2_000


@pytest.mark.parametrize("reader", all_readers(), ids=lambda reader: reader.__name__)
def test_every_reader_has_a_recording(reader):
    outputs = (Output(render(run["output"])) for run in RUNS.values())
    assert any(any(clue in output.text for clue in reader.CLUES) and reader.read(output) for output in outputs)


@pytest.mark.parametrize(
    "prefixes",
    [
        ("cart-01", "cart-02", "cart-04", "cart-05", "cart-06", "cart-07"),
        ("ledger-01-pytest", "ledger-02-pytest", "ledger-05", "ledger-06"),
        ("bakery-01", "bakery-04", "bakery-10"),
        ("orchard-01", "orchard-02", "orchard-03"),
        ("slugs-01", "slugs-02"),
        ("duration-01", "duration-02"),
        ("limiter-01", "limiter-02"),
        ("wrap-05", "wrap-07"),
        ("wrap-09", "wrap-10", "wrap-12"),
    ],
)
def test_ids_do_not_depend_on_how_a_run_is_shown(prefixes, tmp_path):
    failing = [frozenset(read(named(prefix), tmp_path).failing) for prefix in prefixes]
    assert failing[0]
    assert set(failing) == {failing[0]}


@pytest.mark.parametrize(
    ("red", "green"),
    [
        ("retry-01", "retry-02"),
        ("duration-02", "duration-03"),
        ("jobqueue-01", "jobqueue-02"),
        ("stats-01", "stats-03"),
    ],
)
def test_a_mended_test_is_named_as_passed_by_the_id_it_failed_under(red, green, tmp_path):
    failing = set(read(named(red), tmp_path).failing)
    assert failing
    assert failing <= set(read(named(green), tmp_path).passing)


def named(prefix):
    return next(name for name in RUNS if name.startswith(prefix))


def test_a_failure_points_at_the_innermost_frame_of_the_project(tmp_path):
    failure = read(named("cart-01"), tmp_path).failures[0]
    assert (failure.name, str(failure.place), failure.message) == (
        "test_unknown_code_is_ignored",
        "cart/pricing.py:9",
        "KeyError: 'NOPE'",
    )


def test_the_same_failures_have_one_signature(tmp_path):
    first, quiet, fewer = (
        read(named(prefix), tmp_path / prefix).signature for prefix in ("cart-01", "cart-02", "cart-03")
    )
    assert first == quiet != fewer


@pytest.mark.parametrize(
    ("prefix", "complete"),
    [("cart-01", True), ("cart-09", True), ("cart-03", False), ("cart-10", False), ("shelf-04", False)],
)
def test_a_run_that_stopped_early_or_ran_nothing_is_not_complete(prefix, complete, tmp_path):
    assert read(named(prefix), tmp_path).complete is complete


def test_benchmarks_give_measures_and_a_plain_suite_gives_none(tmp_path):
    before, after = (read(named(prefix), tmp_path).measures for prefix in ("dedupe-01", "dedupe-02"))
    assert [move.text for move in moved(before, after)] == ["python3 dedupe.py went from 263.2 ms to 47.1 ms"]
    labels = {prefix: [m.label for m in read(named(prefix), tmp_path).measures] for prefix in ("vault-03", "vault-05")}
    assert labels == {"vault-03": ["test_sum"], "vault-05": ["coverage"]}
    for prefix in ("cart-09", "slugs-04", "money-02", "stats-03", "limiter-05", "ringbuf-02", "greeter-03"):
        assert read(named(prefix), tmp_path).measures == ()


@st.composite
def damaged_output(draw):
    """A recording with lines lost, cut short, repeated, or mixed with another tool's."""
    lines = render(RUNS[draw(st.sampled_from(sorted(RUNS)))]["output"]).split("\n")
    for _ in range(draw(st.integers(1, 6))):
        start = draw(st.integers(0, len(lines)))
        other = draw(st.one_of(st.sampled_from(LINES), st.text(max_size=20)))
        lines[start : start + draw(st.integers(0, 30))] = [other[: draw(st.integers(0, 200))]] * draw(st.integers(0, 2))
    return "\n".join(lines)


@settings(max_examples=400)
@given(st.one_of(damaged_output(), st.binary()), st.sampled_from([0, 1, 130]))
def test_any_output_gives_a_consistent_reading(output, exit_code):
    root = Path(__file__).parent
    reading = read_run("make test", exit_code, output, root, root)
    assert reading.red == bool(reading.signature)
    assert reading.red or not (reading.failures or reading.failed or reading.places)
    assert exit_code == 0 or reading.red != reading.interrupted
    assert len(set(reading.failing)) == len(reading.failing)
    assert set(reading.failing).isdisjoint(reading.passing)
    assert all("\n" not in failure.message and "\x1b" not in failure.id for failure in reading.failures)
    assert min(reading.passed or 0, reading.failed or 0) >= 0
    assert len(reading.excerpt) <= 2_000
