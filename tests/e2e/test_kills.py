"""The daemon killed at random instants, while the chat's own link streams work at it and starts it again.

`PAIR_TEST_KILLS` is how many kills, and `PAIR_TEST_SEED` seeds their order, their delays and the work.
"""

import asyncio
import contextlib
import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import psutil
import pytest

from pair import paths
from pair.daemon import client, lock
from pair.models import migrations
from pair.ui.chat.link import Link
from tests.support.repos import git, make_repo
from tests.support.story import pytest_output

pytestmark = pytest.mark.cold_start

KILLS = int(os.environ.get("PAIR_TEST_KILLS", "4"))
SEED = int(os.environ.get("PAIR_TEST_SEED", "0"))
# Each data folder has these kills, and then the later ones in a random order.
FIRST_KILLS = ("migration", "history")
LATER_KILLS = ("work", "ending", "forgetting", "start-up", "agent", "trying", "mending", "listening")
DEEDS = ("work", "forgetting", "agent", "ending", "trying", "mending", "work")
FILES = {"ws.py": "TIMEOUT = 5\n", "tests/test_ws.py": "def test_backoff(): ...\ndef test_steady(): ...\n"}
# More than are read at once.
COMMITS = 600
CUT_OFF = "Pair stopped while it listened, and the microphone is off. Nothing was asked."


async def until(condition):
    async with asyncio.timeout(100):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.002)
    return result


def rows(query, *values, file=None):
    with closing(sqlite3.connect(file or paths.database_file())) as connection:
        return connection.execute(query, values).fetchall()


def daemons():
    """Of this process's children, since it is the only client."""
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            found += [child] if child.cmdline()[-1:] == ["pair.daemon"] else []
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _attempts_at(name):
    return f"SELECT id FROM entry WHERE project_id = ? AND kind = 'attempt' AND instr(text, '+ {name}')"


def add_history(root):
    head = "commit refs/heads/old\ncommitter Test <test@example.com>"
    stream = "".join(f"{head} {10**9 + at} +0000\ndata <<END\nChange {at}\nEND\n" for at in range(COMMITS))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, text=True, check=True)


def add_microphone(folder):
    """The recorder gives no sound, so the model's files may be empty."""
    (model := folder / "model").mkdir()
    for name in ("model.bin", "config.json", "tokenizer.json", "vocabulary.txt"):
        (model / name).touch()
    voice = {"model": str(model), "record": f"touch {folder}/recording; exec sleep 600"}
    (folder / "config.json").write_text(json.dumps({"voice": voice}))


class Agent:
    """Like a real hook, it sends nothing again. So what was not acknowledged may be there once, or not at all."""

    def __init__(self, root):
        self.root = root
        # Each command and file, and whether Pair acknowledged it.
        self.runs, self.files = {}, {}

    def take_turn(self, stops):
        number = len(self.runs)
        command, file = f"pytest -k agent{number}", f"agent{number}.js"
        self._tell("prompt")
        (self.root / file).write_text("export const a = 1;\nexport const b = 2;\n")
        self.files[file] = self._tell("after", edits=[{"file": file, "original": ""}])
        self.runs[command] = self._tell("after", command=command, exit=1, output=pytest_output(["test_backoff"], 0))
        if stops:
            self._tell("stop")

    def _tell(self, stage, **fields):
        try:
            with client.Connection(60) as connection:
                connection.hello(str(self.root))
                connection.request(
                    {"type": "agent", "agent": "claude", "stage": stage, "cwd": str(self.root), **fields}
                )
        except client.NoDaemonError:
            return False
        return True

    def check(self, column):
        runs = column("SELECT command FROM run WHERE project_id = ? AND author = 'claude' ORDER BY id")
        assert runs == [command for command, is_stored in self.runs.items() if is_stored or command in runs]
        unread = column("SELECT file FROM ownership WHERE project_id = ? AND json_array_length(marks) = 2 ORDER BY id")
        assert unread == [file for file, is_stored in self.files.items() if is_stored or file in unread]


