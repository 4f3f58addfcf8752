"""Replays a repository's commits as work with nothing planted, counts the remarks, and then plants each cause.

    python benchmarks/restraint.py [--commits N] [--skip N] --run COMMAND [--run COMMAND]... REPOSITORY

In a scratch clone and on a virtual clock, each commit takes 20 minutes: its hunks are typed, its files are saved, each
COMMAND really runs, and it is staged, committed and pushed. A run that is red is left out. A second worktree stays at
the first commit. Pair is at the level `chatty`, so that the budget hides nothing. The plants need `cc`, and
the first COMMAND should be the tests.
"""

import argparse
import asyncio
import difflib
import random
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import time_machine
from workday import scratch_home

from pair.replay.clock import VirtualLoop
from pair.replay.player import Player
from pair.replay.script import Header, Pause, Script

TRIGGERS = ("crash", "new_warning", "same_result", "number_moved", "overlap", "leftover")
COMMIT_MINUTES = 20
COMMITS_A_SESSION = 12
PLANTS_IN_SOURCE = 3
AIDS = {
    ".py": "breakpoint()",
    ".js": "debugger;",
    ".ts": "debugger;",
    ".c": 'static void here(void) { printf("DEBUG here\\n"); }',
    ".go": 'func here() { fmt.Println("DEBUG here") }',
    ".rs": "fn here() { dbg!(1); }",
}
PROGRAM = "#include <stdio.h>\nint main(void) {{\n  {}\n  return 0;\n}}\n"
BENCHMARK = "import timeit\nprint(f'p50 {{min(timeit.repeat(\"sum(range({}))\", number=200)) * 1e3:.3f}} ms')\n"


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True).stdout.decode(
        errors="replace"
    )


def shell(root: Path, command: str) -> subprocess.CompletedProcess[str]:
    script = ["sh", "-c", f"exec 2>&1; {command}"]
    return subprocess.run(script, cwd=root, capture_output=True, text=True, errors="replace", check=False)


