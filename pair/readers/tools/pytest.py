"""pytest, at any verbosity and with any traceback style."""

import re
from collections import defaultdict, deque

from pair.readers.frames import Frame, frames_in, frames_on
from pair.readers.report import Finding, Hit, Output, Report, tally, until

CLUES = (" passed", " failed", " error", " skipped", " deselected", "no tests ran", "::", "%]", "conftest")

_OUTCOME = r"\d++ (?:subtests? )?(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun)"
_SUMMARY = re.compile(
    rf"(?:=++ )?((?:{_OUTCOME}(?:, )?)++|no tests ran) in [\d.]++ ?s(?:econds)?(?: \(\S++\))?(?: =++)?$"
)
_UNTIMED_SUMMARY = re.compile(rf"(?:=++ )?((?:{_OUTCOME}(?:, )?)++)(?: =++)?$")
_START = re.compile(r"=++ test session starts =|=++ (?:FAILURES|ERRORS|short test summary info) =")
_OPENING = re.compile(r"=++ (?:test session starts|FAILURES|ERRORS) =")
_BANNER = re.compile(r"=++ (.+) =++$")
_HEADING = re.compile(r"_++ (?!_ )(.+) _++$")
_CAPTURED = re.compile(r"-++ (?:Captured|generated|coverage)")
# A path with a space in it is told from other words by its `.py::`.
_FILE = r"(?:[^\s:]++|(?!FAILED |ERROR |PASSED |E )\w[^:]{0,300}+(?<=\.py)(?=::))"
_SHORT = re.compile(rf"(FAILED|ERROR|PASSED|SUBFAILED(?=[\[(]))([\[(].{{0,200}}?[\])])? ++({_FILE}(?:::.*| - .*)?)$")
_VERBOSE = re.compile(rf"({_FILE}::.*?) (?:<- \S++ )?(PASSED|FAILED|ERROR)(?: *+\[ *+[\d/%]++\])?$")
_WORKER = re.compile(r"\[gw\d++\](?: \[ *+\d++%\])? (PASSED|FAILED|ERROR) (.+)")
_FRAME = re.compile(r"([^\s:>][^:]*+):(\d{1,9}):(?: in \S++| [\w.]++)?$")
_ONE_LINE = re.compile(r"([^\s:][^:]*+):(\d{1,9}): (.+)")
_FIXTURE = re.compile(r"file (.+), line (\d{1,9})$")
_MESSAGE = re.compile(r"\] - (?:assert |[\w.]++: )")
_PHASE = re.compile(r"ERROR (?:at \w++ of|collecting) |\[doctest\] ")
_COLLECTED_ONLY = re.compile(r"[= ]*+[\d/]++ tests? collected")
_PROGRESS = re.compile(r"(?:\S+\.py )?([.FEsxXRu,]++) ++\[ *+\d++%\]$")
_STOPPED = re.compile(r"!++ (.+) !++$")
_CONFTEST = re.compile(r"\w++ while loading conftest '(.+)'")
_EXCEPTION = re.compile(r"[\w.]++(?:: |$)")
_NOT_INDENTED = re.compile(r"\S")


_SUGAR_RESULTS = re.compile(r"Results \(.*\):$")
_SUGAR_COUNT = re.compile(r" ++\d++ \w++$")


def _without_sugar(output: Output) -> Output:
    """pytest-sugar's headings and summary as pytest itself prints them, each on the line that it had."""
    lines = ["= FAILURES =" if line.startswith("Test session starts (") else line for line in output.lines]
    lines = [line.replace("―", "_") if line.startswith("―") else line for line in lines]
    for at, _, body in output.sections(_SUGAR_RESULTS):
        counts = [line.strip() for line in until(_NOT_INDENTED, body) if _SUGAR_COUNT.match(line)]
        lines[at] = f"= {', '.join(counts) or 'no tests ran'} in 0s ="
    return Output.of(lines)


