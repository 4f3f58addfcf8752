"""The commands about how much Pair speaks: the level, muting, the tuning and the figures."""

from sqlmodel import col, update

from pair import events
from pair.engine.contract.triggers import TRIGGER_NAMES
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.remarks.events import GateCheck, Unmuted
from pair.features.remarks.stats import Stats
from pair.features.remarks.tuning import BARS
from pair.features.remarks.verdicts import budget_line, explain, tuning_of
from pair.models.project import Project
from pair.models.remark import Remark
from pair.models.setting import Settings, settings_of
from pair.privacy.cleaning import cleaned

routes = Routes()


def _change(turn: Turn, project: int) -> Settings:
    settings = settings_of(turn.db, project)
    turn.db.add(settings)
    turn.emit_last(GateCheck(project))
    turn.emit_last(events.Changed(project))
    return settings


@routes.command("level", "[quiet|normal|chatty]", choices=BARS)
def level(turn: Turn, project: int, name: str) -> None:
    """Show or set how much Pair speaks unasked in this project."""
    if name and name.lower() not in BARS:
        raise PairError(f"The levels are {', '.join(BARS)}.")
    if name:
        settings = _change(turn, project)
        settings.level, settings.level_in_config = name.lower(), turn.config.level
    tuning = tuning_of(turn.db, turn.config, project, turn.now)
    reply(turn, project, f"Level {tuning.level}: the bar is {BARS[tuning.level]}. {budget_line(tuning)}.")


def _trigger(turn: Turn, name: str) -> str:
    known = turn.live.features.triggers
    if name.lower() not in ("", "all", *known):
        raise PairError(f"There is no trigger {cleaned(name)[:40]}. There are {', '.join(known)}.")
    return name.lower() or "all"


@routes.command("mute", "[TRIGGER]", choices=TRIGGER_NAMES)
def mute(turn: Turn, project: int, name: str) -> None:
    """Stop all remarks in this project, or one kind."""
    trigger = _trigger(turn, name)
    settings = _change(turn, project)
    settings.muted = sorted({*settings.muted, trigger})
    reply(turn, project, f"Muted {trigger} remarks. /unmute undoes it.")


@routes.command("unmute", "[TRIGGER]", choices=TRIGGER_NAMES)
def unmute(turn: Turn, project: int, name: str) -> None:
    """Allow all remarks again, or one kind."""
    trigger = _trigger(turn, name)
    settings = _change(turn, project)
    others = [kind for kind in turn.live.features.triggers if settings.mutes(kind) and kind != trigger]
    settings.muted = [] if trigger == "all" else others
    still = f" Still muted: {', '.join(settings.muted)}." if settings.muted else ""
    reply(turn, project, f"Unmuted {trigger} remarks.{still}")
    turn.emit(Unmuted(project))


@routes.command("tuning", "[reset]", choices=["reset"])
def tuning(turn: Turn, project: int, argument: str) -> None:
    """Explain the bars and the budget by the verdicts behind them, or forget those."""
    if argument.lower() not in ("", "reset"):
        raise PairError("Say /tuning, or /tuning reset to forget the verdicts behind it.")
    if argument:
        # Other projects' verdicts so far stop counting here, and this project's stop counting anywhere.
        _change(turn, project).tuning_reset_at = turn.now
        turn.db.exec(update(Remark).where(col(Remark.project_id) == project).values(tunes=False))
    forgotten = "The verdicts so far no longer tune this project.\n" if argument else ""
    explanation = explain(tuning_of(turn.db, turn.config, project, turn.now), turn.live.features.triggers)
    reply(turn, project, forgotten + explanation, "card")


@routes.command("stats", "[DAYS]")
def stats(turn: Turn, project: int, days: str) -> None:
    """Show how much Pair spoke in this project, and how you took it."""
    if days and not (days.isascii() and days.isdigit() and len(days) <= 4 and int(days)):
        raise PairError("Say /stats, or /stats DAYS with a number from 1 to 9999.")
    here = turn.db.get_one(Project, project)
    reply(turn, project, str(Stats(turn.db, turn.config, turn.live.features, here, int(days or 7), turn.now)), "card")
