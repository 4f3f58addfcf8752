"""The table of calls, tokens and cost by job, for `/usage` and `pair stats`."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlmodel import select

from pair.models.database import Db
from pair.models.model_use import ModelCall
from pair.phrasing import counted


@dataclass
class _Sum:
    calls: int = 0
    # The prompt's tokens that did not come from the cache.
    input: int = 0
    cached: int = 0
    output: int = 0
    cost: float | None = None

    def add(self, call: ModelCall) -> None:
        self.calls += 1
        self.input += max(call.input - call.cached, 0)
        self.cached += call.cached
        self.output += call.output
        if call.cost is not None:
            self.cost = (self.cost or 0) + call.cost

    def cells(self) -> list[str]:
        counts = (self.calls, self.input, self.cached, self.output)
        return [*(f"{count:,}" for count in counts), "-" if self.cost is None else f"{self.cost:.4f}"]


class UsageReport:
    def __init__(self, db: Db, project: int | None, since: datetime) -> None:
        self._jobs: dict[str, _Sum] = {}
        self._total, self._estimated, self._unpriced = _Sum(), 0, 0
        scope = [ModelCall.project_id == project] if project else []
        for call in db.exec(select(ModelCall).where(ModelCall.at >= since, *scope).order_by(ModelCall.job)):
            self._jobs.setdefault(call.job, _Sum()).add(call)
            self._total.add(call)
            self._estimated += call.is_estimate
            self._unpriced += call.cost is None

    def as_json(self) -> dict[str, object]:
        return {
            "jobs": {job: asdict(each) for job, each in self._jobs.items()},
            "total": asdict(self._total),
            "estimatedCalls": self._estimated,
            "unpricedCalls": self._unpriced,
        }

    def lines(self) -> list[str]:
        if not self._jobs:
            return []
        has_cost = self._total.cost is not None
        rows = [["job", "calls", "input", "cached", "output", "cost"]]
        rows += [[job, *each.cells()] for job, each in (self._jobs | {"total": self._total}).items()]
        name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(name_width), *map(str.rjust, cells if has_cost else cells[:-1], widths)])
            for name, *cells in rows
        ]
        if self._estimated:
            lines.append(f"Pair estimated the tokens of {counted(self._estimated, 'call')} that no server counted.")
        if has_cost and self._unpriced:
            lines.append(f'The cost leaves out {counted(self._unpriced, "call")} to models without "prices".')
        return lines
