"""A project to race in, racers that are shell scripts of the test's own, and a daemon in this process."""

import asyncio
import contextlib
import os
import shlex
import sys
from datetime import UTC, datetime

import psutil
import pytest

from pair.search.store import Draft, add_knowledge
from tests.support.repos import git, make_repo
from tests.support.service import InProcess

FILES = {
    "answer.txt": "wrong\n",
    "notes.txt": "one\n",
    "cost.txt": "100\n",
    "tests/test_answer.txt": "right\n",
    # CHECK_HOOK lets a test act while the check runs.
    "check.sh": 'eval "$CHECK_HOOK"\necho "cost: $(cat cost.txt)"\ngrep -qxf tests/test_answer.txt answer.txt\n',
}
SOLVE = "echo right > answer.txt"
SOLVE_AT_LENGTH = "printf 'right\\nand\\nmore\\n' > answer.txt"
MISS = "echo nearly > answer.txt"
ROUND = ["briefing", "racing", "judging"]
WON = [*ROUND, "merging", "proving"]
METRIC = "--metric", r"cost: (\d+)", "--below", "30"


class Track:
    def __init__(self, scratch, home):
        self.scratch, self.home = scratch, home
        self.repo = make_repo(scratch / "quiz", FILES)
        self.base = self.head
        self.racers = {}

    def racer(self, name, *rounds):
        """Each round's script; the last one serves all later rounds. Its briefs and its starts are recorded."""
        cases = "".join(f"{number}) {script};;\n" for number, script in enumerate(rounds[:-1], 1))
        starts = self.scratch / f"{name}.starts"
        (self.scratch / f"{name}.sh").write_text(
            f"echo $$ >> {starts}\nround=$(grep -c . {starts})\ncat > {self.scratch}/{name}.brief$round\n"
            f'cmp "$PAIR_BRIEF" {self.scratch}/{name}.brief$round || exit 9\n'
            f"case $round in\n{cases}*) {rounds[-1]};;\nesac\n"
        )
        self.racers[name] = {"command": ["sh", str(self.scratch / f"{name}.sh")]}
        return self

    def program(self, name, script):
        """A stand-in, in the folder that `path` puts first."""
        (self.scratch / "bin").mkdir(exist_ok=True)
        (self.scratch / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.scratch / "bin" / name).chmod(0o755)

    @property
    def path(self):
        return f"{self.scratch}/bin:{os.environ['PATH']}"

    def gate(self, name):
        """Shell that says it has come this far, and waits for `open`."""
        file = self.scratch / name
        return f"{{ touch {file}.reached; until test -e {file}.open; do sleep 0.05; done; }}"

    def reached(self, name):
        return (self.scratch / f"{name}.reached").exists()

    def open(self, name):
        (self.scratch / f"{name}.open").touch()

    def in_the_proof(self, script):
        return f'if test "$PWD" = {self.repo}; then {script}; fi'

    def starts(self, name):
        file = self.scratch / f"{name}.starts"
        return len(file.read_text().split()) if file.exists() else 0

    def brief(self, name, number):
        return (self.scratch / f"{name}.brief{number}").read_text()

    def arguments(self, *more):
        names = [word for name in self.racers for word in ("--racer", name)]
        return ["start", "Answer rightly", "--check", "sh check.sh", *names, *more]

    def line(self, *more):
        return f"/race {shlex.join(self.arguments(*more))}"

    def read(self, file):
        return (self.repo / file).read_text()

    @property
    def head(self):
        return git(self.repo, "rev-parse", "HEAD")

    def leftovers(self):
        """Every worktree, branch, record and process that is not the user's own."""
        worktrees = [line.split()[0] for line in git(self.repo, "worktree", "list").split("\n")[1:]]
        branches = set(git(self.repo, "branch", "--format=%(refname:short)").split()) - {"main"}
        folders = [str(folder) for kind in ("worktrees", "races") for folder in self.home.glob(f"{kind}/*")]
        return sorted({*worktrees, *branches, *folders, *self._processes()})

    def _processes(self):
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if (
                    process.cwd().startswith((str(self.home), str(self.repo)))
                    and sys.executable not in process.cmdline()
                ):
                    yield " ".join(process.cmdline())


@pytest.fixture(name="track")
def open_track(tmp_path, home):
    return Track(tmp_path, home)


def play(track, scenario, **config):
    async def inside():
        async with InProcess(track.home, track.repo, racers=track.racers, **config) as daemon:
            await daemon.drain()
            await scenario(daemon)
            return daemon

    return asyncio.run(inside())


async def do(daemon, *lines):
    for line in lines:
        await daemon.say(line)
        await daemon.drain()


def constrain(daemon, text):
    with daemon.service.engine.reading() as db:
        add_knowledge(
            db, daemon.project, Draft(id="c", kind="constraint", session="s", at=datetime.now(UTC), text=text)
        )


def race(track, *options, then=(), **config):
    return play(track, lambda daemon: do(daemon, track.line("--yes", *options), *then), **config)
