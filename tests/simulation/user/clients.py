"""The user's Neovim, chat and command line: a replay's clients, which here also dawdle and refuse."""

import asyncio

from pair.replay.clients import ScriptedClient, ScriptedEditor
from tests.simulation.diary import Deed


class _Heard:
    # None while it is not connected.
    connection = None

    def _heard(self, kind, message):
        self.received.clear()
        self.life.tell("received", self, message)

    async def connect(self, gateway):
        await super().connect(gateway)
        self.connection = self._client

    def cut_off(self):
        self.connection = None

    async def close(self):
        self.cut_off()
        await super().close()


class Client(_Heard, ScriptedClient):
    def __init__(self, user, kind, project):
        super().__init__(kind, project.root, self._heard)
        self.life, self.project = user.life, project


class Editor(_Heard, ScriptedEditor):
    def __init__(self, user, project, purpose):
        super().__init__(project.root, self._heard, purpose=purpose)
        self.life, self.project, self.purpose, self._user = user.life, project, purpose, user

    def text_of(self, file):
        return self._buffers.get(file)

    @property
    def can_undo(self):
        return self._undo is not None and self.text_of(self._undo[0]) == self._undo[2]

    async def undo(self):
        """A second one is a redo."""
        file, before, after = self._undo
        await super().undo()
        self._undo = file, list(after), list(before)

    def cut_off(self):
        super().cut_off()
        while self.chores:
            self.chores.pop().cancel()

    async def _apply(self, message):
        await asyncio.sleep(self.life.dice.choice([0.01, 0.01, 0.01, 3, 40]))
        if "suggestion" in message and self.life.dice.random() < 0.1:
            reason = self.life.dice.choice(["locked", "interrupted"])
            refusal = self.send("unapplied", suggestion=message["suggestion"], reason=reason)
            await self._user.do(Deed(self.project, "refuse"), reason, refusal)
        else:
            self.life.diary.of(self.project).taken.add(self._name(message["file"]))
            await self._fumble(message)
            await self._user.do(Deed(self.project, "apply"), message["file"], super()._apply(message))
            await self._fumble(message)

    async def _fumble(self, message):
        """The user or a plugin changes the first of those lines, and changes it back."""
        file, first, by = self._name(message["file"]), message["first"], self._user.pick("user", "other")
        for line in (self.text_of(file) or [])[first - 1 : first] if self._user.chance(0.25) else ():
            self.life.diary.of(self.project).touched.add(file)
            for text in ("oops", line):
                hunk = {"first": first, "removed": 1, "added": 1, "lines": [text]}
                sending = self.send("edit", file=message["file"], hunks=[hunk], by=by)
                await self._user.do(Deed(self.project, "fumble", is_work=by == "user"), f"{hunk} by {by}", sending)
