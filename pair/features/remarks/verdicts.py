"""What the user's verdicts add up to: the tuning, its explanation, and the debrief's line about noise."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from fractions import Fraction

from pair.config import Config
from pair.engine.contract.triggers import Trigger
from pair.features.remarks.tuning import (
    BAR_VERDICTS,
    BARS,
    BUDGET_VERDICTS,
    BUDGETS,
    LATEST_PER_TRIGGER,
    Basis,
    Tally,
    Tuning,
    counted_since,
    round_half_up,
)
from pair.models.database import Db
from pair.models.query_cache import cached_query
from pair.models.remark import Remark, verdicts_since
from pair.models.setting import settings_of
from pair.phrasing import counted


def tuning_of(db: Db, config: Config, project: int | None, now: datetime) -> Tuning:
    """With no project, that of all projects together."""
    settings = settings_of(db, project) if project else None
    tallies = _tallies_since(db, project, counted_since(now, settings.tuning_reset_at if settings else None))
    return Tuning(settings.talk_level(config) if settings else config.level, config.auto_tune, *tallies)


@cached_query(Remark.state, Remark.tunes)
def _tallies_since(db: Db, project: int | None, since: datetime) -> tuple[dict[str, Tally], dict[str, Tally]]:
    everywhere = verdicts_since(db, since)
    return _tallies(row for row in everywhere if row[0] == project), _tallies(everywhere)


def _tallies(newest_first: Iterable[tuple[int, str, str]]) -> dict[str, Tally]:
    states = defaultdict(list)
    for _, trigger, state in newest_first:
        states[trigger].append(state)
    return {trigger: Tally.of(found[:LATEST_PER_TRIGGER]) for trigger, found in states.items()}


def percent(share: Fraction | None) -> str:
    return "-" if share is None else f"{round_half_up(share * 100)}%"


def span(gap: timedelta) -> str:
    """`3 min`, `90 s` or `22.5 min`."""
    seconds = round(gap.total_seconds())
    return f"{seconds} s" if seconds < 180 and seconds % 60 else f"{round(seconds / 60, 1):g} min"


def budget_line(tuning: Tuning) -> str:
    budget, usual = tuning.budget, BUDGETS[tuning.level]
    line = f"Budget at level {tuning.level}: at most {counted(budget.per_hour, 'remark')} per hour"
    default = f" (the level's default: {usual.per_hour}, {span(usual.gap)})" if budget != usual else ""
    return f"{line}, {span(budget.gap)} apart{default}"


def changes_in(tuning: Tuning, triggers: Mapping[str, Trigger]) -> list[tuple[str, str]]:
    """The budget and each bar that has verdicts, with the verdicts behind it."""
    usual = BARS[tuning.level]
    changes = [(budget_line(tuning), _behind(tuning.budget_basis, BUDGET_VERDICTS))]
    for name, trigger in triggers.items():
        basis, bar = tuning.bar_basis(name), tuning.bar(name)
        if trigger.has_bar and basis.tally.verdicts:
            changes.append(
                (f"{name}: bar {bar}{f' ({bar - usual:+})' if bar != usual else ''}", _behind(basis, BAR_VERDICTS))
            )
    return changes


def explain(tuning: Tuning, triggers: Mapping[str, Trigger]) -> str:
    """Each change, by the verdicts behind it."""
    usual = BARS[tuning.level]
    lines = [line for figure, basis in changes_in(tuning, triggers) for line in (figure, f"  {basis}")]
    lines.append(f"Every other bar is {usual}." if len(lines) > 2 else f"Every bar is {usual}.")
    if not tuning.automatic:
        lines.append('"autoTune" is off, so verdicts are recorded but move nothing.')
    return "\n".join(lines)


def _behind(basis: Basis, enough: int) -> str:
    tally = basis.tally
    if not tally.verdicts:
        return f"no verdicts in the last 30 days; it moves from {enough} on"
    counts = f"useful {tally.useful} · noise {tally.noise} · ignored {tally.ignored}"
    short = f"; it moves from {enough} verdicts on" if tally.verdicts < enough else ""
    return f"kept {percent(tally.kept)} ({counts}) in {'this project' if basis.own else 'all projects'}{short}"


def noise_line(remarks: list[Remark], auto_tune: bool, triggers: Mapping[str, Trigger]) -> str | None:
    """Only when the user rated one noise. Those that got no answer are counted apart, and never called noise."""
    noise = Counter(remark.trigger for remark in remarks if remark.state == "noise")
    if not noise:
        return None
    count = noise.total()
    share = (
        "My one remark was"
        if len(remarks) == 1
        else f"{count} of my {len(remarks)} remarks {'was' if count == 1 else 'were'}"
    )
    if len(noise) == 1:
        about = f"{({1: '', 2: 'both '}).get(count, 'all ')}about {next(iter(noise))}"
    else:
        about = " and ".join(f"{times} about {trigger}" for trigger, times in noise.most_common())
    unanswered = sum(
        remark.state == "ignored" or (remark.state == "waiting" and triggers[remark.trigger].expects_answer)
        for remark in remarks
    )
    promise = ": I'll keep quieter there" if auto_tune else ""
    return f"{share} noise, {about}{promise}{f'; {unanswered} got no answer' if unanswered else ''}."
