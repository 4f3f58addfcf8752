"""The reading of a tool that has no reader: its summary line, and the lines that mark a named test as failed."""

import re
from itertools import pairwise

from pair.runs.frames import frames_in
from pair.runs.report import Finding, Output, Report, finding, gist, tally, tally_labels, untimed

_SUMMARY_LINES = 60
_BODY_LINES = 40
_MENTION_LINES = 2_000

_PASSED = ("passed", "passing", "pass", "passes", "succeeded", "successful", "successes", "success", "ok")
_FAILED = ("failed", "failing", "fail", "failures", "failure", "fails")
_ERRORS = ("errors", "error", "errored", "broken")
_TOTAL = ("tests", "test", "specs", "spec", "examples", "scenarios", "cases", "total", "run", "checks")
_NEITHER = ("skipped", "skip", "pending", "ignored", "excluded", "todo", "incomplete", "disabled", "xfail")
_ABOUT_TESTS = re.compile(r"\b(?:tests?|specs?|scenarios?|suites?|pass(?:ed|ing)?|success)\b", re.I)
_NOUN_BETWEEN = re.compile(r"(?<=\d) (?:tests?|specs?|checks?|cases?)(?:\(s\))?(?= (?:pass|fail|succ|skip|ok))")
_RATIO = re.compile(r"(?<!\d)(\d{1,9})(?:/| of | out of )(\d{1,9}) (?:\w++ )?(pass|fail)ed", re.I)
_OF_GROUPS = re.compile(r"\W*+(?:test )?(?:suites|files|assertions|asserts|features?|steps?)\b", re.I)
_RED_MARK = (
    r"[✗✘✖✕×❌]|\[ *+(?i:fail(?:ed)?) *+\]:?|\(fail\)|FAIL(?:ED)?(?: ?[:-]|(?=\s))|Fail\s++\|\||Failed(?= \S++$)"
)
_GREEN_MARK = r"[✓✔√✅]|\[ *+(?i:pass(?:ed)?|ok) *+\]:?|\(pass\)|(?:PASS(?:ED)?|ok|OK)(?: ?[:-]|(?=\s))|Success\s++\|\|"
_MARK_FIRST = re.compile(
    rf'\s*+(?:(?P<red>{_RED_MARK})|{_GREEN_MARK})\s*+(?:\[fail\]: |\d++ (?=\[))?(?P<name>(?:[^\W\d]|[./"\[]).*+)'
)
_MARK_LAST = re.compile(
    r"\s*+(?P<name>\w.*?)(?:(?<![ .])[ .]{2,}+|: | (?=[A-Z\[]))\[?(?:(?P<red>FAIL(?:ED)?)|PASS(?:ED)?|ok|OK)\]?$"
)
_SUREFIRE = re.compile(r"(?:\[ERROR\] )?(?!Tests run)(?P<name>\S++) .*<<< (?P<red>FAILURE|ERROR)!$")
_MARK_SIGN = re.compile(r"[✗✘✖✕×❌✓✔√✅]|FAIL|PASS|[Ff]ail|pass|ok|OK|Success|<<<")
_PLACE_FIRST = re.compile(r"^[^\s:]+\.\w++(?::\d++)++(?::| ›|) ?(?=\S)")
_PLACE_LAST = re.compile(r" (?:at |\(|\[)[^\s:]+\.\w++:\d.*")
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
    elif summary is not None and passed is None:
        passed = len(passing) or None
    elif summary is None:
        passed, failed = len(passing) or None, len(failures)
    return Report("", "tests", at, passed, failed, failures, passing)


def last_complaint(output: Output) -> Finding:
    """The line that best says what went wrong: the last that speaks of an error, or else the last of all."""
    said = [at for at, line in enumerate(output.lines) if line and not _WRAPPER_NOISE.match(line)][-_SUMMARY_LINES:]
    at = next((at for at in reversed(said) if _ERROR_WORDS.search(output.lines[at])), said[-1] if said else 0)
    return Finding("", "", output.lines[at], at=at)


def _summary(output: Output, expected: bool) -> tuple[int, int | None, int] | None:
    """The line, and the passed and failed counts, of the last run of lines that count tests."""
    counts: dict[str, int] = {}
    top, about_tests = -1, expected
    for at in range(len(output.lines) - 1, max(-1, len(output.lines) - 1 - _SUMMARY_LINES), -1):
        if top - at > 2:
            break
        known = _counts_on(output.lines[at])
        if known and (counts or not known.keys().isdisjoint((*_PASSED, *_FAILED))):
            counts, top = known | counts, at
            about_tests = about_tests or bool(_ABOUT_TESTS.search(output.lines[at]))
    passed, failed, total = (
        next((counts[word] for word in words if word in counts), None) for words in (_PASSED, _FAILED, _TOTAL)
    )
    signs = sum(count is not None for count in (passed, failed, total)) + ("passed" in counts)
    if not about_tests or signs < (1 if expected else 2):
        return None
    errors, neither = (sum(counts.get(word, 0) for word in words) for words in (_ERRORS, _NEITHER))
    if failed is None and total is not None and passed is not None:
        return top, passed, max(errors, total - passed - neither)
    failed = (failed or 0) + errors
    return top, max(0, total - failed - neither) if passed is None and total is not None else passed, failed


def _counts_on(line: str) -> dict[str, int]:
    if len(line) > 200 or _OF_GROUPS.match(line):
        return {}
    if found := _RATIO.search(line):
        return {"passed" if found[3].lower() == "pass" else "failed": int(found[1]), "total": int(found[2])}
    number_first = tally([_NOUN_BETWEEN.sub("", line.lower())])
    counts = max(tally_labels([line.replace(" : ", ": ").replace("\t", " ")]), number_first, key=len)
    return {word: counts[word] for word in (*_PASSED, *_FAILED, *_ERRORS, *_TOTAL, *_NEITHER) if word in counts}


def _marked(output: Output) -> tuple[list[Finding], list[str]]:
    marks = []
    for at, line in enumerate(output.lines):
        if len(line) < 300 and _MARK_SIGN.search(line):
            plain = untimed(line)
            # `FAILED (failures=2)` and `OK: 3 tests` sum up, and name no test.
            if not _counts_on(plain).keys().isdisjoint((*_PASSED, *_FAILED)):
                continue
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
        name, message = _name_and_message(text)
        if name not in failures or not failures[name].frames:
            body = gaps[index if above else index + 1]
            failures[name] = finding(name, name, at, [text, *body], message or gist(body))
    _explain_from_recap(output, failures)
    return list(failures.values()), [_name_and_message(text)[0] for _, text, red in marks if not red]


def _name_and_message(text: str) -> tuple[str, str]:
    """A place may stand before the name or after it. It is no part of the name, since lines shift."""
    name, _, message = _PLACE_FIRST.sub("", text).partition(": ")
    return _PLACE_LAST.sub("", name), message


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
            failure.frames, failure.message = frames, gist(body)
            explained.add(failure.id)


def mentions(output: Output) -> list[Finding]:
    """Each `file:line` near the end, as an error of its own."""
    first = max(0, len(output.lines) - _MENTION_LINES)
    lines = enumerate(output.lines[first:], first)
    return [Finding("", "", line.strip(), frames, at) for at, line in lines if (frames := frames_in([line]))]
