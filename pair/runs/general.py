"""The reading of a tool that has no reader: its summary line, and the lines that mark a named test as failed."""

import re

from pair.runs.report import Finding, Output, Report, finding, tally, tally_labels, untimed

_SUMMARY_LINES = 60
_BODY_LINES = 40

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
    r"\s*+(?:(?P<red>[✗✘✖✕×❌]|\[ *+(?:FAIL(?:ED)?|[Ff]ail(?:ed)?) *+\]:?|\(fail\)|FAIL(?:ED)?(?: ?[:-]|(?=\s))|Fail\s++\|\|)"
    r"|[✓✔√✅]|\[ *+(?:PASS(?:ED)?|OK|ok) *+\]:?|\(pass\)|PASS(?:ED)?(?: ?[:-]|(?=\s))|Success\s++\|\|)"
    r"\s*+(?:\[fail\]: )?(?P<name>[^\W\d].*+|[./].*+)"
)
_MARK_LAST = re.compile(
    r"\s*+(?P<name>\w.*?)(?:(?<![ .])[ .]{2,}+|: | (?=[A-Z\[]))\[?(?:(?P<red>FAIL(?:ED)?)|PASS(?:ED)?|ok|OK)\]?$"
)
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
    if failed and not failures:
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
        plain = untimed(line[:300]) if line else ""
        if found := _MARK_FIRST.match(plain) or (
            plain.rstrip("]")[-2:] in ("ok", "OK", "IL", "ED", "SS") and _MARK_LAST.match(plain)
        ):
            marks.append((at, found["name"].strip(), bool(found["red"])))
    failures: dict[str, Finding] = {}
    for (at, text, red), stop in zip(marks, [*(at for at, *_ in marks[1:]), len(output.lines)], strict=False):
        if red:
            name, _, message = text.partition(": ")
            found_here = finding(name, name, at, [message, *output.lines[at + 1 : min(stop, at + _BODY_LINES)]])
            if name not in failures or not failures[name].frames:
                failures[name] = found_here
    return list(failures.values()), [name for _, name, red in marks if not red]
