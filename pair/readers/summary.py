"""The counts in the summary of a runner that has no reader."""

import re

from pair.readers.report import Output, tally, tally_labels

_SUMMARY_LINES = 60

_PASSED = ("passed", "passing", "pass", "passes", "succeeded", "successful", "successes", "success", "ok")
_FAILED = ("failed", "failing", "fail", "failures", "failure", "fails")
_ERRORS = ("errors", "error", "errored", "broken")
_TOTAL = ("tests", "test", "specs", "spec", "examples", "scenarios", "cases", "total", "run", "checks")
_NEITHER = ("skipped", "skip", "pending", "ignored", "excluded", "todo", "incomplete", "disabled", "xfail")
_ABOUT_TESTS = re.compile(r"\b(?:tests?|specs?|scenarios?|suites?|pass(?:ed|ing)?|success)\b", re.I)
_NOUN_BETWEEN = re.compile(
    r"(?<=\d) (?:tests?|specs?|checks?|cases?|scenarios?)(?:\(s\))?(?= (?:pass|fail|succ|skip|ok))"
)
_RATIO = re.compile(r"(?<!\d)(\d{1,9})(?:/| of | out of )(\d{1,9}) (?:\w++ )?(pass|fail)ed", re.I)
_OF_GROUPS = re.compile(r"\W*+(?:test )?(?:suites|files|assertions|asserts|features?|steps?)\b", re.I)
_LEFT_OUT = re.compile(r"skip(?:s|ped)?|pending|ignored|todo|disabled|xfailed|xpassed")
_TAP_COUNT = re.compile(r"^[#ℹ] (\w++)")
_AFTER_LABEL = re.compile(r"(?<=[a-z])\s*+:?\s*+(?<![a-z])(?=\d++(?![.\w]))")


def summary_of(output: Output, expected: bool) -> tuple[int, int | None, int] | None:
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
    lowered = line.lower()
    either_way = tally([_NOUN_BETWEEN.sub("", lowered)]), tally_labels([_AFTER_LABEL.sub(": ", lowered)])
    known = (*_PASSED, *_FAILED, *_ERRORS, *_TOTAL, *_NEITHER)
    return max(({word: counts[word] for word in known if word in counts} for counts in either_way), key=len)


def skipped_in(output: Output) -> int:
    """How many tests any runner's summary says were skipped or expected to fail."""
    lines = [line.lower() for line in output.lines[-_SUMMARY_LINES:] if len(line) <= 200 and not _OF_GROUPS.match(line)]
    counted = [tally([line]) | tally_labels([_TAP_COUNT.sub(r"\1:", line)]) for line in lines if _LEFT_OUT.search(line)]
    return sum(count for counts in counted for word, count in counts.items() if _LEFT_OUT.fullmatch(word))


def sums_up(line: str) -> bool:
    return not _counts_on(line).keys().isdisjoint((*_PASSED, *_FAILED))
