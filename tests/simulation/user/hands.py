"""What the user can do, each deed entered in the diary."""

import asyncio
import contextlib
import itertools
import json
import re
from collections import defaultdict

from tests.simulation.diary import Deed
from tests.simulation.user.clients import Client, Editor
from tests.simulation.world.git import write
from tests.simulation.world.project import SECRET

_ASKING = ("ask", "scout", "navigate", "drive", "gen")
_SHORTCUTS = {"+": "useful", "-": "noise", "p": "plan edit"}


class User:
    def __init__(self, life):
        self.life, self.dice = life, life.dice
        self.project = life.projects[0]
        self.clients = defaultdict(list)
        self._requests, self._names = itertools.count(1), itertools.count(1)

    def chance(self, share):
        return self.dice.random() < share

    def pick(self, *options):
        return self.dice.choice(options)

    def sees(self, table, column, where="1"):
        """What a view would show of this project, newest first."""
        query = f'SELECT {column} FROM "{table}" WHERE project_id = ? AND ({where}) ORDER BY rowid DESC LIMIT 4'
        return [value for (value,) in self.life.rows(query, self.project.id)]

    async def until(self, condition, seconds=3600):
        """This is how a user gets in between two of Pair's steps."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self.life.next_step.clear()
                    await self.life.next_step.wait()
        return condition()

    async def until_seen(self, table, where, seconds=120):
        return await self.until(lambda: self.sees(table, "id", where), seconds)

    def words(self, text):
        """With the project's own word, and now and then a secret."""
        return f"{text} {self.project.word}" + f" with {SECRET} set" * self.chance(0.15)

    def new_line(self):
        """Of code, with a name that no other has."""
        return f"{self.project.word}_n{next(self._names)}x = {self.dice.randrange(1000)}"

    def editors(self):
        return [client for client in self.clients[self.project] if client.kind == "nvim"]

    async def do(self, deed, detail, action):
        life, refusals = self.life, self.life.daemon.refusals
        life.deeds += 1
        life.log(f"USER in {deed.project.root.name}, {deed.kind}: {detail}")
        life.diary.doing = deed
        life.tell("began", deed)
        try:
            await action
        finally:
            life.diary.doing = None
        if life.daemon.refusals == refusals:
            life.tell("did", deed)

    async def open(self, kind, purpose="edit"):
        client = Editor(self, self.project, purpose) if kind == "nvim" else Client(self, kind, self.project)
        self.clients[self.project].append(client)
        await self.do(
            Deed(self.project, "open"), f"{kind} to {purpose}", client.connect(self.life.daemon.service.gateway)
        )
        return client

    async def close(self, client):
        self.clients[client.project].remove(client)
        await self.do(Deed(client.project, "close"), client.kind, client.close())

    async def client(self, kind):
        found = [
            one for one in self.clients[self.project] if one.kind == kind and getattr(one, "purpose", "edit") == "edit"
        ]
        return self.pick(*found) if found else await self.open(kind)

    async def send(self, kind, message, /, is_work=False, **fields):
        """A message of Neovim's."""
        editor = await self.client("nvim")
        await self.do(Deed(self.project, kind, is_work=is_work), fields, editor.send(message, **fields))

    async def say(self, line):
        """A chat line. A command may also go through `:Pair` or, like `pair race`, the command line."""
        kind = self.pick("chat", "chat", "chat", "nvim") if line.startswith("/") else "chat"
        kind = "cli" if line.startswith(("/race", "/yes", "/forget", "/meeting")) and self.chance(0.1) else kind
        client, commands = await self.client(kind), self._commands(line)
        deed = Deed(self.project, "say", commands, kind)
        asks = any(deed.after(name) for name in _ASKING) or (not commands and line.endswith("?"))
        deed.is_work = asks or not (commands or self._is_asked_for_goal())
        number = next(self._requests)
        self.life.tell("requested", client, number, line)
        sending = client.send("line" if kind == "chat" else "command", text=line, id=number)
        await self.do(deed, f"{line!r} in {kind}", sending)
        if kind == "cli":
            await self.close(client)

    def _is_asked_for_goal(self):
        """In a session that is not about to be found over."""
        return self.life.value(
            "SELECT count(*) FROM goal JOIN deadline ON machine = 'session' AND row_id = session_id"
            " WHERE state = 'asking' AND session_id = ? AND due > ?",
            self.life.live_session(self.project),
            f"{self.life.clock.now:%Y-%m-%d %H:%M:%S.%f}",
        )

    def _commands(self, line):
        if re.fullmatch(r"[-+][0-9]?|p", line):
            return (f"{_SHORTCUTS[line[0]]} {line[1:]}".strip(),)
        if not line.startswith("/"):
            return ()
        card = re.fullmatch(r"/move (?:take |change )?([0-9]+) ?(.*)", line)
        actions = ([card[2]] if card[2] else self.sees("move", "action", f"number = {card[1]}")) if card else []
        return line[1:].strip(), *actions

    async def edit(self, file, line, text):
        editor = await self.client("nvim")
        self.life.diary.of(self.project).touched.add(file)
        editing = editor.edit(file, line, text, insert=self.chance(0.3))
        await self.do(Deed(self.project, "edit", is_work=True, wrote=text), f"{file}:{line} {text!r}", editing)

    async def move(self, file, line):
        editor = await self.client("nvim")
        await self.do(Deed(self.project, "move"), f"{file}:{line}", editor.move(file, line))

    async def save(self, file):
        editor = await self.client("nvim")
        self.life.diary.of(self.project).touched.add(file)
        await self.do(Deed(self.project, "save", is_work=True), file, editor.save(file))

    async def run(self, command, fails=False, output=None):
        project, shell = self.project, Client(self, "cli", self.project)
        output = output or ("Error 2\n" if fails else "ok\n")
        code, output = project.pytest() if "pytest" in command else (2 * fails, output)

        async def running():
            await shell.connect(self.life.daemon.service.gateway)
            await shell.send("run_started", command=command)
            with self.life.diary.seeing(project, command, code, project.failing if "pytest" in command else ()):
                await shell.send("run", command=command, exit=code, output=output, hidden=self.chance(0.6))
            await shell.close()

        await self.do(
            Deed(project, "run", is_work=True), f"{command} exits {code} {sorted(project.failing)}", running()
        )

    async def change_on_disk(self, kind, detail, config=None):
        """The daemon finds it at its next look."""
        await self.do(Deed(self.project, kind, config=config), detail, self.life.daemon.service.gateway.look())

    async def configure(self, **changes):
        config = self.life.diary.config | changes
        write(self.life.daemon.config_file, json.dumps(config))
        if self.life.daemon.service:
            await self.change_on_disk("configure", changes, config)
        self.life.diary.config = config
