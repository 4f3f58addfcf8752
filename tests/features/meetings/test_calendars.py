import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from pair import limits
from pair.features.meetings import calendars
from tests.support.agenda import SAVED_AS, calendar, event

SAMPLES = Path(__file__).parent / "calendars"
START = datetime(2026, 10, 26, tzinfo=UTC)
# In UTC. Europe left summer time on the 25th, and America does on the 1st.
EXPECTED = {
    "google": [
        "10-26 13:30 15 Standup",
        "10-28 18:00 15 Standup",
        "10-30 all day Release day",
        "10-30 17:00 60 Schema review: orders, refunds and the long tail of everything else",
        "11-02 14:30 15 Standup",
        "11-03 14:30 15 Standup",
    ],
    "outlook": [
        "10-26 18:00 30 Platform sync",
        "10-28 09:00 30 Übergabe",
        "10-29 12:30 30 Vendor call",
        "11-02 all day Offsite",
        "11-03 16:00 30 Platform sync",
    ],
    "apple": [
        "10-27 15:00 30 1:1",
        "10-28 all day Work anniversary",
        "10-29 12:00 45 Floating lunch talk",
        "10-30 16:00 60 Retro ☕",
    ],
}


@pytest.fixture(autouse=True)
def in_utc(zone):
    zone("UTC")


def read(*paths):
    return calendars.read([str(path) for path in paths], START, START + timedelta(days=10))


def listed(agenda):
    def span(one):
        return "all day" if one.all_day else f"{one.starts_at:%H:%M} {(one.ends_at - one.starts_at).seconds // 60}"

    return [f"{one.starts_at:%m-%d} {span(one)} {one.title}" for one in agenda.occurrences]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("maker", EXPECTED)
def test_an_export_is_read_however_it_was_saved(tmp_path, maker, saved_as):
    file = tmp_path / "calendar.ics"
    file.write_bytes(SAVED_AS[saved_as]((SAMPLES / f"{maker}.ics").read_text()))
    agenda = read(file)
    assert (listed(agenda), agenda.problems) == (EXPECTED[maker], [])
    assert all(one.is_meeting != one.all_day for one in agenda.occurrences)


def test_each_meeting_knows_the_last_of_its_name_that_took_place():
    previous = {one.title: one.previous_at for one in read(SAMPLES / "apple.ics").occurrences}
    assert previous["Retro ☕"] == datetime(2026, 9, 25, 15, tzinfo=UTC)
    assert previous["1:1"] == datetime(2026, 10, 19, 10, tzinfo=UTC)


def test_a_date_or_a_floating_time_is_on_the_local_clock(zone):
    zone("Asia/Tokyo")
    starts = {one.title: f"{one.starts_at.astimezone():%d %H:%M}" for one in read(SAMPLES / "apple.ics").occurrences}
    assert (starts["Work anniversary"], starts["Floating lunch talk"]) == ("28 00:00", "29 12:00")


def test_two_files_may_give_one_name_to_different_zones(tmp_path):
    outlook = (SAMPLES / "outlook.ics").read_text()
    (tmp_path / "a.ics").write_text(outlook)
    (tmp_path / "b.ics").write_text(outlook.replace("+0530", "+0900"))
    calls = [line for line in listed(read(tmp_path)) if "Vendor" in line]
    assert calls == ["10-29 09:00 30 Vendor call", "10-29 12:30 30 Vendor call"]


