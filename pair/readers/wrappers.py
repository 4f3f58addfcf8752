"""Undoing what wrappers such as turbo, `pnpm -r`, concurrently and compose do to their tasks' output.

They put a label before each line, and mix the lines of tasks that run at once. Here each task's lines are put back
together without the label, so that the readers see what the tool itself printed.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from pair.readers.report import Output
from pair.readers.terminal import render, uncoloured
from pair.readers.tools import reports_on

_PACKAGE = r"(?P<package>[\w@./-]{1,80}+)"
_LABELS = tuple(
    re.compile(rf"(?:\r|\x1b\[[0-9?]*+[A-Za-z])*+(?P<label>{label})(?: |\r?$)")
    for label in (
        rf"{_PACKAGE}:[A-Za-z][\w:.-]*+(?:(?<=:)| ++\|)",  # turbo, moon
        rf"{_PACKAGE} [a-z][\w:.-]*+(?<=:)",  # pnpm, bun
        rf"(?:[\d:]{{8}} )?(?!\d){_PACKAGE} *+\|",  # compose, foreman
        rf"(?:➤ YN0000: )?\[{_PACKAGE}(?::[A-Za-z][\w:.-]*+)? *+\]:?",  # concurrently, npm-run-all, yarn, task, mise
        rf"(?![\dA-Z]){_PACKAGE}:",  # lerna, nx
    )
)
_NOT_A_TASK = re.compile(
    r"(?i:info|warn(?:ing)?|error|debug|trace|note|fatal|help|fail(?:ed)?|pass(?:ed)?|ok)|gw\d++|nodemon|ptw|mocha"
)
_LINES_OF_A_TASK = 3
_TASKS = 500
_SAMPLED_LINES = 400
# In a terminal, pnpm and nx show each task as a block: a heading, and then its lines behind a margin.
_BLOCKS = [
    (re.compile(rf"^{heading}.*+\n++(?P<lines>(?:{margin}.*+\n++)++)", re.M), re.compile(f"^{margin}", re.M))
    for heading, margin in (
        (rf"{_PACKAGE} [\w:.-]++\$ ", r"(?:│ ?|\[\d++ lines collapsed\])"),
        (rf" ++[✖✔] ++(?:nx run )?{_PACKAGE}:", " {6}"),
    )
]


class Part(NamedTuple):
    """One task's output. `package` is its label, and empty for unlabelled lines. `start` is its line in the whole."""

    package: str
    start: int
    output: Output


def unwrapped(output: str) -> list[tuple[str, str]]:
    """Each task's label and its output as a terminal would show it, and last the lines that have no label."""
    lines = uncoloured(output).split("\n")
    sample = [line for line in lines[:: 1 + len(lines) // _SAMPLED_LINES] if line.strip()]
    label = next((one for one in _LABELS if 2 * sum(bool(_task(one, line)) for line in sample) > len(sample)), None)
    labels = [_task(label, line) for line in lines] if label else []
    counts = Counter(found["label"] for found in labels if found)
    # One word and a colon is also how a wrapper's own lines begin, as in `Tasks: 2 failed`.
    fewest = 2 if label is _LABELS[-1] else 1
    if len(counts) > _TASKS or max(counts.values(), default=0) < _LINES_OF_A_TASK:
        return _blocks(render(output))
    # What looked like a label may be a runner's own, as in `test result: ok`.
    shown = Output(render(output))
    if any(report.passed or report.failed for report in reports_on(shown)):
        return [("", shown.text)]
    tasks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    rest = []
    for line, found in zip(lines, labels, strict=True):
        if found and counts[found["label"]] >= fewest:
            tasks[found["package"], found["label"]].append(_unlabelled(line, found))
        else:
            rest.append(line)
    labelled = [(package, render("\n".join(said))) for (package, _), said in tasks.items()]
    return [*labelled, ("", render("\n".join(rest)))]


def _unlabelled(line: str, found: re.Match[str]) -> str:
    # turbo prints the label again whenever the tool goes back to the start of the line.
    return line[found.end() :].replace(f"\r{found['label']} ", "\r")


def _blocks(shown: str) -> list[tuple[str, str]]:
    for block, margin in _BLOCKS:
        if tasks := [(found["package"], margin.sub("", found["lines"])) for found in block.finditer(shown)]:
            return [*tasks, ("", block.sub("", shown))]
    return [("", shown)]


def _task(label: re.Pattern[str], line: str) -> re.Match[str] | None:
    found = label.match(line)
    return None if found is None or _NOT_A_TASK.fullmatch(found["package"]) else found


def joined(tasks: list[tuple[str, str]]) -> tuple[Output, list[Part]]:
    """The tasks' output one after another, and where each lies in it."""
    parts, start = [], 0
    for package, text in [task for task in tasks if task[1]] or tasks[-1:]:
        parts.append(Part(package, start, Output(text)))
        start += text.count("\n") + 1
    return parts[0].output if len(parts) == 1 else Output.of([part.output.text for part in parts]), parts
