"""Outlook's display names for time zones, such as `(UTC+01:00) Amsterdam, Berlin, Bern`, read as IANA zones."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

# The name holds a colon, and not every export quotes it.
_DISPLAYED = re.compile(
    r';TZID="?(?P<name>\((?:UTC|GMT)(?:(?P<sign>[-+−])(?P<hours>[0-9]{1,2})[:.]?(?P<minutes>[0-9]{2}))?\)'
    r'(?P<places>[^":;\n]*+(?:(?<=Time): [^":;\n]*+)?))"?'
)
_EXCHANGE_UTC = re.compile(r';TZID="?tzone://Microsoft/Utc"?', re.IGNORECASE)


def with_known_zones(source: str, year: int) -> str:
    """An unfolded calendar, with an IANA name for each display name that it uses and does not define."""
    defined = set(re.findall(r"(?m)^TZID:(.*)", source.replace("\\", "")))

    def renamed(found: re.Match[str]) -> str:
        offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        name = found["name"].replace("\\", "")
        zone = name not in defined and _zone_of(found["places"], offset if found["sign"] == "+" else -offset, year)
        return f";TZID={zone}" if zone else f';TZID="{name}"'

    return _DISPLAYED.sub(renamed, _EXCHANGE_UTC.sub(";TZID=UTC", source))


@cache
def _zone_of(places: str, standard: timedelta, year: int) -> str | None:
    """The offset alone does not say when summer time begins: a place must agree with it, if there is doubt."""
    for place in re.split(r"[,/;:()\\]", places.casefold()):
        for zone in _zones_by_place().get(place.strip().removesuffix(" time"), ()):
            if min(_offsets(zone, year)) == standard:
                return zone
    alike = {_offsets(zone, year): zone for zone in WINDOWS_TO_OLSON.values() if min(_offsets(zone, year)) == standard}
    return alike.popitem()[1] if len(alike) == 1 else None


@cache
def _zones_by_place() -> dict[str, list[str]]:
    named = [
        ("Coordinated Universal", "UTC"),
        ("Brasilia", "America/Sao_Paulo"),
        *((name.removesuffix(" Standard Time"), zone) for name, zone in WINDOWS_TO_OLSON.items()),
        *((zone.rpartition("/")[2].replace("_", " "), zone) for zone in sorted(available_timezones()) if "/" in zone),
    ]
    zones: dict[str, list[str]] = {}
    for place, zone in named:
        zones.setdefault(place.casefold(), []).append(zone)
    return zones


def _offsets(zone: str, year: int) -> tuple[timedelta, ...]:
    """In January and in July."""
    return tuple(datetime(year, month, 15, tzinfo=ZoneInfo(zone)).utcoffset() or timedelta() for month in (1, 7))
