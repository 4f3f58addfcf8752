"""`pair stats` and `pair today`, with the daemon down."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from click.testing import CliRunner

from pair import paths
from pair.git.project import identify
from pair.models import database
from pair.models.ledger import Booking
from pair.models.project import settle_project
from pair.models.remark import Moment, Remark
from pair.models.session import ActiveHour, Session
from pair.ui.cli.stats import stats, today

NOW = datetime(2026, 10, 20, 12).astimezone(UTC)


class History:
    def __init__(self, db, folder):
        folder.mkdir()
        (folder / "pyproject.toml").touch()
        self.db, self.folder = db, folder
        session = Session(
            project_id=settle_project(db, identify(folder, ())).id, started_at=NOW, active_at=NOW, counted_until=NOW
        )
        self._ids = {"project_id": session.project_id, "session_id": self._add(session).id}

    def _add(self, row):
        self.db.add(row)
        self.db.commit()
        return row

    def active(self, seconds, hours_ago=1):
        self._add(ActiveHour(**self._ids, hour=NOW - timedelta(hours=hours_ago), seconds=seconds))

    def remarks(self, trigger, *states, days_ago=0, rated_after=60, **fields):
        at = NOW - timedelta(days=days_ago, minutes=5)
        moment = self._add(Moment(**self._ids, trigger=trigger, key="", evidence="", words="", offered_at=at))
        for state in states:
            times = {"shown_at": at, "rated_at": at + timedelta(seconds=rated_after)}
            self._add(
                Remark(**self._ids, **times, **fields, moment_id=moment.id, trigger=trigger, text="", state=state)
            )

    def book(self, at, text):
        self._add(Booking(**self._ids, at=at, kind="said", text=text, file="ws.py", line=2))


@pytest.fixture
def hookd(tmp_path, monkeypatch):
    db = database.writer(paths.database_file())
    with time_machine.travel(NOW, tick=False):
        history = History(db, tmp_path / "hookd")
        monkeypatch.chdir(history.folder)
        yield history
    database.close(db)


def printed(command, *arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_format(hookd):
    for hour in range(1, 5):
        hookd.active(3600, hour)
    hookd.remarks("repeated_error", *["useful"] * 4)
    hookd.remarks("drift", "noise", "ignored", "ignored", "waiting")
    hookd.remarks("drift", "noise", rated_after=10, repeated=True)
    # Bars and the budget follow the last 30 days, whatever span is shown.
    hookd.remarks("repeated_error", "useful", days_ago=8)
    hookd.remarks("drift", "noise", "noise", days_ago=29)
    hookd.remarks("drift", *["useful"] * 9, days_ago=30)
    assert printed(stats).splitlines()[:-1] == [
        "Last 7 days, all projects: 4.0 h of active pairing, 9 unasked remarks (2.3 per hour)",
        "useful 4 · dismissed 2 · ignored 2 · waiting 1 · kept 50%",
        "trigger         remarks  per hour  useful  dismissed  ignored  kept  bar",
        "repeated_error        4       1.0       4          0        0  100%  5 (-1)",
        "drift                 5       1.3       0          2        2    0%  8 (+2)",
        "Budget at level normal: at most 5 remarks per hour, 4 min apart (the level's default: 6, 3 min)",
        "Tue 10-20  ████████████████   4.0 h  kept 50%",
        "Repeated: 11% · false interruptions (noise within 10 s): 11%",
    ]
    data = json.loads(printed(stats, "--json", "--days", "9"))
    assert (data["remarks"], data["triggers"]["drift"]["bar"], data["budget"]["gapSeconds"]) == (10, 8, 240)


@pytest.mark.parametrize(("seconds", "rate"), [(359, ""), (360, " (10.0 per hour)")])
def test_rates_appear_from_six_active_minutes_and_seen_is_no_verdict(hookd, seconds, rate):
    hookd.active(seconds)
    hookd.remarks("stall", "seen")
    assert printed(stats).splitlines()[:2] == [
        f"Last 7 days, all projects: 0.1 h of active pairing, 1 unasked remark{rate}",
        "useful 0 · dismissed 0 · ignored 0 · seen 1 · waiting 0 · kept -",
    ]


def test_only_the_latest_20_of_a_trigger_tune_it(hookd):
    hookd.remarks("stall", *["noise"] * 5, days_ago=2)
    hookd.remarks("stall", *["useful"] * 16, days_ago=1)
    hookd.remarks("stall", *["noise"] * 9, days_ago=3)
    assert json.loads(printed(stats, "--json"))["triggers"]["stall"]["bar"] == 5


def test_project_says_which_parts_are_its_own(hookd, tmp_path):
    other = History(hookd.db, tmp_path / "shop")
    hookd.remarks("stall", *["useful"] * 5)
    other.remarks("drift", *["noise"] * 10)
    here = printed(stats, "--project")
    assert here.startswith("Last 7 days, hookd: 0.0 h of active pairing, 5 unasked remarks\n")
    assert "0     -  8 (+2)\nBudget at level normal: at most 5 " in here
    assert "This project's own: the bar of stall; the rest follows all projects." in here
    assert "own: the bar of drift, the budget;" in printed(stats, "--project", str(other.folder))


def test_today_is_the_local_day(hookd):
    assert printed(today) == "Nothing in the ledger today.\n"
    hookd.book(NOW - timedelta(hours=12, seconds=1), "last night")
    hookd.book(NOW - timedelta(hours=12), "at midnight")
    assert printed(today) == "00:00 said     at midnight\n"
    midnight, place = datetime(2026, 10, 20).astimezone().isoformat(), {"file": str(Path.cwd() / "ws.py"), "line": 2}
    assert json.loads(printed(today, "--json")) == [
        {"at": midnight, "kind": "said", "text": "at midnight", "place": place, "remark": None}
    ]


def test_a_fresh_machine_has_no_figures(repo, monkeypatch):
    monkeypatch.chdir(repo)
    assert printed(stats).startswith("Last 7 days, all projects: 0.0 h of active pairing, 0 unasked remarks\n")
    assert printed(today, "--json").strip() == "[]"