def test_a_folder_is_read_with_those_below_it_and_a_meeting_in_two_calendars_comes_once(tmp_path):
    for name in ("work/1.ics", "team/2.ICS", "team/.3.ics", "team/color"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        title = "Standup" if name[-5] in "12" else "Not a calendar's"
        (tmp_path / name).write_text(calendar(event(title, "20261027T100000", uid=name)))
    assert listed(read(tmp_path)) == ["10-27 10:00 30 Standup"]


def test_a_fold_inside_a_character_is_mended(tmp_path):
    (tmp_path / "a.ics").write_bytes(calendar(event("Café", "20261027T100000")).encode().replace(b"\xa9", b"\r\n \xa9"))
    assert listed(read(tmp_path)) == ["10-27 10:00 30 Café"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file or directory"),
        ("", "it is empty"),
        ("<!doctype html><title>Sign in</title>", "this is no calendar"),
        ("PK\3\4\0\0", "not a text file"),
        (calendar(event("Cut", "20261027T100000"))[:-30], "it is cut short"),
        (
            calendar(event("Odd", "20261027T100000").replace("DTSTART:2026", "DTSTART:x")),
            "“Odd” was left out: its DTSTART",
        ),
        (calendar(event("Far", "20261027T100000").replace("DTSTART", "DTSTART;TZID=Mars")), "zone, Mars, is unknown"),
        (calendar(event("Rule", "20261027T100000", "RRULE:FREQ=SOMETIMES")), "“Rule” was left out"),
        (calendar(event("Tick", "19700101T000000", "RRULE:FREQ=SECONDLY")), "by the minute or the second"),
        (calendar(event("Tock", "20260901T000000", "RRULE:FREQ=HOURLY")), "it repeats over 500 times"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_the_others_still_load(tmp_path, content, cause):
    bad = tmp_path / "bad.ics"
    if content is not None:
        bad.write_text(content)
    agenda = read(bad, SAMPLES / "apple.ics")
    [problem] = agenda.problems
    assert problem.startswith(f"{bad}: ") and cause in problem
    assert listed(agenda) == EXPECTED["apple"]


def test_a_bad_event_does_not_take_its_neighbours_with_it(tmp_path):
    bad = event("Odd", "20261027T100000").replace("DTSTART:2026", "DTSTART:x")
    (tmp_path / "a.ics").write_text(calendar(bad, event("Good", "20261027T110000")))
    assert listed(read(tmp_path)) == ["10-27 11:00 30 Good"]


def test_size_and_time_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CALENDAR_SECONDS", 0.3)
    (tmp_path / "endless.ics").write_text(calendar(event("Old", "00020101T000000", "RRULE:FREQ=HOURLY")))
    with (tmp_path / "huge.ics").open("wb") as huge:
        huge.truncate(limits.CALENDAR_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.ics")
    causes = [problem.partition(".ics: ")[2] for problem in read(tmp_path).problems]
    assert causes == [
        "its recurrences took over 0.3 s to work out.",
        "it is larger than 32 MB.",
        "this is not an ordinary file.",
    ]


@pytest.mark.parametrize(("zone_name", "at"), [("", "10:00"), (";TZID=America/New_York", "14:00")])
def test_a_series_that_ends_with_a_bare_date_includes_that_day(tmp_path, zone_name, at):
    series = event("Sync", "20261026T100000", "RRULE:FREQ=DAILY;UNTIL=20261027")
    (tmp_path / "a.ics").write_text(calendar(series.replace(":20261026T", f"{zone_name}:20261026T")))
    assert listed(read(tmp_path)) == [f"10-26 {at} 30 Sync", f"10-27 {at} 30 Sync"]


@pytest.mark.parametrize(
    ("name", "at"),
    [
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"', "09:00"),
        ("(GMT+01.00) Sarajevo/Warsaw/Zagreb", "09:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "14:00"),
        ('"(UTC-06:00) Central America"', "16:00"),
        ('"(UTC-07:00) Arizona"', "17:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "10:00"),
        ('"(UTC+09:00) 大阪、札幌、東京"', "01:00"),
        ('"(UTC-05:00) Somewhere"', None),
    ],
)
def test_outlooks_display_name_is_a_zone_unless_its_summer_time_is_in_doubt(tmp_path, name, at):
    far = f"BEGIN:VEVENT\nUID:1\nSUMMARY:Far\nDTSTART;TZID={name}:20261027T100000\nDURATION:PT30M\nEND:VEVENT\n"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\n{far}END:VCALENDAR\n")
    agenda = read(tmp_path)
    assert listed(agenda) == ([f"10-27 {at} 30 Far"] if at else [])
    assert bool(agenda.problems) == (at is None)


@pytest.mark.parametrize(
    ("name", "at"),
    [("W. Europe Standard Time", "09"), ('"tzone://Microsoft/Utc"', "10"), ("tzone://Microsoft/Utc", "10")],
)
def test_outlook_may_name_an_instance_by_its_midnight_and_leave_out_its_title(tmp_path, name, at):
    series = event("Sync", "20261026T100000", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20261027T000000", uid="1")
    moved = event("", "20261029T100000", "RECURRENCE-ID:20261028T000000", uid="1").replace("SUMMARY:\n", "")
    (tmp_path / "a.ics").write_text(calendar(series, moved).replace(":2026", f";TZID={name}:2026"))
    assert listed(read(tmp_path)) == [f"10-26 {at}:00 30 Sync", f"10-29 {at}:00 30 Sync"]


def test_an_instance_that_is_at_midnight_in_another_zone_is_that_instance(tmp_path):
    series = event("Sync", "20261026T170000", "RRULE:FREQ=DAILY;COUNT=2").replace(":2026", ";TZID=US/Pacific:2026")
    (tmp_path / "a.ics").write_text(calendar(series.replace("RRULE", "EXDATE:20261027T000000Z\nRRULE")))
    assert listed(read(tmp_path)) == ["10-28 00:00 30 Sync"]


def test_a_line_that_is_folded_at_a_lone_space_keeps_it(tmp_path):
    folded = (SAMPLES / "apple.ics").read_text().replace("Floating lunch talk", "Floating\n  \n lunch\n\t \n talk")
    (tmp_path / "a.ics").write_text(folded, newline="\r\n")

    assert "\n  \n" in folded
    assert listed(read(tmp_path / "a.ics")) == EXPECTED["apple"]


def test_a_meeting_that_the_calendars_owner_declined_is_left_out(tmp_path):
    events = [
        event(name, "20261027T100000", f"ATTENDEE;PARTSTAT=DECLINED:mailto:{name}@example.com")
        for name in ("Ann", "Bob")
    ]
    (tmp_path / "a.ics").write_text(calendar("X-WR-CALNAME:ann@example.com\n", *events))

    assert listed(read(tmp_path / "a.ics")) == ["10-27 10:00 30 Bob"]