class User:
    """Works in one project without a pause. It goes on only once its last messages have been acknowledged."""

    def __init__(self, root, chance):
        self.root, self.chance = root, chance
        self.link = Link(str(root), self._receive)
        self.errors, self.runs, self.decisions, self.forgotten = [], [], [], []
        self.edits = self.endings = self.listenings = 0
        self.agent, self.marks = Agent(root), None
        # By the name that each change brings: whether Pair was seen to have kept it.
        self.tries, self.fixes = {}, {}
        self.begun = Counter()
        # How long each kind of deed last took.
        self.seconds = {}
        self.stopping = False

    def _receive(self, message):
        if message["type"] == "error" or message.get("kind") == "error":
            self.errors += [message["text"]] * (message["text"] != CUT_OFF)
        elif message["type"] == "test_marks":
            self.marks = [mark["result"] for mark in message["tests"]]

    async def keep_working(self):
        await self.link.greeted.wait()
        while not self.stopping:
            for deed in DEEDS:
                self.begun[deed] += 1
                began, self._daemon = time.monotonic(), lock.holder()
                await getattr(self, f"_{deed}")()
                if self._was_undisturbed():
                    self.seconds[deed] = time.monotonic() - began
        await self._send(*self._opening_tests())

    def _was_undisturbed(self):
        return self._daemon and self._daemon == lock.holder()

    async def _send(self, *messages):
        requests = [self.link.request(message) for message in messages]
        await self.link.settled()
        assert all(request.stored for request in requests), self.errors

    async def _work(self):
        await self._send(*self._opening_tests(), *self._edits_runs_and_decisions())

    def _opening_tests(self):
        file = self.root / "tests/test_ws.py"
        yield {"type": "buffer", "file": str(file)}
        yield {"type": "text", "file": str(file), "lines": file.read_text().splitlines(), "modified": False}

    def _edits_runs_and_decisions(self):
        for _ in range(self.chance.randint(1, 3)):
            self.edits += 1
            yield {"type": "edit", "file": str(self.root / "ws.py"), "hunks": [{"first": 1, "removed": 0, "added": 1}]}
            yield self._run(f"pytest -k case{len(self.runs)}", pytest_output(["test_backoff"], 0))
            self.decisions.append(f"{self.root.name}{len(self.decisions)}x")
            yield self._say(f"decide {self.decisions[-1]}")

    async def _forgetting(self):
        self.forgotten.append(self.decisions[-1])
        await self._send(self._say(f"forget {len(self.decisions)}"))

    async def _agent(self):
        await asyncio.to_thread(self.agent.take_turn, stops=self.chance.random() < 0.5)

    async def _ending(self):
        self.endings += 1
        await self._send(self._say(self.chance.choice(["end", "new go on"])))

    async def _trying(self):
        """A trial is read from the code after the run is stored, so a kill in between may cost it."""
        self._before = (self.root / "ws.py").read_text()
        await self._test_with(self._before, fails=True)
        # It also needs the code as the session found it, which an earlier kill may have cost.
        session = "SELECT max(id) FROM session WHERE project_id = ?"
        has_start = self._column(f"SELECT 1 FROM snapshot WHERE purpose = 'start' AND session_id = ({session})")
        name = f"TRY_{len(self.tries)}_"
        await self._test_with(f"{self._before}{name} = 1\n", fails=True)
        trial = f"SELECT 1 FROM trial WHERE project_id = ? AND instr(patches, '{name}')"
        self.tries[name] = bool(has_start) and await self._seen(trial)

    async def _mending(self):
        await self._test_with(self._before, fails=True)
        tried, was_kept = list(self.tries.items())[-1]
        if was_kept:
            await self._seen(_attempts_at(tried))
        name = f"FIX_{len(self.fixes)}_"
        await self._test_with(f"{self._before}{name} = 1\n", fails=False)
        self.fixes[name] = await self._seen(f"SELECT 1 FROM remedy WHERE project_id = ? AND instr(patches, '{name}')")

    async def _test_with(self, code, fails):
        """Each round fails with words of its own, since only the latest remedy of a failure is kept."""
        (self.root / "ws.py").write_text(code)
        error = f"KeyError: {'x' * (1 + len(self.fixes))}"
        output = pytest_output(["test_backoff"], 1, error=error) if fails else pytest_output(passed=2)
        await self._send({"type": "save", "file": str(self.root / "ws.py")}, self._run("pytest", output, int(fails)))
        await self._seen("SELECT 1 FROM snapshot WHERE run_id = (SELECT max(id) FROM run WHERE project_id = ?)")

    async def _seen(self, query):
        """Whether the row came. Unless the daemon is killed meanwhile, it must."""
        await until(lambda: self._column(query) or not self._was_undisturbed())
        return bool(self._column(query))

    def _run(self, command, output, code=1):
        self.runs.append(command)
        return {"type": "run", "command": command, "exit": code, "output": output}

    def _say(self, command):
        return self.chance.choice([{"type": "command", "text": command}, {"type": "line", "text": f"/{command}"}])

    def _column(self, query):
        [(project,)] = rows("SELECT id FROM project WHERE root = ?", str(self.root))
        return [value for (value,) in rows(query, project)]

    def has_caught_up(self):
        is_indexed = self._column("SELECT history_tips FROM recall_project WHERE project_id = ?") not in ([], [""])
        return is_indexed and self.marks == ["failed", "passed"]

    def check(self):
        column = self._column
        assert self.errors == []
        assert column("SELECT command FROM run WHERE project_id = ? AND author = '' ORDER BY id") == self.runs
        self.agent.check(column)
        for name, was_kept in self.tries.items():
            assert was_kept <= len(column(_attempts_at(name))) <= 1, name
        for name, was_kept in self.fixes.items():
            remedies = column(f"SELECT id FROM remedy WHERE project_id = ? AND instr(changed, '{name}')")
            assert was_kept <= len(remedies) <= 1, name
        commits = column("SELECT hash FROM recall_commit WHERE project_id = ? ORDER BY hash")
        assert commits == sorted(git(self.root, "rev-list", "--branches").split())
        listenings = column("SELECT state FROM listening WHERE project_id = ?")
        assert listenings in (["failed"] * self.listenings, ["dropped"] * self.listenings)
        assert column("SELECT sum(edits) FROM session WHERE project_id = ?") == [self.edits]
        kept = [text for text in self.decisions if text not in self.forgotten]
        assert column("SELECT text FROM entry WHERE project_id = ? AND kind = 'decision' ORDER BY slot") == kept
        states = column("SELECT state FROM session WHERE project_id = ? ORDER BY id")
        assert states == ["noted"] * self.endings + ["active"]
        noted = column("SELECT id FROM session WHERE project_id = ? AND state = 'noted' ORDER BY id")
        assert column("SELECT session_id FROM note WHERE project_id = ? ORDER BY 1") == noted
        assert column("SELECT session_id FROM message WHERE project_id = ? AND kind = 'debrief' ORDER BY 1") == noted
        stored = b"".join(file.read_bytes() for file in paths.data_folder().rglob("*") if file.is_file())
        assert [text for text in self.forgotten if text.encode() in stored] == []


