"""A daemon without its socket, in the test's own process and on the real clock."""

import asyncio
import json
import sqlite3
from contextlib import closing

from pair.daemon.service import Service
from pair.replay.clients import ScriptedClient


class InProcess:
    """`async with InProcess(home, repo) as daemon`. Its `chat` stays open over a `restart`."""

    def __init__(self, home, root, spool=None, **config):
        self.home, self._spool = home, spool
        self.chat = ScriptedClient("chat", root, lambda *_: None)
        self.stored = []
        (home / "config.json").write_text(json.dumps({"board": None, **config}))

    async def __aenter__(self):
        self.service = Service(self.home, self.home / "config.json", self._spool, self.stored.append)
        self.service.start(heartbeat=False)
        await self.chat.connect(self.service.gateway)
        self.project = next(client.project for client in self.service.live.clients.values())
        return self

    async def __aexit__(self, *_):
        await self.service.close()

    async def restart(self):
        await self.service.close()
        await self.__aenter__()

    async def say(self, text):
        await self.chat.send("line", text=text)

    async def drain(self):
        await asyncio.wait_for(self.service.runner.drain(), 90)

    async def until(self, condition):
        async with asyncio.timeout(90):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.03)

    def said(self, containing=""):
        messages = [message for message in self.chat.received if message["type"] == "message"]
        return [
            message["text"] for message in messages if message["speaker"] == "pair" and containing in message["text"]
        ]

    def states(self, machine, row=1):
        return [one.dest for one in self.stored if getattr(one, "machine", "") == machine and one.row_id == row]

    def rows(self, query):
        with closing(sqlite3.connect(self.home / "sessions.sqlite")) as connection:
            return connection.execute(query).fetchall()
