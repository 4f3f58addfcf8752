"""Ordering the cards, and learning from what the user did with each kind how welcome it is."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlmodel import col, select

from pair.config import Config
from pair.engine.contract.triggers import GateRule
from pair.engine.feature import Features
from pair.engine.turn import Turn
from pair.features.remarks.tuning import counted_since
from pair.models.database import Db
from pair.models.move import Move, standing_moves
from pair.models.query_cache import cached_query
from pair.models.remark import Moment
from pair.models.setting import settings_of

# How much each fate speaks for a kind, from 0 to 1.
WORTH = {"carried_through": 1.0, "taken": 0.9, "changed": 0.6, "left_alone": 0.2, "taken_back": 0.1, "declined": 0.0}
LATEST_PER_KIND = 20
UNKNOWN = 0.5
_UNWELCOME = 0.25
_IMAGINED = 4
MOST_SHOWN = 3
_READ = 300


def welcome_of(fates: Counter[str]) -> float:
    """From 0 to 1. It starts from a few imagined fates in the middle, so that one or two move it little."""
    return (sum(WORTH[fate] * count for fate, count in fates.items()) + UNKNOWN * _IMAGINED) / (
        fates.total() + _IMAGINED
    )


def is_unwelcome(welcome: float) -> bool:
    return welcome < _UNWELCOME


def order(priority: float, welcome: float) -> float:
    """Higher goes first."""
    return priority + 6 * (welcome - UNKNOWN)


def next_moves(db: Db, config: Config, features: Features, project: int, now: datetime) -> list[Move]:
    """The three best cards. It checks causes too, since no state changes while the daemon is down."""
    cards = [
        move
        for move in standing_moves(db, project, now)
        if move.state == "open" and features.cause_of(move).still_holds(db, project)
    ]
    cards.sort(key=lambda move: -order(features.card_of(move).priority, welcome(db, config, project, move.kind, now)))
    return cards[:MOST_SHOWN]


class FollowCardFates(GateRule):
    """A moment whose kind of card the user takes goes earlier, and one whose kind they decline waits longer."""

    def rank_bonus(self, turn: Turn, moment: Moment) -> float:
        return 2 * (_welcome_for(turn, moment) - UNKNOWN)

    def needs_long_break(self, turn: Turn, moment: Moment) -> bool:
        return is_unwelcome(_welcome_for(turn, moment))


def _welcome_for(turn: Turn, moment: Moment) -> float:
    if not moment.action:
        return UNKNOWN
    return welcome(turn.db, turn.config, moment.project_id, turn.live.features.card_of(moment).name, turn.now)


def welcome(db: Db, config: Config, project: int, kind: str, now: datetime) -> float:
    return welcome_of(fates_of(db, project, now).get(kind, Counter())) if config.auto_tune else UNKNOWN


def fates_of(db: Db, project: int, now: datetime) -> dict[str, Counter[str]]:
    """By kind. A card that the user never saw says nothing about them."""
    return _fates_since(db, project, counted_since(now, settings_of(db, project).tuning_reset_at))


@cached_query(Move.state, Move.answered_at, Move.seen_at)
def _fates_since(db: Db, project: int, since: datetime) -> dict[str, Counter[str]]:
    counted = col(Move.answered_at) > since, col(Move.seen_at).is_not(None), col(Move.state).in_(WORTH)
    query = select(Move.kind, Move.state).where(Move.project_id == project, *counted)
    states = defaultdict(list)
    for kind, state in db.exec(query.order_by(col(Move.number).desc()).limit(_READ)):
        states[kind].append(state)
    return {kind: Counter(found[:LATEST_PER_KIND]) for kind, found in states.items()}
