"""Each file that Pair reads gives a result or one line that says why not."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

from pair import config, paths
from pair.errors import PairError
from pair.features.meetings import calendars, transcript
from pair.features.meetings.occurrence import Agenda
from pair.language import findings
from pair.language.sentences import sentences
from pair.privacy.plain import plain
from pair.privacy.private import is_private
from pair.replay import script
from pair.replay.player import play
from pair.ui.cli import root
from tests.support.fuzzing import ends, files_like, fuzz, json_lines, mutated, spoiled

SAMPLES = Path(__file__).parents[1] / "features/meetings"
NOW = datetime(2026, 10, 20, 9, tzinfo=UTC)


def samples(folder):
    return [file.read_bytes() for file in sorted((SAMPLES / folder).iterdir())]


@contextmanager
def result_or_reason():
    try:
        with ends():
            yield
    except PairError as error:
        assert str(error).strip()
        assert "bug of its own" not in str(error)


ENTRY = {"session": "monday", "at": "2026-10-19T09:00:00+00:00", "author": "Test"}
ENTRIES = [
    {"id": "g", "kind": "goal", "text": "reconnect after sleep", **ENTRY},
    {"id": "c", "kind": "chat", "speaker": "you", "text": "We go with SQLite.", "goal": "reconnect", **ENTRY},
    {"id": "d", "kind": "decision", "text": "SQLite", "cites": ["c"], "quote": "SQLite", "supersededBy": "r", **ENTRY},
    {"id": "r", "kind": "rejection", "text": "Redis", "reason": "a server", "commit": "abc", "section": "x", **ENTRY},
    {"id": "q", "kind": "question", "text": "Why?", "answer": "So.", "closedAt": "2026-10-19T10:00:00Z", **ENTRY},
]


@fuzz(12)
@given(raw=files_like(ENTRIES))
def test_an_import_is_whole_or_nothing_and_can_be_shown_and_exported(raw, repo, monkeypatch):
    def pair(*arguments, given=None):
        return CliRunner().invoke(root, arguments, given, catch_exceptions=False, standalone_mode=False).stdout

    def stored():
        with closing(sqlite3.connect(paths.database_file())) as database:
            return database.execute("SELECT count(*) FROM entry").fetchone()[0]

    monkeypatch.chdir(repo)
    file = repo / "memory.jsonl"
    if not file.exists():
        file.write_bytes(json_lines(ENTRIES))
        pair("memory", "import", file.name)
    with closing(sqlite3.connect(paths.database_file())) as database, database:
        database.execute("DELETE FROM entry")
    file.write_bytes(raw)
    with ends():
        try:
            said = pair("memory", "import", file.name)
        except PairError as error:
            assert ("Nothing was imported" in str(error), stored()) == (True, 0)
            return
        assert said.startswith(f"Imported {stored()} ")
        shown = pair("memory") + pair("recall", "sqlite")
        assert plain(shown) == shown
        pair("memory", "export", "--all", file.name)
        assert pair("memory", "import", file.name).startswith("Imported 0 entries.")


@fuzz(20)
@given(raw=mutated(samples("calendars")))
def test_a_calendar_gives_meetings_or_problems(raw, tmp_path):
    (tmp_path / "work.ics").write_bytes(raw)
    with ends():
        agenda = calendars.read([str(tmp_path / "work.ics")], NOW, NOW + timedelta(days=7))
    assert Agenda.model_validate_json(agenda.model_dump_json()) == agenda
    assert all(one.starts_at < one.ends_at and plain(one.title) == one.title for one in agenda.occurrences)


@fuzz(30)
@given(raw=mutated(samples("transcripts"), 40_000), name=st.sampled_from(["call.txt", "call.vtt"]))
@example(raw=(b"10:00:35 From" + b" " * 3900 + b"x\n") * 10, name="call.txt")
def test_a_transcript_gives_lines_and_findings(raw, name, tmp_path):
    (tmp_path / name).write_bytes(raw)
    with result_or_reason():
        lines = transcript.read(tmp_path / name, tmp_path, ())
        assert all(plain(text) == text for line in lines for text in (line.text, line.citation))
        findings.find(sentences(lines))


MODEL = {"api": "openai", "baseUrl": "http://127.0.0.1:9/v1", "model": "m", "contextWindow": 4096, "timeoutSeconds": 9}
CONFIG = {
    "model": {**MODEL, "apiKeyEnv": "KEY"},
    "watcherModel": {**MODEL, "apiKeyFile": "~/key"},
    "level": "quiet",
    "autoTune": True,
    "board": "shepherdr",
    "idleMinutes": 45,
    "pickUpAfterMinutes": 0,
    "sessionRoots": ["~/web"],
    "private": ["*.sql", "!a/[b].sql"],
    "testOnSave": {"~/web": "true"},
    "recall": {"meaning": False},
    "calendars": ["~/work.ics"],
    "racers": {"one": {"command": ["true"]}},
}


@fuzz(40)
@given(raw=spoiled(CONFIG).map(lambda one: json_lines([one])) | mutated([json_lines([CONFIG])], 8000))
def test_a_config_that_loads_can_be_used_and_kept(raw, tmp_path):
    file = tmp_path / "config.json"
    assert config.validate(CONFIG, "the sample").warnings == []
    file.write_bytes(raw)
    with result_or_reason():
        loaded = config.load(file).config
        assert is_private(".env", loaded.private)
        assert NOW + timedelta(minutes=loaded.idle_minutes + loaded.pick_up_after_minutes) > NOW
        file.write_text(loaded.model_dump_json(by_alias=True, exclude_unset=True))


AT = {"at": "2026-10-20T09:00:00"}
DAY = [
    {"project": "hookd", "branch": "fix/sleep", "files": {"ws.py": "TIMEOUT = 5\n"}, "config": {"board": None}},
    {"do": "open", "client": "nvim", "file": "ws.py", **AT},
    {"do": "open", "client": "chat", **AT},
    {"do": "edit", "file": "ws.py", "line": 1, "text": "TIMEOUT = 6", **AT},
    {"do": "save", "file": "ws.py", **AT},
    {"do": "run", "command": "make", "exit": 2, "output": "ws.py:1: error: no", "seconds": 1, **AT},
    {"do": "commit", "message": "Wait longer", **AT},
    {"do": "switch", "branch": "other", **AT},
    {"do": "write", "file": "new.py", "text": "", **AT},
    {"do": "diagnostic", "file": "ws.py", "line": 1, "text": "no", **AT},
    {"do": "ex", "text": "Pair goal wake up", **AT},
    {"do": "say", "text": "/end", "at": "2026-10-20T09:10:00"},
]


@fuzz(8)
@given(raw=files_like(DAY))
@example(raw=json_lines([DAY[0], {**DAY[4], "file": "\ud800"}]))
def test_a_script_is_played_or_refused(raw, tmp_path, caplog):
    with result_or_reason(), tempfile.TemporaryDirectory(dir=tmp_path) as scratch:
        day = script.parse(raw, "day.jsonl")
        del day.steps[40:]
        play(day, Path(scratch))
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []
