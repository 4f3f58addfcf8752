"""Programs that Pair runs: how they fail to start, and that none outlives the wait or its owner."""

import asyncio
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pair.processes import identity
from pair.processes.run import capture
from tests.support.service import InProcess
from tests.support.waiting import wait_for

# One in the shell's group, one in a group of its own, and one in a session of its own.
FAMILY = f"""
note='echo $$ >> pids; exec sleep 80'
sh -c "$note" &
for escape in setpgrp setsid; do
  {sys.executable} -S -c "import os, sys; os.$escape(); os.execlp('sh', 'sh', '-c', sys.argv[1])" "$note" &
done
wait
"""


def family(folder):
    pids = folder / "pids"
    wait_for(lambda: pids.exists() and len(pids.read_text().split()) == 3)
    return [(pid, identity.began(pid)) for pid in map(int, pids.read_text().split())]


def test_a_cancelled_program_takes_all_that_it_started(tmp_path):
    async def cancel():
        running = asyncio.create_task(capture(["sh", "-c", FAMILY], tmp_path, 60))
        started = await asyncio.to_thread(family, tmp_path)
        running.cancel()
        await asyncio.wait([running])
        return started

    started = asyncio.run(cancel())
    wait_for(lambda: not any(identity.is_running(*one) for one in started))


@pytest.mark.parametrize("turns_of_the_loop", range(1, 5))
def test_a_loop_can_end_while_a_program_is_starting(turns_of_the_loop):
    async def leave():
        running = asyncio.create_task(capture(["sleep", "80"], None, 60))
        for _ in range(turns_of_the_loop):
            await asyncio.sleep(0)
        return running

    assert asyncio.run(leave()).cancelled()


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_cancelled_routine_takes_what_its_earlier_steps_left(home, repo, monkeypatch, is_killed):
    steps = [("sleep 80 >/dev/null 2>&1 & echo $! > server", "."), ("touch second; sleep 80", ".")]

    async def cancel():
        async with InProcess(home, repo) as daemon:
            with closing(sqlite3.connect(home / "sessions.sqlite")) as db, db:
                db.execute(
                    "INSERT INTO routine (project_id, state, name, steps, learned, cites, seal, proposed_at)"
                    " VALUES (1, 'proposed', 'serve', ?, '[]', '[]', '', '2026-10-20 09:00:00')",
                    [json.dumps(steps)],
                )
            await daemon.say("/routine accept")
            await daemon.say("/routine run")
            await daemon.until((repo / "second").exists)
            pid = int((repo / "server").read_text())
            server = pid, identity.began(pid)
            if is_killed:
                # A daemon that is killed clears nothing away.
                with monkeypatch.context() as patch:
                    patch.setattr("pair.features.routines.jobs.end_marked", lambda *_: None)
                    await daemon.restart()
            assert identity.is_running(*server)
            await daemon.say("/cancel")
            await daemon.drain()
            return server

    server = asyncio.run(cancel())
    wait_for(lambda: not identity.is_running(*server))


def test_a_killed_owner_takes_what_runs_and_spares_what_a_finished_command_left(tmp_path):
    script = (
        "import asyncio, sys; from pair.processes.run import capture\n"
        "for line in sys.argv[1:]: asyncio.run(capture(['sh', '-c', line], None, 60))"
    )
    serve = "sleep 80 >/dev/null 2>&1 & echo $! > server"
    with subprocess.Popen([sys.executable, "-c", script, serve, FAMILY], cwd=tmp_path) as owner:
        try:
            started = family(tmp_path)
        finally:
            owner.kill()
    pid = int((tmp_path / "server").read_text())
    server = pid, identity.began(pid)
    wait_for(lambda: not any(identity.is_running(*one) for one in started))
    assert identity.is_running(*server)
    subprocess.run(["kill", str(pid)], check=True)


def test_a_program_that_cannot_start_is_told_from_one_that_fails(tmp_path):
    (tmp_path / "tool").write_text("#!/bin/sh\ncat; echo $1; exit 127\n")

    def run(*argv, **env):
        return asyncio.run(capture(argv, tmp_path, 60, env))

    with pytest.raises(FileNotFoundError):
        run("tool")
    with pytest.raises(PermissionError):
        run("./tool")
    (tmp_path / "tool").chmod(0o700)
    assert run("./tool", "$(x)") == (127, b"$(x)\n", b"")
    assert run("tool", "-x", PATH="/bin:/usr/bin:.") == (127, b"-x\n", b"")
