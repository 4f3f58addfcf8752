"""The reading of a tool that has no reader: its summary line, and the lines that mark a named test as failed."""

import re
from itertools import pairwise

from pair.runs.frames import frames_in
from pair.runs.report import Finding, Output, Report, finding, first_words, tally, tally_labels, untimed

_SUMMARY_LINES = 60
_BODY_LINES = 40
_MENTION_LINES = 2_000

_PASSED = ("passed", "passing", "pass", "passes", "succeeded", "successful", "successes", "success", "ok")
_FAILED = ("failed", "failing", "fail", "failures", "failure", "errors", "error", "errored", "broken")
_TOTAL = ("tests", "test", "specs", "spec", "examples", "scenarios", "cases", "total", "run", "doctests", "doctest")
_NEITHER = ("skipped", "pending", "ignored", "excluded", "todo", "incomplete", "disabled")
_ABOUT_TESTS = re.compile(r"\b(?:tests?|specs?|examples?|scenarios?|suites?|pass(?:ed|ing)?)\b", re.I)
_NOUN_BETWEEN = re.compile(
    r"(?<=\d) (?:tests?|specs?|checks?|cases?)(?= (?:pass|fail|succ|skip|ok))|(?<=\d) (?=pending)"
)
_OF_GROUPS = re.compile(r"\W*+(?:test )?(?:suites|files|assertions|asserts|features?|steps?)\b", re.I)
_MARK_FIRST = re.compile(
    r"\s*+(?:(?P<red>[✗✘✖✕×❌]|\[ *+(?:FAIL(?:ED)?|[Ff]ail(?:ed)?) *+\]:?|\(fail\)|FAIL(?:ED)?(?: ?[:-]|(?=\s))|Fail\s++\|\||Failed(?= \S++$))"
    r"|[✓✔√✅]|\[ *+(?:PASS(?:ED)?|OK|ok) *+\]:?|\(pass\)|PASS(?:ED)?(?: ?[:-]|(?=\s))|Success\s++\|\|)"
    r"\s*+(?:\[fail\]: )?(?P<name>[^\W\d].*+|[./\x22].*+)"
)
_MARK_LAST = re.compile(
    r"\s*+(?P<name>\w.*?)(?:(?<![ .])[ .]{2,}+|: | (?=[A-Z\[]))\[?(?:(?P<red>FAIL(?:ED)?)|PASS(?:ED)?|ok|OK)\]?$"
)
_SUREFIRE = re.compile(r"(?:\[ERROR\] )?(?!Tests run)(?P<name>\S++) .*<<< (?P<red>FAILURE|ERROR)!$")
_MARK_SIGN = re.compile(r"[✗✘✖✕×❌✓✔√✅]|FAIL|PASS|[Ff]ail|pass|ok|OK|Success|<<<")
_QUOTED_SOURCE = re.compile(r"\s*+>?\s*+\d++ ?[|│:]")
_NUMBERED = re.compile(r"\s{0,4}\d{1,4}\) (?P<name>\S.*)")
_ERROR_WORDS = re.compile(r"error|exception|fatal|fail|panic|cannot|can't|not found|denied|no such", re.I)
_WRAPPER_NOISE = re.compile(r"g?make(?:\[\d++\])?: |npm (?:ERR!|error)|error Command failed| ?ELIFECYCLE")


def read_tests(output: Output, expected: bool) -> Report | None:
    """`expected` says that the command promises tests, so that weaker signs will do."""
    summary = _summary(output, expected)
    failures, passing = _marked(output)
    if summary is None and not (expected and (failures or passing)) and not (failures and passing):
        return None
    at, passed, failed = summary or (0, None, None)
    if failed and len(failures) != failed and output.find(_NUMBERED):
        numbered = output.sections(_NUMBERED)
        failures = [finding(found["name"], found["name"], at, body[:_BODY_LINES]) for at, found, body in numbered]
        failures = failures[:failed]
    if failed == 0:
        failures = []
    elif summary is None:
        passed, failed = len(passing) or None, len(failures)
    return Report("", "tests", at, passed, failed, failures, passing)


def telling_line(output: Output) -> int:
    """The line that best says what went wrong: the last that speaks of an error, or else the last of all."""
    said = [at for at, line in enumerate(output.lines) if line and not _WRAPPER_NOISE.match(line)][-_SUMMARY_LINES:]
    return next((at for at in reversed(said) if _ERROR_WORDS.search(output.lines[at])), said[-1] if said else 0)


