"""`pair stats`: how much Pair spoke, and how the user took it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from typing import Any

from sqlmodel import col, select

from pair.config import Config
from pair.engine.feature import Features
from pair.features.remarks.tuning import BARS, Tally, Tuning, round_half_up
from pair.features.remarks.verdicts import budget_line, percent, tuning_of
from pair.models.database import Db
from pair.models.project import Project
from pair.models.remark import Moment, Remark
from pair.models.session import ActiveHour
from pair.phrasing import counted

_RATES_FROM_SECONDS = 6 * 60
_FALSE_INTERRUPTION = timedelta(seconds=10)
_CHART_DAYS = 14
_CHART_WIDTH = 16


class Stats:
    def __init__(
        self, db: Db, config: Config, features: Features, project: Project | None, days: int, now: datetime
    ) -> None:
        def rows(table: Any, *conditions: Any) -> list[Any]:
            scope = [table.project_id == project.id] if project else []
            return list(db.exec(select(table).where(*conditions, *scope)))

        since = now - timedelta(days=days)
        self._days, self._project, self._triggers = days, project, features.triggers
        self._hours: list[ActiveHour] = rows(ActiveHour, ActiveHour.hour > since - timedelta(hours=1))
        self._remarks: list[Remark] = rows(Remark, Remark.shown_at >= since)
        self._sorted: list[Moment] = rows(Moment, Moment.offered_at >= since, col(Moment.sort).is_not(None))
        self._added = {
            key: count(db, project.id if project else None, since)
            for feature in features
            for key, count in feature.stats.items()
        }
        self._seconds = round(sum(hour.seconds for hour in self._hours))
        self._tuning: Tuning = tuning_of(db, config, project.id if project else None, now)

    def as_json(self) -> dict[str, object]:
        budget = self._tuning.budget
        return {
            "days": self._days,
            "project": self._project and self._project.name,
            "activeSeconds": self._seconds,
            **self._counts(self._remarks),
            "triggers": {
                name: {**self._counts(remarks), "bar": self._tuning.bar(name) if self._triggers[name].has_bar else None}
                for name, remarks in self._by_trigger().items()
            },
            "budget": {
                "level": self._tuning.level,
                "perHour": budget.per_hour,
                "gapSeconds": budget.gap.total_seconds(),
            },
            "byDay": [
                {"day": day.isoformat(), "activeSeconds": round(seconds), "kept": _number(kept)}
                for day, seconds, kept in self._by_day()
            ],
            "repeated": sum(remark.repeated for remark in self._remarks),
            "falseInterruptions": self._false_interruptions(),
            **{key: figures.as_json() for key, figures in self._added.items()},
            "sorts": dict(Counter(moment.sort for moment in self._sorted)),
        }

    def __str__(self) -> str:
        counts, total = Counter(remark.state for remark in self._remarks), len(self._remarks)
        span = "Last day" if self._days == 1 else f"Last {self._days} days"
        rate = f" ({_tenths(per_hour)} per hour)" if (per_hour := self._rate(total)) is not None else ""
        seen = f" · seen {counts['seen']}" if counts["seen"] else ""
        lines = [
            f"{span}, {self._project.name if self._project else 'all projects'}: "
            f"{_tenths(Fraction(self._seconds, 3600))} h of active pairing, "
            f"{counted(total, 'unasked remark')}{rate}",
            f"useful {counts['useful']} · dismissed {counts['noise']} · ignored {counts['ignored']}{seen}"
            f" · waiting {counts['waiting']} · kept {percent(_kept(self._remarks))}",
            *self._table(),
            budget_line(self._tuning),
            *self._chart(),
        ]
        if total:
            repeated = Fraction(sum(remark.repeated for remark in self._remarks), total)
            hasty = Fraction(self._false_interruptions(), total)
            lines.append(f"Repeated: {percent(repeated)} · false interruptions (noise within 10 s): {percent(hasty)}")
        added = [line for figures in self._added.values() for line in figures.lines()]
        return "\n".join([*lines, *self._decision_model(), *added, self._closing_line()])

    def _rate(self, count: int) -> Fraction | None:
        return Fraction(count * 3600, self._seconds) if self._seconds >= _RATES_FROM_SECONDS else None

    def _counts(self, remarks: Sequence[Remark]) -> dict[str, object]:
        states = Counter(remark.state for remark in remarks)
        return {
            "remarks": len(remarks),
            "perHour": _number(self._rate(len(remarks))),
            **{name: states[name] for name in ("useful", "ignored", "seen", "waiting")},
            "dismissed": states["noise"],
            "kept": _number(_kept(remarks)),
        }

    def _by_trigger(self) -> dict[str, list[Remark]]:
        """A bar that has moved is shown even when the span has no remark of its kind."""
        found = {name: [remark for remark in self._remarks if remark.trigger == name] for name in self._triggers}
        return {name: remarks for name, remarks in found.items() if remarks or self._shift(name)}

    def _shift(self, trigger: str) -> int:
        return self._tuning.bar(trigger) - BARS[self._tuning.level] if self._triggers[trigger].has_bar else 0

    def _table(self) -> list[str]:
        by_trigger = self._by_trigger()
        width = max([14, *map(len, by_trigger)])
        lines = [f"{'trigger':{width}}  remarks  per hour  useful  dismissed  ignored  kept  bar"] if by_trigger else []
        for name, remarks in by_trigger.items():
            tally, rate = Tally.of([remark.state for remark in remarks]), self._rate(len(remarks))
            shift = self._shift(name)
            bar = f"{self._tuning.bar(name)}{f' ({shift:+})' if shift else ''}" if self._triggers[name].has_bar else "-"
            lines.append(
                f"{name:{width}}  {len(remarks):7}  {'-' if rate is None else _tenths(rate):>8}  {tally.useful:6}  "
                f"{tally.noise:9}  {tally.ignored:7}  {percent(tally.kept):>4}  {bar}"
            )
        return lines

    def _by_day(self) -> list[tuple[date, float, Fraction | None]]:
        seconds: defaultdict[date, float] = defaultdict(int)
        remarks: defaultdict[date, list[Remark]] = defaultdict(list)
        for hour in self._hours:
            seconds[hour.hour.astimezone().date()] += hour.seconds
        for remark in self._remarks:
            remarks[remark.shown_at.astimezone().date()].append(remark)
        return [(day, seconds[day], _kept(remarks[day])) for day in sorted(seconds.keys() | remarks.keys())]

    def _chart(self) -> list[str]:
        days = self._by_day()[-_CHART_DAYS:]
        longest = max([3600, *(seconds for _, seconds, _ in days)])
        return [
            f"{day:%a %m-%d}  {'█' * round(_CHART_WIDTH * seconds / longest) or '▏':{_CHART_WIDTH}}  "
            f"{_tenths(Fraction(round(seconds), 3600)):>4} h  kept {percent(kept)}"
            for day, seconds, kept in days
        ]

    def _false_interruptions(self) -> int:
        noise = (remark for remark in self._remarks if remark.state == "noise")
        return sum(
            remark.rated_at is not None and remark.rated_at - remark.shown_at <= _FALSE_INTERRUPTION for remark in noise
        )

    def _decision_model(self) -> list[str]:
        if not self._sorted:
            return []
        sorts = Counter(moment.sort for moment in self._sorted)
        decided = {moment.id for moment in self._sorted if moment.scorer == "decision"}
        its = [remark for remark in self._remarks if remark.moment_id in decided]
        others = [remark for remark in self._remarks if remark.moment_id not in decided]
        return [
            f"Decision model: noise {sorts['noise']} · worth it {sorts['worth']} · closer look {sorts['closer']}; "
            f"Watcher calls saved {len(decided)}; its {counted(len(its), 'remark')} "
            f"kept {percent(_kept(its))}, the other {len(others)} kept {percent(_kept(others))}"
        ]

    def _closing_line(self) -> str:
        if not self._tuning.automatic:
            return 'Tuning is off ("autoTune": false): verdicts are recorded, and the level\'s figures stand.'
        line = "Tuning follows the last 30 days' verdicts: what you keep gets a lower bar, and noise a higher one."
        if self._project is None:
            return line
        own = [
            f"the bar of {name}"
            for name in self._triggers
            if self._triggers[name].has_bar and self._tuning.bar_basis(name).own
        ]
        if self._tuning.budget_basis.own:
            own.append("the budget")
        return f"{line} This project's own: {', '.join(own) or 'none yet'}; the rest follows all projects."


def _kept(remarks: Sequence[Remark]) -> Fraction | None:
    return Tally.of([remark.state for remark in remarks]).kept


def _tenths(number: Fraction) -> str:
    return f"{round_half_up(number * 10) / 10:.1f}"


def _number(share: Fraction | None) -> float | None:
    return None if share is None else round(float(share), 3)
