"""What a shell hook writes to the spool.

A record is one line: GS, then fields parted by US. A newline inside a field is written as RS.

    kind  pid  exit  started  now  $TMUX  $TMUX_PANE  cwd  command

`start` and `end` enclose a command. `skip` has no command: the shell ran something that is not to be recorded, or
was replaced by a new one. The times are in seconds, and only their difference counts.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from pair.limits import COMMAND_CHARS

_PID_LIMIT = 2**31


@dataclass(frozen=True)
class Pane:
    socket: str
    id: str


@dataclass(frozen=True, eq=False)
class Record:
    kind: str
    pid: int
    exit: int | None
    seconds: float | None
    pane: Pane | None
    cwd: Path
    command: str


def parse(line: bytes) -> Record | None:
    """The record that ends `line`, or None for junk. What a killed writer left in front of it is passed over."""
    _, mark, body = line.rpartition(b"\x1d")
    fields = body.replace(b"\x1e", b"\n").split(b"\x1f", 8)
    if not mark or len(fields) != 9 or b"\0" in body:
        return None
    kind, pid, code, started, now, tmux, pane, cwd = map(os.fsdecode, fields[:8])
    command = fields[8].decode(errors="replace").rstrip()[:COMMAND_CHARS]
    process = _whole(pid)
    if kind not in ("start", "end", "skip") or process is None or not 0 < process < _PID_LIMIT:
        return None
    if kind != "skip" and not (command and cwd.startswith("/")):
        return None
    return Record(kind, process, _whole(code), _between(started, now), _pane(tmux, pane), Path(cwd), command)


def _whole(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 10 else None


def _between(started: str, now: str) -> float | None:
    try:
        # bash writes the locale's decimal mark.
        seconds = float(now.replace(",", ".")) - float(started.replace(",", "."))
    except ValueError:
        return None
    return round(seconds, 3) if math.isfinite(seconds) and seconds >= 0 else None


def _pane(tmux: str, pane: str) -> Pane | None:
    socket = tmux.rsplit(",", 2)[0]
    if socket.startswith("/") and pane.startswith("%") and _whole(pane[1:]) is not None:
        return Pane(socket, pane)
    return None