class Killer:
    def __init__(self, chance, scratch):
        self.chance, self.scratch = chance, scratch
        self.start_seconds = 0.5
        # What the database showed of each kill.
        self.caught = Counter()
        # The processes that the killed daemons had started.
        self.orphans = []

    async def kill(self, during, user):
        daemon = (await until(daemons))[0]
        if during == "migration":
            await until(paths.database_file().with_name(f"{paths.DATABASE}-wal").exists)
            seconds = 0.1
        elif during == "history":
            await until(user.link.greeted.is_set)
            await until(lambda: rows("SELECT 1 FROM recall_commit LIMIT 1 OFFSET 2"))
            seconds = 0.05
        elif during == "listening":
            (sign := paths.data_folder() / "recording").unlink(missing_ok=True)
            user.listenings += 1
            user.link.request({"type": "command", "text": "listen"})
            # A `/forget` of the user's stops all that is under way, and may come first.
            dropped = "SELECT 1 FROM listening WHERE state = 'dropped'"
            await until(lambda: sign.exists() or rows(dropped))
            seconds = 0.5
        elif during == "start-up":
            seconds = self.start_seconds
        else:
            await until(lock.holder)
            begun = user.begun[during]
            await until(lambda: user.begun[during] > begun)
            seconds = user.seconds.get(during, 0.05)
        await asyncio.sleep(self.chance.uniform(0, seconds))
        victims = daemons() or [daemon]
        # With two clients, two may be starting. The one without the lock leaves by itself.
        for victim in [one for one in victims if one.pid == lock.holder()] or victims:
            with contextlib.suppress(psutil.NoSuchProcess):
                # So that it starts nothing between the count and the kill.
                victim.suspend()
                self.orphans += victim.children(recursive=True)
                victim.kill()
            while victim in daemons():  # noqa: ASYNC110
                await asyncio.sleep(0)
        self._examine(during)

    def _examine(self, during):
        """A copy, so that it is the next daemon that has to recover the real one."""
        copy = self.scratch / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for file in paths.data_folder().glob(f"{paths.DATABASE}*"):
            shutil.copy(file, copy)
        file = copy / paths.DATABASE
        assert rows("PRAGMA integrity_check", file=file) == [("ok",)]
        self.caught[f"aimed at {during}"] += 1
        if rows("PRAGMA user_version", file=file) != [(migrations.VERSION,)]:
            self.caught["left a migration unfinished"] += 1
            return
        assert rows("PRAGMA foreign_key_check", file=file) == []
        live = "SELECT 1 FROM session WHERE state IN ('open', 'active', 'idle') GROUP BY project_id HAVING count(*) > 1"
        assert rows(live, file=file) == []
        working = "SELECT id FROM agent_turn WHERE state = 'working'"
        assert (
            rows(f"{working} AND id NOT IN (SELECT row_id FROM deadline WHERE machine = 'agent_turn')", file=file) == []
        )
        assert rows(f"{working} AND session_id IN (SELECT id FROM session WHERE ended_at)", file=file) == []
        rows("INSERT INTO recall_commit_index (recall_commit_index, rank) VALUES ('integrity-check', 1)", file=file)
        self.caught["left an agent's turn open"] += bool(rows(working, file=file))
        half_read = "SELECT 1 FROM recall_commit JOIN recall_project USING (project_id) WHERE history_tips = ''"
        self.caught["left a history half read"] += bool(rows(half_read, file=file))
        self.caught["left a session ending"] += bool(rows("SELECT 1 FROM session WHERE state = 'ending'", file=file))
        self.caught["left a forgetting unfinished"] += bool(unscrubbed(file))


