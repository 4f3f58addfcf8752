"""Labelled numbers in output, and which of them moved between two runs of one command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pair.readers.reading import Direction, Measure

_NEWS = 0.25
_MEASURES = 100
_LINE_CHARS = 300

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0}
_BYTES = {"B": 1.0, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30}
_SPELLED = {"sec": "s", "secs": "s", "second": "s", "seconds": "s", "msec": "ms", "usec": "µs", "nsec": "ns"}

_NUMBER = r"\d{1,15}+(?:,\d{3})*+(?:\.\d++)?"
_VALUE = re.compile(rf"(?<![\w.,/+-])({_NUMBER})(?![.:-]\d)(?: ?(%|[^\W\d]++(?:/\w++)?))?")
_HYPERFINE_NAME = re.compile(r"Benchmark #?\d++: (.+)")
_HYPERFINE = re.compile(rf"  Time \((?:mean ± σ|abs ≡)\): ++({_NUMBER}) (\S++)")
_GO = re.compile(r"(Benchmark\S*?)(?:-\d++)?\s++\d++\s++(\d.*)")
_GO_COVERAGE = re.compile(rf"ok\s++(\S++)\s.*coverage: ({_NUMBER})%")
_CARGO = re.compile(rf"test (\S++) ++\.\.\. bench: ++({_NUMBER}) (ns)/iter")
_CRITERION = re.compile(rf"(\S*+) ++time: ++\[\S++ \S++ ({_NUMBER}) (\S++) ")
_TIMEIT = re.compile(rf"\d++ loops?, best of \d++: ({_NUMBER}) (\w++) per loop")
_SHELL_TIME = re.compile(rf"real\s++(\d{{1,6}})m({_NUMBER})s")
_TABLE = re.compile(r"Name \(time in (\w++)\) ++(.*)")
_TOTAL_COVERAGE = re.compile(rf"TOTAL\s[\d\s]*\s({_NUMBER})%$|All files *+\| *+({_NUMBER})")
_CLAUSE = re.compile(r"[,;|()\[\]{}]|\. ")
_LABEL_WORD = re.compile(r"[^\W\d][\w./-]*+")
_LINKING = frozenset({"in", "is", "was", "of", "at", "took", "takes", "and", "after", "with", "to"})

_LOWER = re.compile(r"\b(?:p\d\d[\d.]*+|latency|loss|perplexity|rmse|mae|mse|error rate|rss|memory|allocations)\b")
_HIGHER = re.compile(r"\b(?:coverage|throughput|accuracy|precision|recall|f1|auc|speedup|hit rate|[qrt]ps|fps)\b")
_RATE = re.compile(r"\w/s(?:ec)?\b|\bper second\b|^(?:[qrt]ps|fps)$")
_SIZE = re.compile(r"\b(?:size|heap|peak|bundle)\b")
# A setting or a countdown is not a result.
_NOT_MEASURED = re.compile(
    r"\b(?:timeout|eta|retry\w*|wait\w*|sleep\w*|every|limit|required|interval|expected|collected)\b"
)


class Move(NamedTuple):
    label: str
    better: bool
    text: str
    # As a share of the earlier value, and for a time also in seconds.
    size: float
    seconds: float


def moved(before: Sequence[Measure], after: Sequence[Measure]) -> list[Move]:
    """The measures that moved by a quarter or more, the largest move first."""
    earlier = {(measure.label, _scaled(measure)[1]): measure for measure in before}
    moves = []
    for new in after:
        value, dimension = _scaled(new)
        old = earlier.get((new.label, dimension))
        if old is None or not (base := _scaled(old)[0]):
            continue
        if (change := round(abs(value - base) / abs(base), 9)) >= _NEWS:
            better = (value < base) == (new.better == "lower")
            text = f"{new.label} went from {shown(old)} to {shown(new)}"
            moves.append(Move(new.label, better, text, change, abs(value - base) if dimension == "time" else 0))
    return sorted(moves, key=lambda move: -move.size)


def shown(measure: Measure) -> str:
    digits = f"{measure.value:,.10f}".rstrip("0").rstrip(".")
    return f"{digits}{'' if measure.unit in ('', '%') else ' '}{measure.unit}"


def _scaled(measure: Measure) -> tuple[float, str]:
    for dimension, units in (("time", _SECONDS), ("size", _BYTES)):
        if measure.unit in units:
            return measure.value * units[measure.unit], dimension
    return measure.value, measure.unit


def measures_in(lines: Sequence[str], *, plain_times: bool) -> tuple[Measure, ...]:
    """The last value of each label. Without `plain_times` a time needs words such as `p95`: a suite's own is jitter."""
    lines = [line for line in lines if len(line) <= _LINE_CHARS]
    found = list(_from_benchmarks(lines)) or [
        measure for line in lines[-2_000:] for measure in _from_words(line, plain_times)
    ]
    return tuple({(measure.label, _scaled(measure)[1]): measure for measure in found}.values())[-_MEASURES:]


