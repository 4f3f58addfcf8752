"""Reading `.ics` files and folders of them.

The daemon runs this module as a program, so that the libraries' memory goes when it ends and a rule that never ends
can be interrupted. The command line calls `read` itself.
"""

import os
import re
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from time import monotonic
from typing import Any

import icalendar
import recurring_ical_events

from pair import limits
from pair.errors import PairError
from pair.features.meetings import text
from pair.features.meetings.occurrence import Agenda, Occurrence, name_of
from pair.features.meetings.outlook_zones import with_known_zones
from pair.privacy.cleaning import cleaned, cleaned_line
from pair.privacy.plain import plain

# Far enough back to find the last of a monthly meeting.
_LOOK_BACK = timedelta(days=36)
_LONGEST_MEETING = timedelta(hours=8)
_WITHOUT_AN_END = timedelta(minutes=30)
_TITLE_CHARS = 200
# Each costs the idle daemon two calls of `stat` a second.
_WATCHED_PATHS = 8
_EVENT = re.compile(r"^BEGIN:VEVENT\n.*?^END:VEVENT\n", re.MULTILINE | re.DOTALL)
_CALENDAR = re.compile(r"^BEGIN:VCALENDAR\n.*?^END:VCALENDAR\n", re.MULTILINE | re.DOTALL)
_TIMES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
# Outlook keeps a meeting that its organiser called off, under this title.
_CALLED_OFF = re.compile(r"cancell?ed(?: event)?:", re.IGNORECASE)


class _OutOfTime(BaseException):
    """Not an `Exception`, which the libraries catch."""


def read(paths: Sequence[str], start: datetime, stop: datetime) -> Agenda:
    """What is on between `start` and `stop`, in order. Call it on the main thread, which alone gets signals."""
    problems: list[str] = []
    folders, files = _find([Path(path) for path in paths], problems)
    found: set[Occurrence] = set()
    give_up = monotonic() + limits.CALENDARS_SECONDS
    for index, file in enumerate(files):
        if monotonic() > give_up:
            problems.append(f"{file}: it and {len(files) - index - 1} more were not read, for lack of time.")
            break
        try:
            with _within(limits.CALENDAR_SECONDS), warnings.catch_warnings(action="ignore"):
                found.update(_occurrences(file, start - _LOOK_BACK, stop, problems))
        except PairError as error:
            problems.append(str(error))
        except _OutOfTime:
            problems.append(f"{file}: its recurrences took over {limits.CALENDAR_SECONDS} s to work out.")
        except Exception as error:  # On a bad file, the libraries raise errors of many kinds.
            problems.append(f"{file}: {_cause(error)}.")
    return Agenda(
        occurrences=[one for one in _with_previous(found) if one.ends_at > start],
        problems=[cleaned(problem) for problem in problems],
        # JSON cannot carry a name that is not UTF-8.
        watched=list(dict.fromkeys(plain(str(path)) for path in (*paths, *[*folders, *files][:_WATCHED_PATHS]))),
    )


