"""Finding each command's own output in the text of a pane.

The text has no marks in it. So it is read from the cursor upwards: a command's output lies between the line where it
was typed and the next prompt. Whatever is in doubt is None.
"""

import re
import sys
from dataclasses import dataclass

# A shell redraws, wraps and joins what was typed, so these say nothing about which command it was.
_LAYOUT = frozenset(" \t\n;\\")
_SIGIL = re.compile(r"(?:[$#%>❯➜→λ»›✗✔]\s*|[:)\]]\s+)$")
_RIGHT_PROMPT = re.compile(r"(?<=\S) {2,}(?=\S)")
# zsh and fish mark output that does not end in a newline.
_PARTIAL_LINE = re.compile(r"(?:[%#] {2,}|[⏎¶] *)$")
_CLEARS = re.compile(r"(?:^|[;&|\s])(?:clear|reset)\s*(?:$|[;&])")
_RECALLS = re.compile(r"![^\s=(]|\s\^\S+\^")
# These also start lines of output: pytest's and TAP's anywhere, yarn's and bun's among the first two.
_UNTELLING_ROWS = {">": sys.maxsize, "#": sys.maxsize, "$": 2}
_TYPED_ROWS = 200


@dataclass(frozen=True)
class _Typed:
    """The lines where a command was typed, and what stands before it on the first."""

    first: int
    last: int
    prompt: str


def outputs(lines: list[str], commands: list[str | None], running: bool, overflowed: bool) -> list[str | None]:
    """The output of each of `commands`, which are the last that ran in `lines`. None stands for an unrecorded one.

    The cursor is on the last line, at a prompt unless the last command is still `running`. `overflowed` says that
    older lines have been lost.
    """
    found: list[str | None] = [None] * len(commands)
    end = len(lines) if running else len(lines) - 1
    next_prompt = "" if running or not lines else lines[-1]
    for index, command in reversed(list(enumerate(commands))):
        typed = _find(lines, end, command, next_prompt) if command else _find_unrecorded(lines, end, next_prompt)
        ended = command and not (running and index == len(commands) - 1)
        if typed is None:
            if command and ended and (overflowed or _CLEARS.search(command)):
                found[index] = _own(lines[:end], "", next_prompt)
            break
        if ended:
            found[index] = _own(lines[typed.last + 1 : end], typed.prompt, next_prompt)
        end, next_prompt = typed.first, typed.prompt
    return found


def since_typed(text: str, command: str) -> str:
    """What a command that still runs has printed. That is all of `text` once the typed line is cleared or has left."""
    ending = re.escape(command.rpartition("\n")[2].strip())
    # A prompt on the right may follow it.
    return re.split(rf"(?m) {ending}(?: *+|  .*+)$", text)[-1]


def _find(lines: list[str], end: int, command: str, next_prompt: str) -> _Typed | None:
    letters = [letter for letter in command if letter not in _LAYOUT]
    for last in range(end - 1, -1, -1):
        if last and lines[last].strip() == command and _RECALLS.search(lines[last - 1]):
            # After `!!` the shell prints the command on a line of its own.
            return _Typed(last - 1, last, "")
        if typed := _typed_up_to(lines, last, letters, next_prompt):
            return typed
    return None


def _typed_up_to(lines: list[str], last: int, letters: list[str], next_prompt: str) -> _Typed | None:
    """Whether the command ends on line `last`. It may have begun on an earlier one."""
    left = len(letters)
    for row in range(last, max(-1, last - _TYPED_ROWS), -1):
        line = lines[row]
        gaps = [gap.start() for gap in _RIGHT_PROMPT.finditer(line)]
        readings = [_match_back(line[:cut], letters, left) for cut in (len(line), *gaps[-1:])]
        before, remaining = min(readings, key=lambda reading: reading[1])
        if remaining == 0:
            return _Typed(row, last, before) if _is_prompt(before, next_prompt) else None
        continues = not before.strip() or before.rstrip().endswith((">", "…"))
        if not continues or (remaining == left and row == last):
            return None
        left = remaining
    return None


def _match_back(line: str, letters: list[str], left: int) -> tuple[str, int]:
    """Match the end of `line` to the end of `letters[:left]`: the rest of the line, and how many letters remain."""
    column = len(line)
    while column and left:
        if line[column - 1] == letters[left - 1]:
            left -= 1
        elif line[column - 1] not in _LAYOUT:
            break
        column -= 1
    return line[:column], left


def _is_prompt(text: str, next_prompt: str) -> bool:
    """Whether this looks like the known prompt. Prompts vary, but keep their last sign or their first."""
    if not text.strip():
        return False
    sigil = _SIGIL.search(text)
    if not next_prompt.strip():
        return sigil is not None
    if sigil and sigil[0].strip() in next_prompt:
        return True
    first = text.split()[0]
    return text[-1].isspace() and (text in next_prompt or (not first.isascii() and first == next_prompt.split()[0]))


def _find_unrecorded(lines: list[str], end: int, next_prompt: str) -> _Typed | None:
    prompt = next_prompt.rstrip() + " "
    for row in range(end - 1, -1, -1):
        line = lines[row]
        if prompt.strip() and line.startswith(prompt + " ") and line[len(prompt) :].strip():
            return _Typed(row, row, prompt)
    return None


def _own(lines: list[str], prompt: str, next_prompt: str) -> str | None:
    """`lines` without the prompts at which nothing ran. None when something else seems to have run there."""
    prompts = [text for text in dict.fromkeys((prompt, _RIGHT_PROMPT.split(next_prompt)[0])) if text.strip()]
    own = list(lines)
    if prompt.strip() and (unfinished := next_prompt.rpartition(prompt.rstrip())[0]).strip():
        own.append(unfinished)
    while own and (not own[-1].strip() or any(_idle(own[-1], text) for text in prompts)):
        own.pop()
    for text in prompts:
        if any(line.startswith(f"{text.rstrip()} ") for line in own[_UNTELLING_ROWS.get(text.strip(), 0) :]):
            return None
    own[-1:] = [_PARTIAL_LINE.sub("", line) for line in own[-1:]]
    return "".join(f"{line.rstrip()}\n" for line in own)


def _idle(line: str, prompt: str) -> bool:
    """A prompt that was answered with Enter alone, or given up with Ctrl-C."""
    if not line.startswith(prompt.rstrip()):
        return False
    typed = line[len(prompt.rstrip()) :].rstrip()
    return not typed or typed.endswith("^C") or (typed.startswith(" " * 8) and len(prompt.strip()) > 1)