class Work(Player):
    """A player that is told what to do step by step, since real runs depend on what came before."""

    def __init__(self, options: argparse.Namespace, scratch: Path, loop: VirtualLoop) -> None:
        header = Header(project="clone", config={"board": None, "level": "chatty", "autoTune": False})
        super().__init__(Script("restraint", header, []), scratch, loop)
        self.options, self.runs = options, Counter[bool]()

    async def measure(self) -> None:
        self._make_project()
        depth = f"--depth={self.options.commits + self.options.skip + 1}"
        git(self.root, "fetch", "-q", depth, str(self.options.repository), "HEAD")
        span = f"-n{self.options.commits + 1}", f"--skip={self.options.skip}"
        first, *commits = git(self.root, "rev-list", "--first-parent", *span, "FETCH_HEAD").split()[::-1]
        self._project.git("reset", "-q", "--hard", first)
        self._project.git("worktree", "add", "-q", "--detach", "../other")
        self._project.git("remote", "add", "origin", "../nowhere")
        self._project.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self._project.git("branch", "-q", "-u", "origin/main")
        await self._start_daemon()
        try:
            await self._connect("nvim")
            for number, commit in enumerate(commits):
                if number % COMMITS_A_SESSION == 0:
                    await self._ex("Pair new replay")
                    await self.run_all()
                await self.redo(commit)
            self.report(len(commits))
            await self.plant_all()
        finally:
            await self._service.close()

    async def wait(self, minutes: float) -> None:
        await self._service.gateway.look()
        await self._reach(Pause(at=(datetime.now(UTC) + timedelta(minutes=minutes)).isoformat(), do="wait"))

    async def type(self, file: str, text: str, *, save: bool = True) -> None:
        editor = await self._editor()
        # The daemon holds only so many buffers, and Neovim would send this one again.
        await editor.reload(file)
        lines, new = await editor._load(file), text.removesuffix("\n").split("\n")
        for tag, start, end, first, last in difflib.SequenceMatcher(None, list(lines), new).get_opcodes():
            if tag != "equal":
                lines[first : first + end - start] = new[first:last]
                hunk = {"first": first + 1, "removed": end - start, "added": last - first, "lines": new[first:last]}
                await editor.send("edit", file=str(self.root / file), hunks=[hunk])
        if save:
            await editor.save(file)
        await self.wait(0.02)

    async def run(self, command: str, *, may_fail: bool = False, hidden: bool = False) -> None:
        ran = shell(self.root, command)
        self.runs[ran.returncode == 0] += 1
        if ran.returncode == 0 or may_fail:
            await self._shell.send("run", command=command, exit=ran.returncode, output=ran.stdout, hidden=hidden)
        await self.wait(0.5)

    async def run_all(self) -> None:
        for command in self.options.run:
            await self.run(command)

    async def redo(self, commit: str) -> None:
        began = datetime.now(UTC)
        files = git(self.root, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=AM", f"{commit}^", commit)
        for file in filter(None, files.split("\0")):
            text = git(self.root, "show", f"{commit}:{file}")
            if "\0" not in text and "\ufffd" not in text and not (self.root / file).is_symlink():
                await self.type(file, text)
        # What cannot be typed: deletions, modes and binary files.
        self._project.git("restore", "--source", commit, "--staged", "--worktree", ".")
        await self.run_all()
        self._project.git("commit", "-q", "--allow-empty", "-m", git(self.root, "log", "-1", "--format=%s", commit))
        self._project.git("update-ref", "refs/remotes/origin/main", "HEAD")
        while datetime.now(UTC) < began + timedelta(minutes=COMMIT_MINUTES):
            await (await self._editor()).send("activity", kind="key")
            await self.wait(1)

    def remarks(self) -> list[tuple[str, str]]:
        with self._service.engine.reading() as db:
            return [tuple(row) for row in db.connection().exec_driver_sql("SELECT trigger, text FROM remark")]

    def report(self, commits: int) -> None:
        hours, remarks = commits * COMMIT_MINUTES / 60, [one for one in self.remarks() if one[0] in TRIGGERS]
        print(f"{commits} commits, {hours:.1f} hours, {self.runs[True]} green runs, {self.runs[False]} red left out")
        for trigger in (*TRIGGERS, ""):
            count = sum(trigger in ("", name) for name, _ in remarks)
            print(f"  {trigger or 'all':13}{count:3} remarks, {10 * count / hours:.2f} in ten hours")
        for trigger, text in remarks:
            print(f"  {trigger}: {text}")

    def sources(self) -> Iterator[tuple[str, list[str], int]]:
        """Files of the repository's own, each with a line of code, chosen at random."""
        dice = random.Random(0)
        files = [file for file in git(self.root, "ls-files").splitlines() if Path(file).suffix in AIDS]
        for file in dice.sample(files, len(files)):
            lines = (self.root / file).read_text(errors="replace").splitlines()
            if calls := [at for at, line in enumerate(lines) if line.rstrip(";").endswith(")") and " = " in line]:
                yield file, lines, dice.choice(calls)

    async def plant_all(self) -> None:
        noticed, planted, sources = Counter[str](), Counter[str](), self.sources()
        kinds = [self.plant_leftover, self.plant_overlap, self.plant_unsaved] * PLANTS_IN_SOURCE
        in_source = [partial(plant, *source) for plant, source in zip(kinds, sources, strict=False)]
        plants: list[Callable[[], Awaitable[tuple[str, str]]]] = [*in_source, self.plant_warning]
        for plant in (*plants, self.plant_stale_build, self.plant_crash, self.plant_number):
            await self._ex("Pair new plant")
            await self.wait(0.1)
            earlier = len(self.remarks())
            trigger, place = await plant()
            await self.wait(9)
            planted[trigger] += 1
            if any(name == trigger and place in text for name, text in self.remarks()[earlier:]):
                noticed[trigger] += 1
            else:
                print(f"  missed: {trigger} at {place}, and said {self.remarks()[earlier:]}")
        print("Noticed, at its place:", ", ".join(f"{name} {noticed[name]} of {planted[name]}" for name in TRIGGERS))

    async def plant_leftover(self, file: str, lines: list[str], at: int) -> tuple[str, str]:
        await self.type(file, "\n".join([*lines, AIDS[Path(file).suffix]]))
        self._project.git("add", "--", file)
        return "leftover", f"{file}:{len(lines) + 1}"

    async def plant_overlap(self, file: str, lines: list[str], at: int) -> tuple[str, str]:
        theirs = "-C", "../other"
        self._project.git(*theirs, "checkout", "-qf", "--detach", "main")
        (self.root / "../other" / file).write_text(_assigning("theirs", lines, at))
        self._project.git(*theirs, "commit", "-qam", "Theirs")
        self._project.git(*theirs, "update-ref", "refs/remotes/origin/main", "HEAD")
        self._project.git(*theirs, "checkout", "-q", "--detach", "main")
        await self.type(file, _assigning("mine", lines, at))
        return "overlap", f"{file}:{at + 1}"

    async def plant_unsaved(self, file: str, lines: list[str], at: int) -> tuple[str, str]:
        await self.type(file, _assigning("mine", lines, at), save=False)
        await self.run(self.options.run[0], may_fail=True)
        await self.type(file, "\n".join(lines))
        return "same_result", f"{file}:{at + 1}"

    async def build(self, statement: str) -> None:
        await self.type("planted.c", PROGRAM.format(statement))
        await self.run("cc -Wall -g -fsanitize=address -o planted planted.c")

    async def plant_warning(self) -> tuple[str, str]:
        await self.build('puts("one");')
        await self.build("int unused;")
        return "new_warning", "planted.c:3"

    async def plant_stale_build(self) -> tuple[str, str]:
        await self.build('puts("one");')
        await self.type("planted.c", PROGRAM.format('puts("two");'))
        await self.run("./planted")
        return "same_result", "planted.c:3"

    async def plant_crash(self) -> tuple[str, str]:
        await self.build("*(volatile int *)0 = 1;")
        await self.run("./planted", may_fail=True, hidden=True)
        return "crash", "planted.c:3"

    async def plant_number(self) -> tuple[str, str]:
        for size in (1000, 3000):
            await self.type("planted.py", BENCHMARK.format(size))
            await self.run(f"{shlex.quote(sys.executable)} planted.py")
        return "number_moved", "planted.py:2"


def _assigning(value: str, lines: list[str], at: int) -> str:
    return "\n".join([*lines[:at], lines[at].replace(" = ", f" = {value} + ", 1), *lines[at + 1 :], ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=lambda name: Path(name).resolve())
    parser.add_argument("--run", action="append", required=True, metavar="COMMAND")
    parser.add_argument("--commits", type=int, default=36)
    parser.add_argument("--skip", type=int, default=0)
    options, start = parser.parse_args(), datetime.now(UTC) - timedelta(days=30)
    with scratch_home() as scratch, time_machine.travel(int(start.timestamp()), tick=False) as traveller:
        loop = VirtualLoop(traveller.shift)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(Work(options, scratch.resolve(), loop).measure())


if __name__ == "__main__":
    main()
