"""An investigation whose daemon is killed."""

import os
import signal
import subprocess

from pair.daemon import lock
from pair.processes import identity
from tests.support.waiting import wait_for


def test_its_run_dies_with_the_daemon_and_the_next_daemon_takes_it_up(home, repo, tmp_path):
    pids = tmp_path / "pids"
    pids.touch()
    (repo / "check.sh").write_text(f"echo $$ >> {pids}; exec sleep 80\n")

    def say(line):
        subprocess.run(["pair", "chat", "--plain"], input=line, text=True, cwd=repo, check=True, capture_output=True)

    def started(number):
        pid = int(wait_for(lambda: pids.read_text().split()[number:])[0])
        return pid, identity.began(pid)

    say("/investigate sh check.sh")
    orphan, daemon = started(0), lock.holder()
    os.kill(daemon, signal.SIGKILL)
    wait_for(lambda: lock.holder() is None and not identity.is_running(*orphan))
    say("/runs")
    again = started(1)
    say("/cancel")
    wait_for(
        lambda: not (identity.is_running(*again) or list(home.glob("worktrees/*")) or list(repo.glob(".git/worktrees")))
    )