def _find(paths: list[Path], problems: list[str]) -> tuple[list[Path], list[Path]]:
    folders: list[Path] = []
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        for folder, below, names in os.walk(path, onerror=lambda e: problems.append(f"{e.filename}: {e.strerror}.")):
            below[:] = sorted(name for name in below if not name.startswith("."))
            folders.append(Path(folder))
            files += [Path(folder, name) for name in sorted(names) if re.fullmatch(r"(?i)[^.].*\.ics", name)]
            if len(folders) + len(files) > limits.CALENDAR_FILES:
                problems.append(f"{path}: only the first {limits.CALENDAR_FILES:,} files and folders were read.")
                break
    return folders, list(dict.fromkeys(files))[: limits.CALENDAR_FILES]


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Processor time, so that a busy machine spoils no good file."""

    def interrupt(*_: object) -> None:
        raise _OutOfTime

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _occurrences(file: Path, start: datetime, stop: datetime, problems: list[str]) -> Iterator[Occurrence]:
    for source in _sources(file):
        # icalendar keeps each zone by its name, and Outlook calls many a zone `Customized Time Zone`.
        icalendar.use_zoneinfo()  # type: ignore[no-untyped-call]
        near = _EVENT.sub(lambda event: _if_near(event[0], start), source)
        calendar = icalendar.Calendar.from_ical(with_known_zones(near, stop.year))
        if str(calendar.get("METHOD", "")).upper() == "CANCEL":
            continue
        series: dict[object, list[Any]] = {}
        for event in calendar.walk("VEVENT"):
            series.setdefault(str(event.get("UID", "")) or id(event), []).append(event)
        for events in series.values():
            try:
                yield from _expand(calendar, events, start, stop)
            except (ValueError, KeyError, TypeError, OverflowError) as error:
                problems.append(f"{file}: “{_title(events[0])}” was left out: {_cause(error)}.")


def _sources(file: Path) -> list[str]:
    """Each calendar in it, unfolded and without blank lines."""
    # A fold may fall inside a UTF-8 character, which has to be whole before it is decoded.
    raw = re.sub(rb"(?<=[\x80-\xff])[\r\n]+[ \t](?=[\x80-\xbf])", b"", text.read_bytes(file, limits.CALENDAR_BYTES))
    # A line of spaces alone is a fold, whose later spaces belong to the text.
    folded = re.sub(r"\n\n+", "\n", text.decode(raw, file).lstrip())
    unfolded = plain(re.sub(r"\n[ \t]", "", folded))
    source = re.sub(r"(?<![ \t])[ \t]+$", "", unfolded, flags=re.MULTILINE) + "\n"
    source = re.sub(r"(?im)^(?:begin|end):v[a-z]+$", lambda line: line[0].upper(), source)
    if "BEGIN:VCALENDAR\n" not in source:
        raise PairError(f"{file}: {'this is no calendar: it has no BEGIN:VCALENDAR' if raw else 'it is empty'}.")
    for part in ("VCALENDAR", "VEVENT"):
        if source.count(f"BEGIN:{part}\n") > source.count(f"\nEND:{part}\n"):
            raise PairError(f"{file}: it is cut short: an END:{part} is missing.")
    return _CALENDAR.findall(source)


def _if_near(event: str, start: datetime) -> str:
    """An export holds years of single events that are long over, and parsing them would take most of the time."""
    end = re.search(r"^DTEND\b.*:(\d{8})", event, re.MULTILINE)
    is_over = end and end[1] < f"{start - timedelta(days=2):%Y%m%d}"
    return "" if is_over and not re.search(r"(?im)^(?:RRULE|RDATE|RECURRENCE-ID)", event) else event


def _expand(calendar: Any, events: list[Any], start: datetime, stop: datetime) -> list[Occurrence]:
    """One series: an event, and those of its instances that were moved or cancelled."""
    for event in events:
        _check(event)
        _include_last_day(event)
    for series in filter(_rules, events):
        _complete_exceptions(series, events)
    alone = calendar.copy()
    alone.subcomponents = events
    instances = recurring_ical_events.of(alone).between(start - timedelta(days=1), stop + timedelta(days=1))
    if len(instances) > limits.CALENDAR_INSTANCES:
        raise ValueError(f"it repeats over {limits.CALENDAR_INSTANCES:,} times")
    attended = (event for event in instances if not _is_declined(event, calendar))
    return [found for event in attended if (found := _occurrence(event)) and found.starts_at < stop]


def _is_declined(event: Any, calendar: Any) -> bool:
    """By the calendar's owner, whose address Google gives as its name and Outlook as its `X-OWNER`."""
    owner = {str(calendar.get(name, "")).lower().removeprefix("mailto:") for name in ("X-WR-CALNAME", "X-OWNER")}
    declined = (one for one in _all(event, "ATTENDEE") if one.params.get("PARTSTAT", "").upper() == "DECLINED")
    return any(str(one).lower().removeprefix("mailto:") in owner for one in declined)


