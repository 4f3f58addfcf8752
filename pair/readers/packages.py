"""Which package a line of output is about, in a run that goes through several."""

import re
from bisect import bisect_right
from pathlib import Path

from pair.readers.command import steps_of
from pair.readers.report import Output
from pair.readers.wrappers import Part

_ENTERED = re.compile(
    r"(?:g?make(?:\[\d++\])?|ninja): (?:Entering directory [`'](.+)'|Leaving directory)"
    r"| (?:RUN|DEV|RERUN)  v\S++ (/.*)"  # vitest
    r"|> (?:nx run (\S[^:\s]*+):|\S[^@\s]*+@\S*+ \S++ (/.*)|(\S[^@\s]*+)@\d\S*+ \S++$)"  # nx, pnpm, npm
    r"|([\w./@-]++) [\w:.-]++\$ "  # pnpm -r
    r"|just ([\w./-]+)/[\w-]++$"
)
_FAILED_IN = re.compile(r"npm (?:error|ERR!) path (/.*)")
_ASKED_FOR = re.compile(r" (?:-[FCw]|--(?:filter|dir|cwd|prefix)|(?:--)?workspace)[ =]([\w@./-]++)(?!\S)")
_MANAGER = re.compile(r"\b(?:p?npm|yarn)\b")
_NAMED = 500
_ROOT = re.compile(r"rootdir: ([^,]++)")


def packages_asked_for(command: str) -> list[str]:
    """The names or folders to which a package manager's command is confined, as in `pnpm --filter api test`."""
    return _ASKED_FOR.findall(command.partition(" -- ")[0]) if _MANAGER.search(command) else []


class Packages:
    """The packages that a run's output names. Each is a folder, or the name of a package or service."""

    def __init__(self, shown: Output, parts: list[Part]) -> None:
        labels = [(part.start, part.package) for part in parts]
        announced = [(at, next(filter(None, found.groups()), "")) for at, found in shown.find(_ENTERED)]
        self._starts = sorted([*labels, *announced], key=lambda start: start[0])
        self.named = list(dict.fromkeys(name for _, name in self._starts if name))[:_NAMED]
        self._lines = [at for at, _ in self._starts]
        self._entered = [name for _, name in reversed(announced) if name][:3]
        # npm says where a package is when its script fails.
        self._paths = {self._named_at(at): found[1] for at, found in shown.find(_FAILED_IN)}
        self._roots = [found[1] for _, found in shown.find(_ROOT)[:1]]

    def at(self, line: int) -> str:
        """The package that was named last before this line, or nothing."""
        name = self._named_at(line)
        return self._paths.get(name, name) if name else ""

    def _named_at(self, line: int) -> str:
        return self._starts[max(0, bisect_right(self._lines, line) - 1)][1]

    def folders(self, command: str, cwd: Path) -> list[Path]:
        """Where a relative path may start from when its line's package does not hold it, the likeliest first."""
        typed = list(dict.fromkeys(cwd / step.folder for step in reversed(steps_of(command))))[:3]
        return [*typed, cwd, *(cwd / name for name in (*self._entered, *self._roots))]
