"""Races through the real daemon, which is killed, and the real command line."""

import json
import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

from pair.daemon import client, lock
from tests.support.races import (
    MISS,
    SOLVE,
    open_track,  # noqa: F401
)
from tests.support.repos import git
from tests.support.waiting import wait_for


def configure(track):
    (track.home / "config.json").write_text(json.dumps({"board": None, "racers": track.racers}))


def rows(track, query):
    with closing(sqlite3.connect(track.home / "sessions.sqlite")) as connection:
        return connection.execute(query).fetchall()


def order(track, text, **more):
    with client.Connection(60) as connection:
        connection.hello(str(track.repo), {**os.environ, **more})
        connection.request({"type": "command", "text": f"race {text}"})


def kill_daemon():
    os.kill(lock.holder(), signal.SIGKILL)
    wait_for(lambda: lock.holder() is None)


def pair(folder, *arguments, typed=""):
    return subprocess.run(["pair", "race", *arguments], cwd=folder, input=typed, capture_output=True, text=True)


def test_the_daemon_is_killed_in_every_state(track, monkeypatch):
    gate, checks = track.gate, track.scratch / "checks"
    track.program(
        "git",
        f'case " $*" in *" merge "*) {gate("merge")};; *" update-ref -m "*) {gate("take-back")};; esac\n'
        f'exec {shutil.which("git")} "$@"',
    )
    monkeypatch.setenv("PATH", track.path)
    monkeypatch.setenv(
        "CHECK_HOOK",
        f'echo "${{PWD##*[-/]}}" >> {checks}; case $PWD in *-base) {gate("baseline")};; *-1b) {gate("check")};;'
        f" {track.repo}) if ! test -e {track.scratch}/proof.open; then {gate('proof')}; exit 1; fi;; esac",
    )
    track.racer("A", f"{gate('a')}; {SOLVE}", SOLVE).racer("B", f"{gate('b')}; {MISS}")
    configure(track)

    def kill_in(state, at=None):
        wait_for(lambda: rows(track, "select state from race") == [(state,)] and (at is None or track.reached(at)))
        kill_daemon()
        assert rows(track, "select state from race") == [(state,)]

    def survive(state, at):
        kill_in(state, at)
        client.start()
        track.open(at)

    client.start()
    setup = f"case $PWD in *-1a) {gate('setup')};; esac"
    order(track, shlex.join(track.arguments("--yes", "--rounds", "1", "--setup", setup)), AGENT_KEY="open-sesame")
    kill_in("confirming", "baseline")
    track.open("baseline")
    client.start()
    # The key went with the first daemon.
    kill_in("blocked")
    assert "Resume from a shell with AGENT_KEY" in rows(track, "select reason from race")[0][0]
    client.start()
    order(track, "resume")
    survive("briefing", "setup")
    # One racer finishes while there is no daemon, and the other is still at work for the next.
    wait_for(lambda: track.reached("b"))
    kill_in("racing", "a")
    track.open("a")
    wait_for(lambda: list(track.home.glob("races/*/racer-1a/ended")))
    client.start()
    track.open("b")
    survive("judging", "check")
    survive("merging", "merge")
    survive("proving", "proof")
    survive("proving", "take-back")
    kill_in("held")
    assert (track.head, git(track.repo, "status", "--short"), track.leftovers()) == (track.base, "", [])
    client.start()
    order(track, "resume")
    kill_in("met")

    status = json.loads(pair(track.repo, "status", "--json").stdout)
    assert [(one["winner"], one["outcome"]) for one in status["rounds"]] == [("A", "disproved"), ("A", "kept")]
    assert [attempt["check"]["exit"] for attempt in status["rounds"][0]["attempts"]] == [0, 1]
    assert (track.starts("A"), track.starts("B")) == (2, 2)
    assert checks.read_text().split() == ["base", "base", "1a", "1b", "quiz", "2a", "2b", "quiz"]
    assert rows(track, "select state from task") == [("completed",)]
    assert (git(track.repo, "rev-parse", "HEAD^"), track.leftovers(), lock.holder()) == (track.base, [], None)


def test_the_command_line_asks_waits_and_exits_by_the_goal(track, tmp_path):
    configure(track.racer("A", MISS, SOLVE).racer("B", MISS))

    outside = pair(tmp_path, *track.arguments("--yes"))
    assert (outside.returncode, outside.stderr) == (1, f"pair: {tmp_path} is not in a git repository.\n")
    assert lock.holder() is None
    met = pair(track.repo, *track.arguments("--yes", "--check", "true"))
    assert (met.returncode, met.stderr) == (1, "pair: The goal is already met: the check passes.\n")
    unanswered = pair(track.repo, *track.arguments())
    assert (unanswered.returncode, track.starts("A")) == (1, 0) and "--yes" in unanswered.stderr
    lines = f"{track.line()}\n/race stop\n"
    chat = subprocess.run(["pair", "chat", "--plain"], cwd=track.repo, input=lines, capture_output=True, text=True)
    assert "/race yes starts it" in chat.stdout

    held = pair(track.repo, *track.arguments("--wait", "--rounds", "1"), typed="y\n")
    assert held.returncode == 1 and "Round 1 of 1: no winner." in held.stdout and "`pair race resume`" in held.stdout
    assert pair(track.repo, "note", "-O2", "is", "fine", "/race stop").returncode == 0
    assert "-O2 is fine /race stop\n" in pair(track.repo, "status").stdout
    resumed = pair(track.repo, "resume", "--wait")
    assert resumed.returncode == 0 and "Round 2 of 2: A wins." in resumed.stdout and "Round 1" not in resumed.stdout
    assert "-O2 is fine" in track.brief("A", 2) and track.leftovers() == []
