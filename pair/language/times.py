"""What a time phrase means on the user's own clock. dateutil is slow to import, so call `read` from a thread."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from pair.language import time_phrases

# A day without an hour is due as it begins, so that there is still time to keep the promise.
_MORNING, _END_OF_DAY = time(9), time(17)
_LAST_MINUTE = time(23, 59)
_FURTHEST = timedelta(days=3660)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000}
# Nobody who writes `3:30` is sure to mean the night, while `9:30` is the morning on both clocks.
_LAST_SMALL_HOUR = 6
_NOON, _NIGHT_ENDS = 12, 5


@dataclass(frozen=True)
class When:
    """With one time or an occasion it is clear. With several times it is ambiguous, and with none it is unknown."""

    times: tuple[datetime, ...] = ()
    # `session` or `commit`: the next of those.
    occasion: str = ""
    # Why there is no time, though the phrase looked like one.
    trouble: str = ""
    names_day: bool = False
    names_hour: bool = False


def read(phrase: str, now: datetime) -> When:
    """`phrase` is one that `time_phrases.split` found."""
    if not phrase:
        return When()
    written, phrase = phrase, phrase.lower()
    for occasion, pattern in (("session", time_phrases.SESSION), ("commit", time_phrases.COMMIT)):
        if re.fullmatch(pattern, phrase) or re.fullmatch(pattern, f"at {phrase}"):
            return When(occasion=occasion)
    if re.search(rf"(?:\d|m\.?|clock) (?:{time_phrases.ZONES})\b", written, re.IGNORECASE):
        return When(trouble=f"“{written}” names a zone, and I read only local time and UTC.")
    phrase = re.sub(rf" {time_phrases.UTC_OFFSET}", lambda zone: f"{zone[1]}{zone[2]:0>2}:{zone[3] or '00'}", phrase)
    phrase = re.sub(time_phrases.HOUR_IN_WORDS, _hour_in_digits, phrase)
    phrase = re.sub(rf"({time_phrases.PAST_OR_TO}) (\d\d?)( ?[ap]\.?m\b\.?)?", _in_digits, phrase)
    try:
        when = _reckon(re.sub(r"(?<=\d)t(?=\d)", " ", phrase), now)
    except (ValueError, OverflowError):
        return When(trouble=f"There is no such time as “{written}”.")
    if not when.times:
        return When(trouble=f"“{written}” has passed.")
    return When(trouble=f"“{written}” is over ten years away.") if when.times[0] > now + _FURTHEST else when


def _hour_in_digits(spoken: re.Match[str]) -> str:
    return f"{time_phrases.NUMBERS[spoken[1]]}" + (f":{time_phrases.MINUTES[spoken[2]]}" if spoken[2] else "")


def _in_digits(spoken: re.Match[str]) -> str:
    words, hour, half_of_day = spoken[1], int(spoken[2]), spoken[3] or ""
    if words.endswith("past"):
        return f"{hour}:{30 if 'half' in words else 15}{half_of_day}"
    if hour == _NOON and half_of_day:
        return "11:45" if "p" in half_of_day else "23:45"
    return f"{hour - 1 or _NOON}:45{half_of_day}"


def _reckon(phrase: str, now: datetime) -> When:
    local = now.astimezone().replace(tzinfo=None)
    if span := re.search(time_phrases.SPAN, phrase):
        rest, (exact, day) = phrase.replace(span[0], ""), _after(span[0], now)
        clocks, weekday = _clocks(rest), _weekday(rest)
        if weekday is not None:
            day += timedelta(days=weekday - day.weekday())
        elif not clocks:
            return When((exact,) if exact > now else (), names_day=True, names_hour=True)
        days = [day]
    else:
        written = re.search(rf"(?<![\d:])(?:{time_phrases.DATE})", phrase)
        days = _dates(written[0], local.date()) if written else _named_days(phrase, local.date())
        clocks = _clocks(phrase.replace(written[0], "") if written else phrase)
        if written and (weekday := _weekday(phrase)) is not None:
            days = [day for day in days if day.weekday() == weekday]
            if not days:
                raise ValueError(phrase)
    if not clocks:
        times = [_hour_of(day, phrase, now) for day in days]
    elif days:
        times = [_on(day + _past_midnight(phrase, day, clock, local), clock) for day in days for clock in clocks]
    else:
        near = [local.date() + timedelta(days=ahead) for ahead in range(3)]
        times = [min(at for day in near if (at := _on(day, clock)) > now) for clock in clocks]
    return When(tuple(sorted({at for at in times if at > now})), names_day=bool(days), names_hour=bool(clocks))


def _past_midnight(phrase: str, day: date, clock: time, now: datetime) -> timedelta:
    """A night's small hours are on the next date, unless this is said in them."""
    is_said_in_them = day == now.date() and now.hour < _NIGHT_ENDS
    return timedelta(days="night" in phrase and clock.hour < _NIGHT_ENDS and not is_said_in_them)


