"""The days that a query names, such as `yesterday` or `in March`, in the user's own zone."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

# Not `calendar`'s names, which follow the locale.
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_COUNTS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905

_MONTH = rf"(?P<month>{'|'.join([*_MONTHS, 'sept', *(name[:3] for name in _MONTHS)])})\b\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_COUNT = rf"(?P<count>[0-9]{{1,3}}|an?|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
# A month with no number needs one of these before it: `may` and `march` are verbs too.
_DURING = r"(?:in|during|of|from|last|this|early|late|mid)[ -]"
_DAY_LONG = timedelta(days=1)
# The years looked through for a month that is named without one.
_YEARS_BACK = 5


class Days(NamedTuple):
    first: date
    after: date

    def times(self) -> tuple[datetime, datetime]:
        return datetime.combine(self.first, time()).astimezone(), datetime.combine(self.after, time()).astimezone()


_Parts = dict[str, str]


def take_dates(query: str, now: datetime) -> tuple[list[list[Days]], str]:
    """The dates that `query` names, and the query without them. Each date comes as its readings, latest first."""
    today, named = now.astimezone().date(), []
    for pattern, reading in _SPELLINGS:
        for found in list(pattern.finditer(query))[:4]:
            try:
                named.append(reading({name: part.lower() for name, part in found.groupdict("").items()}, today))
            except (ValueError, OverflowError):
                continue
            query = query.replace(found[0], " ", 1)
    return named, query


def _calendar(parts: _Parts, today: date) -> list[Days]:
    name = parts["month"]
    month = int(name) if name.isdigit() else [known[:3] for known in _MONTHS].index(name[:3]) + 1
    if parts.get("year"):
        years = [int(parts["year"])]
    else:
        latest = today.year - (month > today.month or (month == today.month and bool(parts.get("last"))))
        years = list(range(latest, latest - _YEARS_BACK, -1))
    if parts.get("day"):
        return [_around(date(year, month, 1).replace(day=int(parts["day"])), "day") for year in years]
    return [_around(date(year, month, 1), "month") for year in years]


def _around(day: date, unit: str, back: int = 0) -> Days:
    """The day, week, month or year that holds `day`, or the one that is `back` before it. Weeks start on Monday."""
    if unit == "year":
        return Days(date(day.year - back, 1, 1), date(day.year - back + 1, 1, 1))
    if unit == "month":
        months = 12 * day.year + day.month - 1 - back
        return Days(*(date(count // 12, count % 12 + 1, 1) for count in (months, months + 1)))
    length = _DAY_LONG * (7 if unit == "week" else 1)
    first = day - _DAY_LONG * (day.weekday() if unit == "week" else 0) - length * back
    return Days(first, first + length)


def _count(parts: _Parts) -> int:
    word = parts["count"]
    return int(word) if word.isdigit() else _COUNTS.index(word) if word in _COUNTS else 1


def _past(parts: _Parts, today: date) -> list[Days]:
    days = _count(parts) * {"day": 1, "week": 7, "month": 31, "year": 366}[parts["unit"]]
    return [Days(today - _DAY_LONG * days, today + _DAY_LONG)]


def _weekday(parts: _Parts, today: date) -> list[Days]:
    return [_around(today, "day", (today.weekday() - _WEEKDAYS.index(parts["name"]) - 1) % 7 + 1)]


def _weekend(_: _Parts, today: date) -> list[Days]:
    monday = _around(today, "week").first
    return [Days(monday - 2 * _DAY_LONG, monday)]


_Reading = Callable[[_Parts, date], list[Days]]
# Longer spellings come before those that they contain.
_READINGS: list[tuple[str, _Reading]] = [
    (rf"{_YEAR}-(?P<month>[01][0-9])(?:-{_DAY})?", _calendar),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"(?:(?P<last>last )|{_DURING}){_MONTH}", _calendar),
    (rf"(?:in|during) {_YEAR}", lambda parts, _: [_around(date(int(parts["year"]), 1, 1), "year")]),
    (rf"{_COUNT} {_UNIT} ago", lambda parts, today: [_around(today, parts["unit"], _count(parts))]),
    (rf"(?:last|past) {_COUNT} {_UNIT}", _past),
    (rf"past (?P<count>){_UNIT}", _past),
    (rf"(?:last|previous) {_UNIT}", lambda parts, today: [_around(today, parts["unit"], 1)]),
    (rf"this {_UNIT}", lambda parts, today: [_around(today, parts["unit"])]),
    (r"(?:last|the) weekend", _weekend),
    (r"day before yesterday", lambda _, today: [_around(today, "day", 2)]),
    (r"yesterday(?: morning| afternoon| evening)?|last night", lambda _, today: [_around(today, "day", 1)]),
    (r"today|this (?:morning|afternoon|evening)", lambda _, today: [_around(today, "day")]),
    (rf"(?:on|last) (?P<name>{'|'.join(_WEEKDAYS)})", _weekday),
]
_SPELLINGS = [(re.compile(rf"\b(?:{spelling})\b", re.IGNORECASE | re.ASCII), read) for spelling, read in _READINGS]