def read(output: Output) -> Report | None:
    if "Test session starts (" in output.text or ("\nResults (" in output.text and ".py" in output.text):
        output = _without_sugar(output)
    summaries, starts = _summaries(output), output.find(_START)
    named, progress = _named(output), output.find(_PROGRESS)
    if not (summaries or starts or progress or any(".py::" in id_ for _, _, id_, _ in named)):
        return _broken_conftest(output)
    summaries = summaries or ([] if starts else output.find(_UNTIMED_SUMMARY)[-1:])
    stops = [found[1] for _, found in output.find(_STOPPED)]
    first = min([at for at, _ in (*summaries, *starts, *progress)] + [at for at, *_ in named])
    report = Report("pytest", "tests", first, complete=bool(summaries) and not stops)
    report.interrupted = any("KeyboardInterrupt" in stop for stop in stops)
    report.failures = _failures(output, named)
    report.passing = [id_ for _, outcome, id_, _ in named if outcome == "PASSED"]
    if _COLLECTED_ONLY.match(output.lines[-1]) and not report.failures:
        return None
    if summaries:
        counts = tally(found[1] for _, found in summaries)
        report.passed, report.failed = counts["passed"], counts["failed"] + counts["error"] + counts["errors"]
        report.quotes = range(first, summaries[-1][0])
    elif progress:
        letters = "".join(found[1] for _, found in progress)
        report.passed, report.failed = letters.count("."), letters.count("F") + letters.count("E")
        report.complete = progress[-1][1][0].endswith("[100%]") and not stops
        report.quotes = range(first, len(output.lines) if report.failed else first)
    elif report.failures and "short test summary info" in output.text:
        report.failed, report.quotes = len(report.failures), range(first, len(output.lines))
    return report


def _summaries(output: Output) -> list[Hit]:
    """The last line of each session, without the lookalikes that tests print."""
    found = output.find(_SUMMARY)
    if found and any(map(_START.match, output.lines[found[-1][0] + 1 :])) and not found[-1][1][0].startswith("="):
        return []  # `-qq` prints no summary.
    if len(found) < 2:
        return found
    captured = {line for at, _, body in output.sections(_CAPTURED, _BANNER) for line in range(at, at + len(body) + 1)}
    ruled = found[-1][1][0].startswith("=")
    return [hit for hit in found[:-1] if hit[0] not in captured and hit[1][0].startswith("=") == ruled] + found[-1:]


def _named(output: Output) -> list[tuple[int, str, str, str]]:
    """The line, outcome, id and message of each test that is named."""
    named = [(at, found[2], found[1], "") for at, found in output.find(_VERBOSE)]
    named += [(at, found[1], found[2], "") for at, found in output.find(_WORKER)]
    for at, found in output.find(_SHORT):
        id_, message = _split(found[3])
        id_ += f" {found[2]}" if found[2] else ""
        if "::" in id_ or id_.endswith(".py"):
            named.append((at, found[1], id_, message))
    return named


def _split(text: str) -> tuple[str, str]:
    """An id from its message. Parameters may hold ` - ` and brackets of their own."""
    id_, _, message = text.partition(" - ")
    if "[" not in id_:
        return id_, message
    surely_message = _MESSAGE.search(text, text.index("["))
    before = text[: surely_message.start() + 1 if surely_message else None]
    ends = [found.start() + 1 for found in re.finditer(r"\](?= - |$)", before)][:20]
    depths = [text.count("[", 0, end) - text.count("]", 0, end) for end in ends]
    end = ends[depths.index(min(depths))] if ends else len(text)
    return text[:end], text[end + 3 :]


def _failures(output: Output, named: list[tuple[int, str, str, str]]) -> list[Finding]:
    failures: dict[str, Finding] = {}
    for at, outcome, id_, message in named:
        if outcome != "PASSED":
            failures[id_] = Finding(id_, _name(id_), message, [], at)
    waiting: defaultdict[str, deque[Finding]] = defaultdict(deque)
    for failure in failures.values():
        waiting[_title(failure.id).replace("::", ".")].append(failure)
    last: dict[str, Finding] = {}
    listed = list(failures.values())
    modules = [id_ for id_ in failures if id_.endswith(".py")][:100]
    for at, title, body in _explanations(output, listed):
        key = title.replace("::", ".")
        if key not in waiting and key.endswith(".py"):
            # A module that does not load is headed by its path from pytest's own root.
            key = next((id_ for id_ in modules if key.endswith(f"/{id_}")), key)
        frames, message = _explained(body)
        if waiting.get(key):
            last[key] = waiting[key].popleft()
        elif key not in last:
            last[key] = _unlisted(title, frames, at)
            last[key] = failures.setdefault(last[key].id, last[key])
        failure = last[key]
        if not failure.frames:
            failure.at, failure.message = at, message or failure.message
        failure.frames += frames
    return list(failures.values())


