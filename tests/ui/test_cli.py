"""`pair replay`, `pair last` and `pair states`, with no daemon."""

import io
import json
import os
import subprocess
import sys

import pytest

from pair.ui import cli
from tests.support.story import Story


@pytest.fixture
def pair(capsys, monkeypatch):
    """Runs the command line in this process, and gives its exit code, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pair", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture
def day(tmp_path):
    return Story(tmp_path / "story", plan=False).open("nvim").open("chat").pytest("test_backoff").say("/end")


def test_replay_prints_the_chat_or_json_and_leaves_the_users_data_alone(pair, day, home, tmp_path):
    script = tmp_path / "day.jsonl"
    script.write_text(day.text)

    code, chat, errors = pair("replay", script)
    entries = [json.loads(line) for line in pair("replay", script, "--json")[1].splitlines()]

    assert (code, errors, list(home.iterdir())) == (0, "", [])
    assert chat.splitlines()[-1] == "Tomorrow, first: fix test_backoff, in src/ws.py:42."
    created = {"type": "transition", "machine": "session", "id": 1, "from": None, "to": "open"}
    assert entries[0] == {"at": "2026-10-20T09:00:00", **created}
    assert {entry["surface"] for entry in entries if entry["type"] == "message"} == {"chat", "nvim"}


@pytest.mark.parametrize(
    ("on_terminal", "answer", "flags", "plays"),
    [(False, "y\n", (), False), (True, "\n", (), False), (True, "y\n", (), True), (False, "", ("--yes",), True)],
)
def test_a_script_that_runs_a_program_says_so_and_needs_a_yes(
    pair, tmp_path, monkeypatch, on_terminal, answer, flags, plays
):
    script, mark = tmp_path / "day.jsonl", tmp_path / "ran"
    day = Story(tmp_path, testOnSave={".": f"touch {mark}"}).save("src/ws.py").say("race on").ex(":Pair  MOVE\n1")
    script.write_text(day.text)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: on_terminal)

    code, _, errors = pair("replay", script, *flags)

    assert errors.split("\n")[1:3] == [
        f'  "testOnSave" runs: touch {mark}',
        "  'line 4 may run commands from the script: :Pair  MOVE\\n1'",
    ]
    assert (code == 0, mark.exists(), "Nothing was played" not in errors) == (plays,) * 3


def test_an_endless_script_is_refused(pair):
    assert pair("replay", "/dev/zero") == (
        1,
        "",
        "pair: /dev/zero is larger than 32 MB, the most that a script may be.\n",
    )


def test_a_step_that_cannot_be_played_is_one_line_with_its_number(pair, day, tmp_path):
    script = tmp_path / "day.jsonl"
    script.write_text(day.close("chat").close("chat").text)

    assert pair("replay", script) == (1, "", f"pair: {script}, line 7: no chat is open.\n")


def test_last_and_states_where_pair_has_not_been(pair, repo, monkeypatch):
    monkeypatch.chdir(repo)

    assert pair("last") == (1, "", "pair: There is no note for this project yet.\n")
    assert pair("states", "--json")[:2] == (0, "[]\n")


def test_last_and_states_read_the_project_of_the_folder(pair, day, monkeypatch):
    played = day.at("10:00").move("src/ws.py", 2).play()
    monkeypatch.setenv("PAIR_HOME", str(played.player.data))
    monkeypatch.chdir(played.player.root / "docs")

    assert pair("last")[1].splitlines() == played.said("'s end: ")[0].splitlines()[1:]
    place = {"file": str(played.player.root / "src/ws.py"), "line": 42}
    first = {"step": "fix test_backoff", "place": place, "code": "SETTING_42 = 42"}
    assert json.loads(pair("last", "--json")[1])["first"] == first
    assert pair("states")[1].splitlines()[:3] == [
        "session 2: active; next: rest at 2026-10-20 10:05:00",
        "  2026-10-20 10:00:00  new → open  (create)",
        "  2026-10-20 10:00:00  open → active  (act)",
    ]


@pytest.mark.parametrize("command", ["last", "states", "chat"])
def test_a_deleted_current_folder_is_named_as_the_cause(pair, command, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()

    assert pair(command) == (1, "", "pair: The current folder no longer exists.\n")


def test_an_ascii_locale_is_named_as_the_cause(tmp_path):
    (script := tmp_path / "day.jsonl").write_text('{"project": "café"}\n')
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    ran = subprocess.run(
        [sys.executable, "-m", "pair", "replay", script], env=ascii_only, capture_output=True, check=False
    )

    assert ran.returncode == 1
    assert ran.stderr.startswith(b"pair: This locale cannot spell")
