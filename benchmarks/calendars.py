"""What reading a large calendar and a long transcript costs."""

import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pair.features.meetings import calendars, transcript
from pair.language import findings
from pair.language.sentences import sentences

NOW = datetime(2026, 10, 20, tzinfo=UTC)


def _event(number: int, repeats: bool) -> str:
    start = NOW - timedelta(hours=7 * number)
    return (
        f"BEGIN:VEVENT\nUID:{number}\nSUMMARY:Meeting {number}\nDESCRIPTION:{'Join by video. ' * 40}\n"
        f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}\n"
        f"DTEND;TZID=Europe/Berlin:{start + timedelta(minutes=30):%Y%m%dT%H%M%S}\n"
        + "RRULE:FREQ=WEEKLY\n" * repeats
        + "END:VEVENT\n"
    )


def _calendar(*events: str) -> str:
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n"


def main() -> None:
    events = [_event(number, number % 100 == 0) for number in range(10_000)]
    with tempfile.TemporaryDirectory() as scratch:
        export, folder, talk = (Path(scratch, name) for name in ("export.ics", "folder", "talk.vtt"))
        export.write_text(_calendar(*events))
        folder.mkdir()
        for number, event in enumerate(events):
            (folder / f"{number}.ics").write_text(_calendar(event))
        for name, path in (("one export", export), ("a folder", folder)):
            began = time.process_time()
            agenda = calendars.read([str(path)], NOW, NOW + timedelta(days=2))
            seconds = time.process_time() - began
            print(f"10,000 events, 100 of them weekly, as {name}: {seconds:.1f} s, {len(agenda.problems)} problems")
        cue = "00:00:01.000 --> 00:00:04.000\n<v Host>The retry count was off by one, so I'll fix it today.</v>\n\n"
        talk.write_text("WEBVTT\n\n" + cue * 1000)
        began = time.process_time()
        findings.find(sentences(transcript.read(talk, talk.parent, ())))
        print(f"A transcript of 1,000 cues: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    main()
