"""The lines that mark a named test as passed or failed, for a runner that has no reader."""

import re
from itertools import pairwise

from pair.readers.frames import frames_in
from pair.readers.report import Finding, Output, finding, gist, until, untimed
from pair.readers.summary import sums_up

_BODY_LINES = 40
_MARK_CHARS = 300
_MARKS = 5_000

_RED_FIRST = (
    r"[✗✘✖✕×❌]|\[ *+(?i:fail(?:ed)?) *+\]:?|\(fail\)|FAIL(?:ED)?(?: ?[:-]| in |(?=\s))"
    r"|Fail\s++\|\||Failed(?= \S*+(?<!:)$)"
)
_GREEN_FIRST = (
    r"[✓✔√✅]|\[ *+(?i:pass(?:ed)?|ok) *+\]:?|\(pass\)|(?:PASS(?:ED)?|ok|OK)(?: ?[:-]|(?=\s))|Success\s++\|\|"
)
_VERDICT = r"\[?(?:(?P<red>FAIL(?:ED)?)|PASS(?:ED)?|ok|OK)\]?"
_LAYOUTS = tuple(
    re.compile(layout)
    for layout in (
        rf'\s*+(?:(?P<red>{_RED_FIRST})|{_GREEN_FIRST})\s*+(?:\[fail\]: )?(?P<name>(?:[^\W\d]|[./"]).*+)',
        rf"[^\s:]++:\d++:(?P<name>\w++):{_VERDICT}(?::.*)?$",
        r"(?:\[ERROR\] )?(?!Tests run)(?P<name>\S++) .*<<< (?P<red>FAILURE|ERROR)!$",
        r"[\s=]*+(?:\d++/\d++ )?(?P<name>\w.*?)(?<![ .])"
        rf"(?:[ .]{{2,}}+|: | (?=[A-Z\[])){_VERDICT}(?: ++\d[\d.]*+s .*| \(\w++\))?$",
        r"error: '(?P<name>.+)' (?P<red>failed|terminated)\b",
    )
)
_SIGN = re.compile(r"[✗✘✖✕×❌✓✔√✅]|FAIL|PASS|[Ff]ail|pass|ok|OK|Success|<<<")
_NOT_A_NAME = frozenset({"build", "result", "status", "test", "tests", "assert"})
_PLACE_FIRST = re.compile(r"^[^\s:]+\.\w++(?::\d++)++(?::| ›|) *+(?=\S)")
_PLACE_LAST = re.compile(r" (?:at |\(|\[|# )[^\s:]+\.\w++:\d.*")
# ava says this after the name, with only a space between them.
_WHY_AVA = re.compile(r" (Error thrown in test|Rejected promise returned by test|Test finished without .*)$")
_HEADING = re.compile(r"\s{0,4}(?:\d{1,4}\) |Failure: |Error: (?=\S++$)|JUnit \w++:)(\S.*)")
# What a test prints can come between its name and its verdict.
_BEGUN = re.compile(r"(\d++/\d++ .+?\.\.\.)(?!OK|FAIL|SKIP)(.*)")
_LONE_VERDICT = re.compile(r"(?:OK|FAIL)(?: \(\w++\))?$")
_NEXT_OR_TOTALS = re.compile(r" *+\d++/\d++ \S|(?:Ok|Pass(?:ed)?): ++\d++$")
_KILLED = re.compile(r"killed by signal .*")
_LIST = re.compile(r"\s*+Fail(?:ed|ing) \w++:$")
_LIST_END = re.compile(r"\S|$")


def listed(output: Output, failed: int) -> list[Finding]:
    """The failures under headings or in a list. These are weak signs, for when a summary says how many failed."""
    found = [(at, heading[1], body[:_BODY_LINES]) for at, heading, body in output.sections(_HEADING)] or [
        (at, line.strip(), []) for at, _, lines in output.sections(_LIST, _LIST_END) for line in lines
    ]
    names = ((at, _name_and_message(text)[0], text, body) for at, text, body in found[:failed])
    return [finding(name, name, at, [*body, text]) for at, name, text, body in names]


def _marks(output: Output) -> list[tuple[int, str, bool]]:
    marks = []
    lines = list(output.lines)
    for at, begun, body in output.sections(_BEGUN):
        if ends := [line for line, text in enumerate(body[:_BODY_LINES], at + 1) if _LONE_VERDICT.match(text)]:
            lines[at], lines[ends[0]] = begun[1] + lines[ends[0]], ""
    signs = [(at, line) for at, line in enumerate(lines) if len(line) < _MARK_CHARS and _SIGN.search(line)]
    for at, line in signs[-_MARKS:]:
        plain = untimed(line)
        found = next(filter(None, (layout.match(plain) for layout in _LAYOUTS)), None)
        ticked = plain.startswith(tuple("✗✘✕❌✓✔✅"))
        if found and found["name"].lower() not in _NOT_A_NAME and (ticked or not sums_up(plain)):
            marks.append((at, found["name"].strip(' "'), bool(found["red"])))
    return marks


def marked(output: Output) -> tuple[list[Finding], list[str]]:
    """The tests marked as failed, and the names of those marked as passed."""
    marks = _marks(output)
    edges = [-1, *(at for at, *_ in marks), len(output.lines)]
    gaps = [output.lines[start + 1 : min(stop, start + _BODY_LINES)] for start, stop in pairwise(edges)]
    reds = [index for index, (*_, red) in enumerate(marks) if red]
    # Some runners explain a failure above its mark.
    above = bool(reds and frames_in(gaps[reds[0]]) and not frames_in(gaps[reds[-1] + 1]))
    failures: dict[str, Finding] = {}
    for index in reds:
        at, text, _ = marks[index]
        name, message = _name_and_message(_WHY_AVA.sub(r": \1", text))
        if name not in failures or not failures[name].frames:
            body = until(_NEXT_OR_TOTALS, gaps[index if above else index + 1])
            message = message or (begun[2] if (begun := _BEGUN.match(output.lines[at])) else "")
            killed = _KILLED.search(output.lines[at])
            message = message or gist(body) or (killed[0] if killed else "")
            failures[name] = finding(name, name, at, [output.lines[at], *body], message)
    _explain_from_recap(output, failures)
    return list(failures.values()), [_name_and_message(text)[0] for _, text, red in marks if not red]


def _name_and_message(text: str) -> tuple[str, str]:
    """A failure's name and message, without any `file:line`, which would shift from run to run."""
    name, _, message = _PLACE_FIRST.sub("", text).partition(": ")
    return _PLACE_LAST.sub("", name).removesuffix(":"), message


def _explain_from_recap(output: Output, failures: dict[str, Finding]) -> None:
    """Fill in each failure's place and message from the recap that many runners print under its name."""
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