def _check(event: Any) -> None:
    for name, error in event.errors:
        if name in _TIMES:
            raise ValueError(f"its {name} cannot be read ({error})")
    if "DTSTART" not in event:
        raise ValueError("it has no DTSTART")
    begins = event["DTSTART"]
    if isinstance(begins.dt, datetime) and begins.dt.tzinfo is None and "TZID" in begins.params:
        raise ValueError(f"its time zone, {begins.params['TZID']}, is unknown")
    for rule in _rules(event):
        if {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
            raise ValueError("it repeats by the minute or the second")


def _all(event: Any, name: str) -> list[Any]:
    values = event.get(name, [])
    return values if isinstance(values, list) else [values]


def _rules(event: Any) -> list[Any]:
    return _all(event, "RRULE")


def _include_last_day(event: Any) -> None:
    """Some exports end a timed series with a bare date, which the library takes for that day's first second."""
    begins = event["DTSTART"].dt
    for rule in _rules(event) if isinstance(begins, datetime) else ():
        if (until := rule.get("UNTIL")) and not isinstance(until[0], datetime):
            last = datetime.combine(until[0], time(23, 59, 59), begins.tzinfo)
            rule["UNTIL"] = [last.astimezone(UTC) if begins.tzinfo else last]


def _complete_exceptions(series: Any, events: list[Any]) -> None:
    """Outlook may name a moved or deleted instance by the midnight of its day, and give a moved one no title."""
    begins = series["DTSTART"].dt
    is_once_a_day = not any("BYHOUR" in rule or "HOURLY" in rule.get("FREQ", ()) for rule in _rules(series))
    moved = [event for event in events if "RECURRENCE-ID" in event]
    for event in moved:
        event.setdefault("SUMMARY", series.get("SUMMARY", ""))
    named = [event["RECURRENCE-ID"] for event in moved] + [day for days in _all(series, "EXDATE") for day in days.dts]
    for instance in named if is_once_a_day and isinstance(begins, datetime) and begins.tzinfo else ():
        at = instance.dt
        is_midnight = isinstance(at, datetime) and at.time() == time()
        if is_midnight and at.astimezone(begins.tzinfo).time() != begins.time():
            instance.dt = datetime.combine(at.date(), begins.timetz())


def _occurrence(event: Any) -> Occurrence | None:
    title = _title(event)
    if str(event.get("STATUS", "")).upper() == "CANCELLED" or _CALLED_OFF.match(title):
        return None
    begins, ends = _instant(event["DTSTART"].dt), _instant(event["DTEND"].dt)
    all_day = not isinstance(event["DTSTART"].dt, datetime) or event.get("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
    is_free = str(event.get("TRANSP", "")).upper() == "TRANSPARENT"
    return Occurrence(
        title=title,
        starts_at=begins,
        ends_at=ends if ends > begins else begins + (timedelta(days=1) if all_day else _WITHOUT_AN_END),
        all_day=all_day,
        is_meeting=not (all_day or is_free or ends - begins > _LONGEST_MEETING),
    )


def _instant(value: date) -> datetime:
    """A date, or a time without a zone, is on the user's own clock."""
    return (value if isinstance(value, datetime) else datetime.combine(value, time())).astimezone(UTC)


def _title(event: Any) -> str:
    return cleaned_line(str(event.get("SUMMARY", "")))[:_TITLE_CHARS] or "Meeting"


def _cause(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")[:_TITLE_CHARS] or type(error).__name__


def _with_previous(found: set[Occurrence]) -> Iterator[Occurrence]:
    """A meeting that two calendars both hold comes once."""
    last: dict[str, datetime] = {}
    for one in sorted(found, key=lambda one: (one.starts_at, one.title, not one.is_meeting, one.ends_at)):
        name = name_of(one.title)
        if last.get(name) != one.starts_at:
            yield one.model_copy(update={"previous_at": last.get(name)})
        last[name] = one.starts_at


if __name__ == "__main__":
    agenda = read(sys.argv[3:], *map(datetime.fromisoformat, sys.argv[1:3]))
    sys.stdout.buffer.write(agenda.model_dump_json().encode())
