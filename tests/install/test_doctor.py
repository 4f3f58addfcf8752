import contextlib
import json
import os
import signal
import socket
import sqlite3
import subprocess

import pytest

from pair import paths
from pair.daemon import client, lock
from pair.install import doctor
from pair.models import database, migrations
from tests.support.model_server import ModelServer, Scripted


@pytest.fixture
def put_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def put(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return put


def configure(**keys):
    paths.config_file().write_text(json.dumps(keys))


def run_doctor(*flags):
    return subprocess.run(["pair", "doctor", *flags], capture_output=True, text=True)


@pytest.mark.neovim
def test_a_fresh_machine_only_warns_and_nothing_is_started_or_made(home):
    ran = run_doctor("--json")

    checks = {check["name"]: check for check in json.loads(ran.stdout)["checks"]}
    assert (ran.returncode, ran.stderr) == (0, "")
    assert {name for name, check in checks.items() if check["status"] != "ok"} == {"plugin", "shell-hook"}
    assert checks["plugin"]["mend"] == "Run `pair setup`."
    assert list(home.iterdir()) == []


def test_a_failure_is_shown_with_its_mend_and_exits_1(put_program):
    put_program("nvim", "echo NVIM v0.9.5")
    paths.config_file().write_text('{\n"level": "loud"}')

    ran = run_doctor()

    assert (ran.returncode, ran.stderr) == (1, "pair: Needs mending: neovim, config.\n")
    assert "is 0.9.5" in ran.stdout
    assert "neovim.io" in ran.stdout
    assert "line 2" in ran.stdout


@pytest.mark.parametrize(("version", "status"), [("2.30.2", "fail"), ("2.31.0", "ok"), ("3.0.1 (Apple Git-1)", "ok")])
def test_git_must_take_settings_from_the_environment(put_program, version, status):
    put_program("git", f"echo 'git version {version}'")

    assert doctor.check_git().status == status


def test_an_unknown_key_warns():
    configure(levle="quiet")

    status, text, _ = doctor.check_config()

    assert status == "warn"
    assert 'The nearest is "level"' in text


@pytest.mark.neovim
@pytest.mark.parametrize("lua", ['error("boom")', "while true do end"])
def test_a_plugin_that_raises_or_hangs_fails(tmp_path, monkeypatch, lua):
    (tmp_path / "plugin").mkdir()
    (tmp_path / "plugin/pair.lua").write_text(lua)
    monkeypatch.setattr(paths, "nvim_folder", lambda: tmp_path)
    monkeypatch.setattr(doctor, "_NEOVIM_SECONDS", 1)

    assert doctor.check_plugin().status == "fail"


def test_a_folder_that_others_can_read_warns(home):
    home.chmod(0o755)

    assert doctor.check_folders() == ("warn", f"Not for you alone: {home}.", f"Run `chmod go-rwx {home}`.")


def test_the_database_sound_newer_and_damaged():
    file = paths.database_file()
    database.connect(file).close()
    assert doctor.check_database().status == "ok"
    sound = file.read_bytes()

    with contextlib.closing(sqlite3.connect(file)) as newer:
        newer.execute(f"PRAGMA user_version = {migrations.VERSION + 1}")
    assert "newer Pair" in doctor.check_database().text

    for damaged in (b"junk" * 2000, sound[:-4096] + b"\xff" * 4096):
        file.write_bytes(damaged)
        status, text, _ = doctor.check_database()
        assert status == "fail"
        assert text.startswith(f"{file} is damaged")
        assert file.read_bytes() == damaged


def test_a_frozen_daemon_fails_and_uninstall_stops_it(monkeypatch):
    pid = client.start()["pid"]
    assert doctor.check_daemon() == ("ok", f"Running, as process {pid}.", None)

    monkeypatch.setattr(client.Connection.__init__, "__defaults__", (0.2,))
    os.kill(pid, signal.SIGSTOP)
    try:
        assert doctor.check_daemon().status == "fail"
    finally:
        os.kill(pid, signal.SIGCONT)

    subprocess.run(["pair", "uninstall"], check=True, stdin=subprocess.DEVNULL, capture_output=True)
    assert lock.holder() is None


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_the_model_gets_one_small_real_call(api, monkeypatch):
    monkeypatch.setenv("MY_KEY", "a-key")
    with ModelServer("OK", Scripted("model 'llama' not found", status=404), model="models/qwen", api=api) as server:
        # Gemini lists a model under another name, Anthropic's list is paged, and Groq turns urllib away.
        configure(model=server.config | {"model": "qwen", "apiKeyEnv": "MY_KEY"})
        assert doctor.check_model().status == "ok"
        [request] = server.requests
        assert request.body["max_tokens"] == 16 and api in request.headers["user-agent"].lower()

        configure(model=server.config | {"model": "llama", "apiKeyEnv": "MY_KEY"})
        status, _, mend = doctor.check_model()
        assert status == "fail"
        assert "models/qwen" in mend

        configure(model=server.config | {"apiKeyEnv": "UNSET_KEY"})
        status, text, _ = doctor.check_model()
        assert status == "fail"
        assert "UNSET_KEY" in text


def test_a_server_on_this_machine_is_asked_past_the_proxy(monkeypatch):
    with ModelServer("OK") as server, ModelServer(model="the proxy's") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        # As OLLAMA_HOST often has it.
        configure(model=server.config | {"baseUrl": server.config["baseUrl"].replace("127.0.0.1", "0.0.0.0")})

        assert doctor.check_model().status == "ok"


def test_a_model_that_is_down_fails_without_showing_its_password():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    configure(model={"baseUrl": f"http://me:hunter2@127.0.0.1:{port}/v1", "model": "qwen"})

    finding = doctor.check_model()

    assert finding.status == "fail"
    assert "hunter2" not in str(finding)


def test_the_board_is_checked_only_when_installed(put_program):
    configure(board="my-board")
    assert doctor.check_board() is None
    put_program("my-board", "echo []")
    assert doctor.check_board().status == "ok"
    put_program("my-board", "exit 3")
    assert doctor.check_board().status == "warn"


@pytest.mark.parametrize(("auc", "status"), [(0.79, "warn"), (0.8, "ok")])
def test_the_watchers_self_check_is_shown(home, auc, status):
    assert doctor.check_watcher() is None
    configure(watcherModel={"baseUrl": "http://127.0.0.1:9/v1", "model": "qwen"})
    assert "takes its self-check" in doctor.check_watcher().text
    assert not paths.database_file().exists()

    with contextlib.closing(database.connect(paths.database_file())) as connection:
        connection.execute("INSERT INTO watchercheck VALUES ('qwen at http://127.0.0.1:9/v1', ?, '2026-10-20')", [auc])
    finding = doctor.check_watcher()
    assert (finding.status, f"AUC {auc:.2f}" in finding.text) == (status, True)


@pytest.mark.parametrize(("passed", "status", "words"), [(True, "ok", "words and checks"), (False, "warn", "chooses")])
def test_whether_the_model_may_word_is_shown(home, passed, status, words):
    configure(model={"baseUrl": "http://127.0.0.1:9/v1", "model": "qwen"})
    assert "takes a short exam" in doctor.check_wording().text

    with contextlib.closing(database.connect(paths.database_file())) as connection:
        connection.execute("INSERT INTO standing VALUES ('qwen at http://127.0.0.1:9/v1', 11, 12, ?, '2026')", [passed])
    finding = doctor.check_wording()
    assert (finding.status, "11 of 12" in finding.text, words in finding.text) == (status, True, True)
