"""A real Neovim with the plugin, driven through pynvim, and a scripted stand-in for the daemon."""

import contextlib
import json
import os
import signal
import socket
import tempfile
import threading
from pathlib import Path

import pynvim

from pair import paths
from tests.support.waiting import wait_for

_SCREEN = """
vim.cmd.redraw()
local rows = {}
for row = 1, vim.o.lines do
  local cells = {}
  for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
  rows[row] = table.concat(cells):gsub("%s+$", "")
end
return table.concat(rows, "\\n")
"""


def nvim_command(*args):
    """The command line of a Neovim that has the plugin and nothing of the user's."""
    return ["nvim", "--clean", "--cmd", f"set runtimepath^={paths.nvim_folder()}", *map(str, args)]


class Neovim:
    """Headless, so it connects only on `start()`. Its screen is 80 by 24."""

    def __init__(self, cwd, *args):
        with contextlib.chdir(cwd):
            self.api = pynvim.attach("child", argv=nvim_command("--embed", "--headless", *args))
        self.lua = self.api.exec_lua
        self._pid = self.api.funcs.getpid()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure and self.api:
            # It may be stuck at a prompt, where it answers nothing.
            os.kill(self._pid, signal.SIGKILL)
        self.quit()

    def quit(self, keys="<C-\\><C-n>:qall!<CR>"):
        """Type `keys`, and return once Neovim has gone."""
        if self.api:
            api = self.api
            with contextlib.suppress(OSError, EOFError):
                api.input(keys)
                wait_for(lambda: api.eval("0"), lambda: "Neovim does not quit")
            self.api = None
            api.close()

    def start(self):
        self.api.command("Pair start")
        wait_for(lambda: self.link()["state"] == "up", self.link)
        return self

    def link(self):
        return self.lua("return require('pair.link').describe()")

    def type(self, keys):
        """Press keys as the user does, and return once Neovim has carried them out."""
        self.api.input(keys)
        self.api.eval("0")

    def lines(self):
        return self.api.current.buffer[:]

    def place(self):
        return Path(self.api.current.buffer.name).name, self.api.current.window.cursor[0]

    def screen(self):
        assert not self.api.api.get_mode()["blocking"], "Neovim waits at a prompt"
        return self.lua(_SCREEN)

    def wait(self, text):
        wait_for(lambda: text in self.screen(), lambda: f"no {text!r} in:\n{self.screen()}")
        return self.screen()

    def wait_gone(self, text):
        wait_for(lambda: text not in self.screen(), lambda: f"still {text!r} in:\n{self.screen()}")


class ScriptedDaemon:
    """Speaks the protocol and decides nothing. `program` stands in for `pair`, and notes each time it is run.

    It watches every file but `.env`, and stores and finishes each message that has an id, unless `acks` is off.
    `replies` maps the text of a command to the messages that answer it.
    """

    def __init__(self, root):
        self.root = root
        self.heard = []
        self.replies = {}
        self.acks = True
        self.refusal = None
        self.reading = threading.Event()
        self.reading.set()
        self._folder = tempfile.TemporaryDirectory(prefix="pair-scripted-")
        folder = Path(self._folder.name)
        self._starts = folder / "starts"
        self._starts.touch()
        self.program = folder / "pair"
        answer = json.dumps({"socket": str(folder / "socket")})
        self.program.write_text(f"#!/bin/sh\necho \"$@\" >> {self._starts}\necho '{answer}'\n")
        self.program.chmod(0o700)
        self._server = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
        self._client = None
        self._writing = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reading.set()
        with contextlib.suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        self._folder.cleanup()

    def starts(self):
        return self._starts.read_text().splitlines()

    def send(self, type, **fields):
        self.send_bytes(json.dumps({"type": type, **fields}).encode() + b"\n")

    def send_bytes(self, data):
        with self._writing, contextlib.suppress(OSError):
            self._client.sendall(data)

    def hang_up(self):
        self._client.shutdown(socket.SHUT_RDWR)

    def all(self, type, **fields):
        return [message for message in self.heard if {"type": type, **fields}.items() <= message.items()]

    def wait(self, type, count=1, **fields):
        """The `count`th message of this type with these fields."""
        wait_for(lambda: len(self.all(type, **fields)) >= count, lambda: f"no {type} {fields} in {self.heard}"[:4000])
        return self.all(type, **fields)[count - 1]

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._client = self._server.accept()[0]
                with self._client, self._client.makefile("rb") as lines, contextlib.suppress(ConnectionError):
                    for line in lines:
                        self.reading.wait()
                        if line.endswith(b"\n"):
                            message = json.loads(line.decode())
                            self._answer(message)
                            self.heard.append(message)

    def _answer(self, message):
        if message["type"] == "hello" and self.refusal:
            self.send("error", **self.refusal)
            self.hang_up()
        elif message["type"] == "hello":
            commands = [{"name": "level", "choices": ["quiet", "normal", "chatty"]}, {"name": "last"}]
            project = {"name": self.root.name, "root": str(self.root)}
            self.send("welcome", protocol=1, pid=os.getpid(), project=project, commands=commands, last=7)
        elif message["type"] == "buffer" and not message["file"].endswith(".env"):
            self.send("watch", file=message["file"])
        elif "id" in message and self.acks:
            self.send("ack", id=message["id"])
            for reply in self.replies.get(message.get("text"), []):
                self.send(**reply)
            self.send("done", id=message["id"])


@contextlib.contextmanager
def scripted_editor(root, *args):
    """A Neovim in `root`, not yet started, whose `pair` is a scripted daemon."""
    with ScriptedDaemon(root) as daemon, Neovim(root, "--cmd", f"let $PAIR_CMD = '{daemon.program}'", *args) as nvim:
        yield nvim, daemon
