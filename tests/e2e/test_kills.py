"""The daemon killed at random instants, while the chat's own link streams work at it and starts it again.

`PAIR_TEST_KILLS` is how many kills, and `PAIR_TEST_SEED` seeds their order, their delays and the work.
"""

import asyncio
import contextlib
import itertools
import os
import random
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing

import psutil
import pytest

from pair import paths
from pair.daemon import client, lock
from pair.models import migrations
from pair.ui.chat.link import Link
from tests.support.repos import make_repo
from tests.support.story import pytest_output

pytestmark = pytest.mark.cold_start

KILLS = int(os.environ.get("PAIR_TEST_KILLS", "3"))
SEED = int(os.environ.get("PAIR_TEST_SEED", "0"))
# Each data folder begins with a migration, and then has these, in a random order.
LATER_KILLS = ("work", "ending", "forgetting", "start-up", "work", "ending", "forgetting", "work", "ending")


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


class User:
    """Works in one project without a pause. It goes on only once its last messages have been acknowledged."""

    def __init__(self, root, chance):
        self.root, self.chance = root, chance
        self.link = Link(str(root), self._receive)
        self.errors, self.runs, self.decisions, self.forgotten = [], [], [], []
        self.edits = self.endings = 0
        self.begun = Counter()
        # How long each kind of deed last took.
        self.seconds = {}
        self.stopping = False

    def _receive(self, message):
        if message["type"] == "error" or message.get("kind") == "error":
            self.errors.append(message["text"])

    async def keep_working(self):
        await self.link.greeted.wait()
        for deed in itertools.cycle(("work", "forgetting", "work", "ending")):
            self.begun[deed] += 1
            began, daemon = time.monotonic(), lock.holder()
            requests = [self.link.request(message) for message in getattr(self, deed)()]
            await self.link.settled()
            assert all(request.stored for request in requests), self.errors
            if daemon and daemon == lock.holder():
                self.seconds[deed] = time.monotonic() - began
            if self.stopping and deed == "work":
                return

    def work(self):
        for _ in range(self.chance.randint(1, 3)):
            self.edits += 1
            yield {"type": "edit", "file": str(self.root / "ws.py"), "hunks": [{"first": 1, "removed": 0, "added": 1}]}
            self.runs.append(f"pytest -k case{len(self.runs)}")
            yield {"type": "run", "command": self.runs[-1], "exit": 1, "output": pytest_output(["test_backoff"])}
            self.decisions.append(f"{self.root.name}{len(self.decisions)}x")
            yield self._say(f"decide {self.decisions[-1]}")

    def forgetting(self):
        self.forgotten.append(self.decisions[-1])
        yield self._say(f"forget {len(self.decisions)}")

    def ending(self):
        self.endings += 1
        yield self._say(self.chance.choice(["end", "new go on"]))

    def _say(self, command):
        return self.chance.choice([{"type": "command", "text": command}, {"type": "line", "text": f"/{command}"}])

    def check(self):
        [(project,)] = rows("SELECT id FROM project WHERE root = ?", str(self.root))

        def column(query):
            return [value for (value,) in rows(query, project)]

        assert self.errors == []
        assert column("SELECT command FROM run WHERE project_id = ? ORDER BY id") == self.runs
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

    async def kill(self, during, user):
        daemon = (await until(daemons))[0]
        if during == "migration":
            await until(paths.database_file().with_name(f"{paths.DATABASE}-wal").exists)
            seconds = 0.1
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
        for user in users:
            user.check()
        assert "Traceback" not in paths.log_file().read_text()
        [daemon] = daemons()
        killer.start_seconds = max(0.5, paths.socket_file().stat().st_mtime - daemon.create_time())
        for link in links:
            link.cancel()


@pytest.mark.timeout(120 + 30 * KILLS)
def test_nothing_acknowledged_is_lost_or_doubled(home, tmp_path, monkeypatch):
    chance, tally = random.Random(SEED), Counter()
    killer = Killer(chance, tmp_path)
    roots = [make_repo(tmp_path / name, {"ws.py": "TIMEOUT = 5\n"}, "fix/kills") for name in ("quokka", "wombat")]
    for first in range(0, KILLS, 1 + len(LATER_KILLS)):
        later = LATER_KILLS[: KILLS - first - 1]
        folder = home / str(first)
        folder.mkdir()
        monkeypatch.setenv("PAIR_HOME", str(folder))
        if chance.random() < 0.5:
            with closing(sqlite3.connect(paths.database_file(), isolation_level=None)) as older:
                migrations.migrate(older, paths.database_file(), migrations.SCRIPTS[:-1])
        users = [User(root, random.Random(chance.random())) for root in roots]
        try:
            asyncio.run(one_folder(killer, users, ["migration", *chance.sample(later, len(later))]))
        finally:
            client.stop()
        for user in users:
            tally.update(edits=user.edits, runs=len(user.runs), decisions=len(user.decisions))
            tally.update(forgotten=len(user.forgotten), notes=user.endings)
    print(f"Kills: {dict(killer.caught)}\nAcknowledged and found once: {dict(tally)}")
