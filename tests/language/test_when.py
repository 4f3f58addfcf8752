from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pair.language import time_phrases
from pair.language import times as when

WORDS = "by at in next the end of Friday 3 0 99 29/02 3:30 pm 9999 weeks May 31st , today"
TUESDAY = "2026-10-20T09:30"


@pytest.fixture(autouse=True)
def in_berlin(zone):
    zone("Europe/Berlin")


def read(text, now=TUESDAY):
    what, phrase = time_phrases.split(text)
    found = when.read(phrase, datetime.fromisoformat(now).astimezone())
    return what, found.occasion or found.trouble or " | ".join(f"{at.astimezone():%m-%d %H:%M}" for at in found.times)


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("by Friday 15:00", "10-23 15:00"),
        ("BY FRI AT 3PM.", "10-23 15:00"),
        ("by 15:00 on Friday", "10-23 15:00"),
        ("Friday", "10-23 09:00"),
        ("on Friday afternoon", "10-23 14:00"),
        ("Friday afternoon at 3", "10-23 15:00"),
        ("by Friday EOD", "10-23 17:00"),
        ("by end of day Friday", "10-23 17:00"),
        ("tomorrow", "10-21 09:00"),
        ("tomorrow at 10:30", "10-21 10:30"),
        ("tomorrow around 3pm", "10-21 15:00"),
        ("Friday at about 16:30", "10-23 16:30"),
        ("tomorrow after lunch", "10-21 12:00"),
        ("tomorrow, 9 a.m.", "10-21 09:00"),
        ("the day after tomorrow", "10-22 09:00"),
        ("today", "10-20 17:00"),
        ("tonight", "10-20 20:00"),
        ("tonight at 9", "10-20 21:00"),
        ("tonight at 12", "10-21 00:00"),
        ("tonight at 1:30", "10-21 01:30"),
        ("Friday night at 2am", "10-24 02:00"),
        ("tomorrow lunch at 11:30", "10-21 11:30"),
        ("tomorrow lunch at 1", "10-21 13:00"),
        ("tomorrow at 12", "10-21 12:00"),
        ("tomorrow afternoon at three", "10-21 15:00"),
        ("Friday at Ten Thirty", "10-23 10:30"),
        ("tomorrow at half past eleven", "10-21 11:30"),
        ("by four pm", "10-20 16:00"),
        ("this afternoon", "10-20 14:00"),
        ("by noon", "10-20 12:00"),
        ("by midnight", "10-20 23:59"),
        ("at 15", "10-20 15:00"),
        ("at 15.30", "10-20 15:30"),
        ("at 08:00", "10-21 08:00"),
        ("at 12am", "10-21 00:00"),
        ("in 2 hours", "10-20 11:30"),
        ("in an hour", "10-20 10:30"),
        ("in half an hour", "10-20 10:00"),
        ("in 1h30m", "10-20 11:00"),
        ("in an hour and a half", "10-20 11:00"),
        ("in 1.5 hours", "10-20 11:00"),
        ("in 3 days at 16:00", "10-23 16:00"),
        ("in two weeks", "11-03 09:30"),
        ("in 2 weeks on Friday", "11-06 09:00"),
        ("Friday in two weeks at 15:00", "11-06 15:00"),
        ("tomorrow at 12 midnight", "10-21 23:59"),
        ("in a month", "11-20 09:30"),
        ("2026-11-02", "11-02 09:00"),
        ("by 2026-11-02 14:00", "11-02 14:00"),
        ("by 2026-11-02T14:00:00", "11-02 14:00"),
        ("by 2026-11-02T03:00", "11-02 03:00"),
        ("by 2026-11-02T14:00Z", "11-02 15:00"),
        ("by 2026-11-02T14:00-05:00", "11-02 20:00"),
        ("by 14:00 UTC", "10-20 16:00"),
        ("tomorrow at 15:00 UTC+2", "10-21 15:00"),
        ("by 9am GMT-5", "10-20 16:00"),
        ("by 20:00 UTC+5:30", "10-20 16:30"),
        ("by Nov 3rd", "11-03 09:00"),
        ("by the 3rd of November at 4pm", "11-03 16:00"),
        ("by Fri 23 Oct 15:00", "10-23 15:00"),
        ("by Fri 2026-10-23 15:00", "10-23 15:00"),
        ("by the 5th", "11-05 09:00"),
        ("by 25/12", "12-25 09:00"),
        ("by 12/25/2026", "12-25 09:00"),
        ("by 25.12.2026", "12-25 09:00"),
        ("next week", "10-26 09:00"),
        ("next Monday", "10-26 09:00"),
        ("Wednesday next week", "10-28 09:00"),
        ("by the end of the week", "10-23 17:00"),
        ("by end of month", "10-31 17:00"),
        ("next session", "session"),
        ("in the next session", "session"),
        ("after the next commit", "commit"),
        ("at 3", "10-20 15:00 | 10-21 03:00"),
        ("Friday at 3:30", "10-23 03:30 | 10-23 15:30"),
        ("tomorrow at half past 3", "10-21 03:30 | 10-21 15:30"),
        ("by quarter past 4pm on Friday", "10-23 16:15"),
        ("Friday at a quarter to 1", "10-23 12:45"),
        ("Friday at quarter to 12 pm", "10-23 11:45"),
        ("by 01/02", "01-02 09:00 | 02-01 09:00"),
        ("Tuesday", "10-20 17:00 | 10-27 09:00"),
        ("next Friday", "10-23 09:00 | 10-30 09:00"),
        ("by 2026-02-30", "There is no such time as “2026-02-30”."),
        ("by 31/31", "There is no such time as “31/31”."),
        ("at 25:00", "There is no such time as “25:00”."),
        ("by Monday 2026-10-23", "There is no such time as “Monday 2026-10-23”."),
        ("by 2026-10-19", "“2026-10-19” has passed."),
        ("today 08:00", "“today 08:00” has passed."),
        ("in 0 weeks", "“in 0 weeks” has passed."),
        ("in 0 min", "“in 0 min” has passed."),
        ("by 3pm PST", "“3pm PST” names a zone, and I read only local time and UTC."),
        ("by 3pm Pacific", "“3pm Pacific” names a zone, and I read only local time and UTC."),
        ("by 15:00 New York time", "“15:00 New York time” names a zone, and I read only local time and UTC."),
    ],
)
def test_a_phrase_is_read_as_meant(phrase, meant):
    assert read(f"send the schema {phrase}") == ("send the schema", meant)


