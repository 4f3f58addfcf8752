"""What the fates of a kind of card may change: its place in the order, and how good a break it waits for."""

from collections import Counter

# How much each fate speaks for a kind, from 0 to 1.
WORTH = {"carried_through": 1.0, "taken": 0.9, "changed": 0.6, "left_alone": 0.2, "taken_back": 0.1, "declined": 0.0}
LATEST_PER_KIND = 20
UNKNOWN = 0.5
_UNWELCOME = 0.25
_IMAGINED = 4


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
