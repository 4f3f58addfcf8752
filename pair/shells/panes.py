"""Asking tmux what a pane holds, and whose output that is."""

import os
from dataclasses import dataclass
from pathlib import Path

from pair.processes.run import capture
from pair.readers.clip import head_and_tail
from pair.shells import scrollback
from pair.shells.records import Pane, Record

_HISTORY_ROWS = 5000
_TMUX_SECONDS = 1.0
_STATE = (
    "#{pane_pid} #{cursor_x} #{cursor_y} #{history_size} #{history_limit} #{alternate_on} "
    "#{&&:#{window_active_clients},#{||:#{pane_active},#{==:#{window_zoomed_flag},0}}} #{pane_tty}"
)


@dataclass(frozen=True)
class Screen:
    lines: list[str]
    """The history and the screen down to the cursor, with wrapped rows joined."""
    process: int
    hidden: bool
    settled: bool
    """Nothing moved while it was read."""
    at_margin: bool
    overflowed: bool
    full_screen: bool
    terminal: str = ""
    """The pane's device file."""


@dataclass(frozen=True)
class Seen:
    output: str | None = None
    hidden: bool = False


async def look(pane: Pane, rows: int = _HISTORY_ROWS) -> Screen | None:
    """What `pane` holds now. None when tmux does not say."""
    ask_state = ["display-message", "-p", "-t", pane.id, _STATE]
    first = await _tmux(pane, ask_state)
    *state, terminal = first[0].split(" ") if first else [""]
    if len(state) != 7 or not all(number.isdigit() for number in state):
        return None
    process, column, row, history, history_limit, alternate, visible = map(int, state)
    ask_text = ["capture-pane", "-p", "-J", "-t", pane.id, "-S", f"-{rows}", "-E", str(row)]
    second = await _tmux(pane, [*ask_text, ";", *ask_state])
    if not second:
        return None
    return Screen(
        lines=second[:-1],
        process=process,
        hidden=not visible,
        settled=second[-1] == first[0],
        at_margin=column == 0,
        # tmux drops a tenth of a full history at a time.
        overflowed=history >= min(_HISTORY_ROWS, history_limit * 0.9),
        full_screen=bool(alternate),
        terminal=terminal,
    )


async def _tmux(pane: Pane, arguments: list[str]) -> list[str]:
    try:
        finished = await capture(["tmux", "-u", "-S", pane.socket, *arguments], Path("/"), _TMUX_SECONDS)
    except (OSError, TimeoutError):
        return []
    return finished.stdout.decode(errors="replace").removesuffix("\n").split("\n") if finished.code == 0 else []


def read(screen: Screen, written: list[Record]) -> dict[Record, Seen] | None:
    """What can be told about each `end` among the records `written` in a pane. None means: look again."""
    written = [record for record in written if is_in(screen, record)]
    if not any(record.kind == "end" for record in written):
        return {}
    turns = _turns(written)
    running = turns[-1].kind == "start"
    found = dict.fromkeys(written, Seen(hidden=screen.hidden))
    if screen.full_screen:
        return found
    if not running and (screen.at_margin or not screen.settled):
        return None
    commands = [None if turn.kind == "skip" else turn.command for turn in turns]
    for turn, output in zip(turns, scrollback.outputs(screen.lines, commands, running, screen.overflowed), strict=True):
        found[turn] = Seen(None if output is None else head_and_tail(output), screen.hidden)
    return found


def _turns(written: list[Record]) -> list[Record]:
    """The last record of each command since another shell wrote: an outer `bash` must not get what ran inside it."""
    turns: list[Record] = []
    for record in written:
        if turns and turns[-1].pid != record.pid:
            turns = []
        elif turns and turns[-1].kind == "start" and record.kind != "start":
            turns.pop()
        turns.append(record)
    return turns


def is_in(screen: Screen, record: Record) -> bool:
    """Whether the record's shell prints to this screen. A terminal that was started there inherits $TMUX_PANE too."""
    try:
        return os.getsid(record.pid) == screen.process
    except OSError:
        return False