def _on(day: date, clock: time) -> datetime:
    return datetime.combine(day, clock).astimezone(UTC)


def _hour_of(day: date, phrase: str, now: datetime) -> datetime:
    """For a day that came with no hour."""
    if day != now.astimezone().date():
        return _on(day, _END_OF_DAY if re.search(time_phrases.END_OF, phrase) else _MORNING)
    evening = _on(day, _END_OF_DAY)
    return evening if evening > now else min(now + timedelta(hours=1), _on(day, _LAST_MINUTE))


def _after(span: str, now: datetime) -> tuple[datetime, date]:
    """Hours are elapsed time. Days follow the wall clock, also over a change to or from summer time."""
    from dateutil.relativedelta import relativedelta

    wall, elapsed = now.astimezone().replace(tzinfo=None), timedelta()
    for written, name in re.findall(time_phrases.AMOUNT, span):
        count = time_phrases.COUNTS.get(written) or float(written.replace(",", "."))
        if "and a half" in span:
            count += 0.5
        unit = "mo" if name.startswith("mo") else name[0]
        if unit == "mo" and count == int(count):
            wall += relativedelta(months=int(count))
        elif unit in ("d", "w", "mo"):
            wall += timedelta(seconds=count * _SECONDS[unit])
        else:
            elapsed += timedelta(seconds=count * _SECONDS[unit])
    # A wall time may happen twice, so it stands in for `now` only once it has moved.
    at = (now if wall == now.astimezone().replace(tzinfo=None) else wall.astimezone(UTC)) + elapsed
    return at, at.astimezone().date()


def _dates(written: str, today: date) -> list[date]:
    """Each way to read it. Without its year or month, it is the next such day."""
    from dateutil import parser
    from dateutil.relativedelta import relativedelta

    if numbers := re.fullmatch(r"(\d{4})[-/](\d+)[-/](\d+)", written):
        return [date(*map(int, numbers.groups()))]
    if ordinal := re.fullmatch(r"the (\d+)[a-z]{2}", written):
        months = (today + relativedelta(months=ahead, day=int(ordinal[1])) for ahead in range(3))
        return [min(day for day in months if day.day == int(ordinal[1]) and day >= today)]
    first, *rest = map(int, re.findall(r"\d+", written))
    if name := re.search(rf"\b{time_phrases.MONTH}\b", written):
        pairs = {(parser.parserinfo().month(name[0]) or 0, first)}
    else:
        second = rest.pop(0)
        pairs = {(first, second), (second, first)}
    # The 29th of February can be eight years away.
    years = [year + 2000 if year < 100 else year for year in rest] or range(today.year, today.year + 9)
    found = []
    for month, number in (pair for pair in pairs if 1 <= pair[0] <= 12):
        days = (date(year, month, 1) + relativedelta(day=number) for year in years)
        found += [day for day in days if day.day == number and (rest or day >= today)][:1]
    if not found:
        raise ValueError(written)
    return sorted(found)