def _measure(label: str, number: str, unit: str, better: Direction = "lower") -> Measure:
    return Measure(label, float(number.replace(",", "")), _SPELLED.get(unit, unit), better)


def _from_benchmarks(lines: Sequence[str]) -> Iterator[Measure]:
    """The formats of benchmark and coverage tools."""
    name = unit = previous = ""
    column = -1
    for line in lines:
        if not line:
            column = -1
        elif found := _HYPERFINE_NAME.match(line):
            name = found[1]
        elif found := _HYPERFINE.match(line):
            yield _measure(name or "the mean time", found[1], found[2])
        elif found := _GO.match(line):
            for number, per in _VALUE.findall(found[2]):
                if per == "ns/op":
                    yield _measure(found[1], number, "ns")
                elif per.endswith(("/op", "/s")):
                    yield _measure(found[1], number, per, "higher" if per.endswith("/s") else "lower")
        elif found := _CARGO.match(line) or _CRITERION.match(line):
            yield _measure(found[1] or previous.strip(), found[2], found[3])
        elif found := _TIMEIT.match(line):
            yield _measure("the time per loop", found[1], found[2])
        elif found := _GO_COVERAGE.match(line):
            yield _measure(f"coverage of {found[1]}", found[2], "%", "higher")
        elif found := _TOTAL_COVERAGE.match(line):
            yield _measure("coverage", found[1] or found[2], "%", "higher")
        elif found := _TABLE.match(line):
            unit, headings = found[1], found[2].split()
            column = next((headings.index(word) for word in ("Median", "Mean", "Min") if word in headings), -1)
        elif column >= 0:
            test, _, row = line.partition("  ")
            cells = [cell for cell in row.split() if re.fullmatch(_NUMBER, cell)]
            if len(cells) > column:
                yield _measure(test, cells[column], unit)
        previous = line


def _from_words(line: str, plain_times: bool) -> Iterator[Measure]:
    if plain_times and (found := _SHELL_TIME.match(line)):
        yield Measure("the real time", int(found[1]) * 60 + float(found[2].replace(",", "")), "s", "lower", True)
        return
    if not plain_times and not (_LOWER.search(lowered := line.lower()) or _HIGHER.search(lowered)):
        return
    done = 0
    for found in _VALUE.finditer(line):
        words = _LABEL_WORD.findall(_CLAUSE.split(line[done : found.start()].rstrip(" (["))[-1])
        unit = _SPELLED.get(found[2], found[2] or "")
        if not (unit in _SECONDS or unit in _BYTES or unit == "%" or _RATE.search(unit)):
            unit = ""
        done = found.end() if unit else found.end(1)
        while words and words[-1].lower() in _LINKING and len(words) > 1:
            words.pop()
        label = " ".join(words[-4:]).rstrip(".")
        if label.lower() in _LINKING or (not label and _RATE.search(unit)):
            label = "the rate" if _RATE.search(unit) else "the time"
        if label and (better := _direction(label.lower(), unit, plain_times)):
            is_named = _LOWER.search(label.lower()) or _HIGHER.search(label.lower()) or unit in _BYTES
            yield replace(_measure(label, found[1], unit, better), is_casual=not is_named)


def _direction(label: str, unit: str, plain_times: bool) -> Direction | None:
    if _NOT_MEASURED.search(label):
        return None
    if unit in _SECONDS:
        return "lower" if plain_times or _LOWER.search(label) else None
    if _HIGHER.search(label) or (plain_times and (_RATE.search(unit) or _RATE.search(label))):
        return "higher"
    if "free" not in label and (_LOWER.search(label) or (unit in _BYTES and _SIZE.search(label))):
        return "lower"
    return None