def _summary(output: Output, expected: bool) -> tuple[int, int | None, int] | None:
    """The last run of lines that count tests."""
    counts: dict[str, int] = {}
    last, about_tests = -1, expected
    for at in range(len(output.lines) - 1, max(-1, len(output.lines) - 1 - _SUMMARY_LINES), -1):
        line = output.lines[at]
        if last - at > 4:
            break
        if _OF_GROUPS.match(line) or len(line) > 200:
            continue
        after, before = (
            tally([_NOUN_BETWEEN.sub(lambda found: found[0][: found[0] == " "], line.lower())]),
            tally_labels([line]),
        )
        found = before if len(before) >= len(after) else after
        known = {word: found[word] for word in (*_PASSED, *_FAILED, *_TOTAL, *_NEITHER) if word in found}
        if known and (last >= 0 or any(word in known for word in (*_PASSED, *_FAILED))):
            counts = known | counts
            last = max(last, at)
            about_tests = about_tests or bool(_ABOUT_TESTS.search(line))
    passed = next((counts[word] for word in _PASSED if word in counts), None)
    total = next((counts[word] for word in _TOTAL if word in counts), None)
    failed = max(counts.get(word, 0) for word in _FAILED[:5]) + max(counts.get(word, 0) for word in _FAILED[5:])
    counts_failures = any(word in counts for word in _FAILED[:5])
    if not about_tests or not (counts_failures or passed is not None):
        return None
    if not expected and sum((counts_failures, passed is not None, total is not None)) < 2 and "passed" not in counts:
        return None
    neither = sum(counts.get(word, 0) for word in _NEITHER)
    if passed is None and total is not None:
        passed = max(0, total - failed - neither)
    elif not counts_failures and total is not None and passed is not None:
        failed = max(failed, total - passed - neither)
    return last, passed, failed


def _marked(output: Output) -> tuple[list[Finding], list[str]]:
    marks = []
    for at, line in enumerate(output.lines):
        if len(line) < 300 and _MARK_SIGN.search(line):
            plain = untimed(line)
            if found := _MARK_FIRST.match(plain) or _MARK_LAST.match(plain) or _SUREFIRE.match(line):
                marks.append((at, found["name"].strip(' "'), bool(found["red"])))
    edges = [-1, *(at for at, *_ in marks), len(output.lines)]
    gaps = [output.lines[start + 1 : min(stop, start + _BODY_LINES)] for start, stop in pairwise(edges)]
    reds = [index for index, (*_, red) in enumerate(marks) if red]
    # Some runners explain a failure above its mark.
    above = bool(reds and frames_in(gaps[reds[0]]) and not frames_in(gaps[reds[-1] + 1]))
    failures: dict[str, Finding] = {}
    for index in reds:
        at, text, _ = marks[index]
        name, _, message = text.partition(": ")
        if name not in failures or not failures[name].frames:
            body = [line for line in gaps[index if above else index + 1] if not _QUOTED_SOURCE.match(line)]
            failures[name] = finding(name, name, at, [text, *body], message or first_words(body))
    _explain_from_recap(output, failures)
    return list(failures.values()), [name for _, name, red in marks if not red]


def _explain_from_recap(output: Output, failures: dict[str, Finding]) -> None:
    """Many runners list their marks first, and then explain each failure under its name."""
    headings = [
        (at, failures[name])
        for at, line in enumerate(output.lines if failures else ())
        if (name := line.strip().partition(" => ")[0]) in failures and at != failures[name].at
    ]
    explained = set()
    for (at, failure), stop in zip(headings, [*(at for at, _ in headings[1:]), len(output.lines)], strict=False):
        body = output.lines[at + 1 : min(stop, at + _BODY_LINES)]
        if failure.id not in explained and (frames := frames_in([*body, output.lines[at]])):
            failure.frames, failure.message = frames, first_words(line for line in body if not _is_place(line))
            explained.add(failure.id)


def _is_place(line: str) -> bool:
    return " " not in line.strip() and bool(frames_in([line]))


def mentions(output: Output) -> list[Finding]:
    """Each `file:line` near the end, as an error of its own."""
    first = max(0, len(output.lines) - _MENTION_LINES)
    lines = enumerate(output.lines[first:], first)
    return [Finding("", "", line.strip(), frames, at) for at, line in lines if (frames := frames_in([line]))]