@pytest.mark.parametrize(
    ("text", "what", "meant"),
    [
        ("Tomorrow, send the schema", "send the schema", "10-21 09:00"),
        ("send the schema by Friday to the reviewers", "send the schema to the reviewers", "10-23 09:00"),
        ("prepare Monday's demo by Friday", "prepare Monday's demo", "10-23 09:00"),
        ("look at 3 flaky tests tomorrow", "look at 3 flaky tests", "10-21 09:00"),
        ("review PR 12 tomorrow", "review PR 12", "10-21 09:00"),
        ("look at 3 flaky tests", "look at 3 flaky tests", ""),
        ("merge 1/2 of the branches", "merge 1/2 of the branches", ""),
        ("fix ws.py:42", "fix ws.py:42", ""),
        ("release 1.2.3", "release 1.2.3", ""),
        ("pay on the 15th of next month", "pay on the 15th of next month", ""),
        ("order lunch", "order lunch", ""),
        ("by Friday send the notes from Monday", "send the notes from Monday", "10-23 09:00"),
        ("reply a week from Friday", "reply a week from Friday", ""),
        ("reply 2 days before Nov 3", "reply 2 days before Nov 3", ""),
        ("call Friday between 2 and 3pm", "call Friday between 2 and 3pm", ""),
    ],
)
def test_only_the_time_is_taken_from_the_words(text, what, meant):
    assert read(text) == (what, meant)


def test_hours_are_elapsed_and_days_follow_the_wall_clock_when_summer_time_ends():
    eve = "2026-10-24T23:00"
    assert read("x in 6 hours", eve)[1] == "10-25 04:00"
    assert read("x in 1 day", eve)[1] == "10-25 23:00"
    assert read("x Monday 15:00", eve)[1] == "10-26 15:00"
    assert read("x in 10 minutes", "2026-10-25T02:30+01:00")[1] == "10-25 02:40"


def test_an_hour_that_summer_time_skips_becomes_one_that_exists():
    assert read("x tomorrow 02:30", "2027-03-27T12:00")[1] in ("03-28 03:30", "03-28 01:30")


@settings(max_examples=100)
@given(st.lists(st.sampled_from(WORDS.split())))
def test_any_words_give_a_future_time_a_choice_or_a_reason(words):
    now, phrase = datetime.fromisoformat(TUESDAY).astimezone(), time_phrases.split(" ".join(words)).when
    found = when.read(phrase, now)
    assert all(at > now for at in found.times)
    assert bool(phrase) == bool(found.times or found.occasion or found.trouble)


def test_tonight_said_after_midnight_is_the_same_night():
    assert read("stop the job tonight at 2", "2026-10-21T00:30") == ("stop the job", "10-21 02:00")


@pytest.mark.parametrize("text", ["take a look at one", "send it by Friday week", "send it a week on Friday"])
def test_words_that_only_look_like_a_near_time_give_none(text):
    assert read(text) == (text, "")
