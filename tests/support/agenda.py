"""Small calendars, and the ways in which a text file may have been saved."""

import codecs
from datetime import datetime, timedelta

SAVED_AS = {
    "lf": lambda text: text.encode(),
    "bom and crlf": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "stray blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n") + " \n\n").encode(),
}


def event(title, start, *lines, minutes=30, uid=None):
    """`start` is such as 20261020T100000, on the local clock."""
    end = f"{datetime.fromisoformat(start) + timedelta(minutes=minutes):%Y%m%dT%H%M%S}".zfill(15)
    fields = [f"UID:{uid or title}", f"SUMMARY:{title}", f"DTSTART:{start}", f"DTEND:{end}", *lines]
    return "\n".join(["BEGIN:VEVENT", *fields, "END:VEVENT", ""])


def calendar(*events):
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Pair//Tests//EN\n{''.join(events)}END:VCALENDAR\n"