def _weekday(phrase: str) -> int | None:
    found = re.search(rf"\b{time_phrases.WEEKDAY}\b", phrase)
    return _WEEKDAYS.index(found[0][:3]) if found else None


def _named_days(phrase: str, today: date) -> list[date]:
    from dateutil.relativedelta import relativedelta

    week, is_next = timedelta(days=7), "next" in phrase
    monday = today - timedelta(days=today.weekday())
    named_monday = monday + week if is_next else monday
    if (weekday := _weekday(phrase)) is not None:
        coming = today + relativedelta(weekday=weekday)
        if "week" in phrase:
            return [named_monday + timedelta(days=weekday)]
        if is_next:
            # To some, `next Friday` is the first one to come, and to others that of next week.
            return [today + relativedelta(days=1, weekday=weekday), monday + week + timedelta(days=weekday)]
        return [today, today + week] if coming == today and "this" not in phrase else [coming]
    is_end = "end of" in phrase or not is_next
    if re.search(r"week|eow", phrase):
        return [max(today, named_monday + timedelta(days=4 if is_end else 0))]
    if re.search(r"month|eom", phrase):
        return [today + relativedelta(months=int(is_next), day=31 if is_end else 1)]
    for words, ahead in (("after tomorrow", 2), ("tomorrow|next day", 1), ("yesterday", -1)):
        if re.search(words, phrase):
            return [today + timedelta(days=ahead)]
    return [today] if re.search(rf"today|tonight|this |{time_phrases.END_OF}", phrase) else []


def _clocks(phrase: str) -> list[time]:
    from dateutil import parser

    part = next((hour for word, hour in time_phrases.PARTS.items() if re.search(rf"\b(?:to)?{word}", phrase)), None)
    # The phrase has lost its own preposition, which a bare hour needs.
    written = re.search(time_phrases.CLOCK, f"at {phrase.strip()}")
    if written is None or "midnight" in phrase:
        return [_LAST_MINUTE] if "midnight" in phrase else [time(part)] if part else []
    text = re.sub(r"^(\d\d?)\.(?=\d)", r"\1:", written[0].replace(" o'clock", "")).upper()
    text = re.sub(r"([AP])\.?M\.?", r"\1M", text)
    clock = parser.parse(re.sub(r"^(\d\d?)(?![\d:])", r"\1:00", text)).timetz()
    if re.search("[AP]M", text) or clock.tzinfo or text.startswith("0") or clock.hour > _NOON:
        return [clock]
    morning, afternoon = (clock.replace(hour=clock.hour % _NOON + half) for half in (0, _NOON))
    if part == time_phrases.PARTS["night"]:
        return [morning if morning.hour < _NIGHT_ENDS else afternoon]
    if part == _NOON or clock.hour == _NOON:
        return [morning if morning.hour > _LAST_SMALL_HOUR else afternoon]
    if part:
        return [afternoon if part > _NOON else morning]
    return [morning] if ":" in text and morning.hour > _LAST_SMALL_HOUR else [morning, afternoon]


def among(choices: list[datetime], answer: When) -> list[datetime]:
    """What is left of `choices` after an answer that gives only the day, or only the hour."""
    times = [at.astimezone() for at in answer.times]
    if answer.names_day and not answer.names_hour:
        return [choice for choice in choices if choice.astimezone().date() in {at.date() for at in times}]
    if answer.names_hour and not answer.names_day:
        return [choice for choice in choices if choice.astimezone().time() in {at.time() for at in times}]
    return []


def spelled(at: datetime, now: datetime) -> str:
    """`today 15:00`, or `Fri 2026-10-23 15:00`."""
    local = at.astimezone()
    if local.date() == now.astimezone().date():
        return f"today {local:%H:%M}"
    return f"{_WEEKDAYS[local.weekday()].capitalize()} {local:%Y-%m-%d %H:%M}"