def unscrubbed(file=None):
    return rows("SELECT 1 FROM forgetting WHERE state = 'deleted'", file=file)


async def one_folder(killer, users, kills):
    async with asyncio.TaskGroup() as group:
        links = [group.create_task(user.link.run()) for user in users]
        working = [group.create_task(user.keep_working()) for user in users]
        for during in kills:
            await killer.kill(during, killer.chance.choice(users))
        for user in users:
            user.stopping = True
        await asyncio.wait(working)
        await until(lambda: not (unscrubbed() or rows("SELECT 1 FROM session WHERE state = 'ending'")))
        await until(lambda: [daemon.pid for daemon in daemons()] == [lock.holder()])
        await until(lambda: all(user.has_caught_up() for user in users))
        await until(lambda: all(map(has_ended, killer.orphans)))
        for user in users:
            user.check()
        assert "Traceback" not in paths.log_file().read_text()
        [daemon] = daemons()
        killer.start_seconds = max(0.5, paths.socket_file().stat().st_mtime - daemon.create_time())
        for link in links:
            link.cancel()


@pytest.mark.timeout(120 + 30 * KILLS)
def test_nothing_acknowledged_is_lost_or_doubled(home, tmp_path, monkeypatch):
    # The chat gives up on a message, and says so, when three daemons die over it. These deaths are not its doing.
    monkeypatch.setattr("pair.ui.chat.link._MOST_WRITES", KILLS + 1)
    chance, tally = random.Random(SEED), Counter()
    killer = Killer(chance, tmp_path)
    for first in range(0, KILLS, len(FIRST_KILLS + LATER_KILLS)):
        kills = [*FIRST_KILLS, *chance.sample(LATER_KILLS, len(LATER_KILLS))][: KILLS - first]
        roots = [make_repo(tmp_path / str(first) / name, FILES, "fix/kills") for name in ("quokka", "wombat")]
        add_history(roots[0])
        folder = home / str(first)
        folder.mkdir()
        add_microphone(folder)
        monkeypatch.setenv("PAIR_HOME", str(folder))
        if chance.random() < 0.5:
            with closing(sqlite3.connect(paths.database_file(), isolation_level=None)) as older:
                migrations.migrate(older, paths.database_file(), migrations.SCRIPTS[:-1])
        users = [User(root, random.Random(chance.random())) for root in roots]
        try:
            asyncio.run(one_folder(killer, users, kills))
        finally:
            client.stop()
        for user in users:
            tally.update(edits=user.edits, runs=len(user.runs), decisions=len(user.decisions))
            tally.update(forgotten=len(user.forgotten), notes=user.endings)
            tally.update(agent_runs=sum(user.agent.runs.values()), agent_edits=sum(user.agent.files.values()))
            tally.update(attempts=sum(user.tries.values()), remedies=sum(user.fixes.values()))
    killer.caught["left processes, which ended"] = len(killer.orphans)
    print(f"Kills: {dict(killer.caught)}\nAcknowledged and found once: {dict(tally)}")
