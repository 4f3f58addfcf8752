"""What a shell hook writes to the spool.

A record is one line: GS, then fields parted by US. A newline inside a field is written as RS.

    kind  pid  exit  started  now  $TMUX  $TMUX_PANE  cwd  command

The shell's name may follow its pid, after a space.

`start` and `end` enclose a command. `skip` has no command: the shell ran something that is not to be recorded, or
was replaced by a new one. The times are in seconds, and only their difference counts.

An `end` may stop after `now`, or leave the command empty. It is then that of the shell's last `start`.

bash mostly leaves the command of a `start` empty too, and puts the output of `history 1` before it, on as many lines
as it takes:

    number  GS  entry  pid  text
"""

import math
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from pair.limits import COMMAND_CHARS
from pair.shells.hooks import SHELLS

_PID_LIMIT = 2**31
_LABEL = re.compile(rb"\x1dentry\x1f(\d{1,10})\x1f")
_ENTRY = re.compile(rb" *\d+[ *] " + _LABEL.pattern + rb"([^\x1d]*)")
_ENTRY_BYTES = 4 * COMMAND_CHARS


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
    shell: str


class Reader:
    """Reads the lines of one spool file, in which the writes of several shells may alternate."""

    def __init__(self) -> None:
        # By shell, the history entries whose record has not come yet. One whose text is in doubt is empty.
        self._entries: dict[int, bytes] = {}

    def read(self, line: bytes) -> Record | None:
        """The record that `line` completes. Only an `end` and a `skip` can be without a command."""
        if entry := _ENTRY.fullmatch(line):
            self._entries[int(entry[1])] = entry[2][:_ENTRY_BYTES]
        elif b"\x1d" not in line and len(self._entries) == 1:
            ((pid, text),) = self._entries.items()
            self._entries[pid] = text and (text + b"\n" + line)[:_ENTRY_BYTES]
        elif line.rfind(b"\x1d") != 0:
            # One write has cut into another, or the line may go on from either of two entries.
            self._entries = dict.fromkeys([*self._entries, *map(int, _LABEL.findall(line))], b"")
        record = _parse(line)
        if record is None:
            return None
        text = self._entries.pop(record.pid, b"")
        if record.command or record.kind == "skip" or not record.cwd.is_absolute():
            return record
        if not text.startswith(b" ") and (command := _command(text)):
            return replace(record, command=command)
        return replace(record, kind="skip") if record.kind == "start" else record


def _parse(line: bytes) -> Record | None:
    """The record that ends `line`, or None for junk. What a killed writer left in front of it is passed over."""
    _, mark, body = line.rpartition(b"\x1d")
    # With a field too many, the folder's name has a separator in it, and its rest would pass for the command.
    fields = body.replace(b"\x1e", b"\n").split(b"\x1f")
    if brief := len(fields) == 5 and fields[0] == b"end":
        fields += [b""] * 4
    if not mark or len(fields) != 9 or b"\0" in body:
        return None
    kind, pid, code, started, now, tmux, pane, cwd = map(os.fsdecode, fields[:8])
    pid, _, shell = pid.partition(" ")
    process, shell = _whole(pid), shell if shell in SHELLS else ""
    if kind not in ("start", "end", "skip") or process is None or not 0 < process < _PID_LIMIT:
        return None
    if kind != "skip" and not brief and not cwd.startswith("/"):
        return None
    command = _command(fields[8])
    return Record(kind, process, _whole(code), _between(started, now), _pane(tmux, pane), Path(cwd), command, shell)


def _command(text: bytes) -> str:
    return text.decode(errors="replace").rstrip()[:COMMAND_CHARS]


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