def _title(id_: str) -> str:
    return id_.partition("::")[2] or id_


def _name(id_: str) -> str:
    path, bracket, parameters = _title(id_).partition("[")
    return path.rpartition("::")[2] + bracket + parameters


def _unlisted(title: str, frames: list[Frame], at: int) -> Finding:
    """A failure that no summary names, as under `-rP`. Its outermost frame is the test's own file."""
    name, bracket, parameters = title.partition("[")
    if not frames or title.endswith(".py") or frames[-1].path.startswith("/"):
        return Finding(title, title, at=at)
    id_ = f"{frames[-1].path}::{name.replace('.', '::')}{bracket}{parameters}"
    return Finding(id_, name.rpartition(".")[2] + bracket + parameters, at=at)


def _explanations(output: Output, listed: list[Finding]) -> list[tuple[int, str, list[str]]]:
    found = []
    # `| tail` may leave the end of the last explanations, without their banner or the first one's heading.
    top = until(_BANNER, output.lines)
    if listed and not any(map(_OPENING.match, output.lines[len(top) : len(top) + 1])):
        cut = [
            (at, _PHASE.sub("", heading[1]), until(_CAPTURED, body))
            for at, heading, body in Output.of(top).sections(_HEADING)
        ]
        if len(cut) < len(called := [test for test in listed if not _is_error(output, test)] or listed):
            found.append((0, _title(called[-len(cut) - 1].id), until(_CAPTURED, until(_HEADING, top))))
        found += cut
    for start, banner, part in output.sections(_BANNER):
        if banner[1] not in ("FAILURES", "ERRORS"):
            continue
        sections = list(Output.of(part).sections(_HEADING))
        for at, heading, body in sections:
            if not heading[1].startswith(("coverage: ", "summary")):
                found.append((start + 1 + at, _PHASE.sub("", heading[1]), until(_CAPTURED, body)))
        if not sections:
            # `--tb=line` gives one line a failure, in the order of the summary.
            called = [test for test in listed if not _is_error(output, test)]
            lines = [(start + 1 + at, line) for at, line in enumerate(part) if _ONE_LINE.match(line)]
            found += [(at, _title(test.id), [line]) for (at, line), test in zip(lines, called, strict=False)]
    return found


def _is_error(output: Output, test: Finding) -> bool:
    return output.lines[test.at].startswith("ERROR ")


def _explained(body: list[str]) -> tuple[list[Frame], str]:
    if len(body) == 1 and not _FRAME.match(body[0]) and (found := _ONE_LINE.match(body[0])):
        return [Frame(found[1], int(found[2]))], found[3]
    frames = [Frame(found[1], int(found[2])) for line in body if (found := _FRAME.match(line) or _FIXTURE.match(line))]
    raised = [line[1:].strip() for line in body if line.startswith("E ")]
    # A syntax error's own place is among the `E` lines, and `--tb=native` prints Python's frames.
    quoted = frames_in(line for line in (raised if frames else body) if line.lstrip(" |").startswith('File "'))
    if not frames and not quoted:
        quoted = [frame for line in body if " " not in line for frame in frames_on(line)]
    if quoted:
        raised = [line for line in raised or body if _EXCEPTION.match(line)][-1:] or raised
    return quoted + frames[::-1], next(iter(raised), "")


def _broken_conftest(output: Output) -> Report | None:
    for at, found, body in output.sections(_CONFTEST):
        frames, message = _explained(body)
        failure = Finding(found[1], "conftest.py", message, frames, at)
        return Report("pytest", "tests", at, 0, 1, [failure], complete=False, quotes=range(at, at + len(body) + 1))
    return None
