"""A socket that a test answers by hand, for the faults and orderings that the real daemon cannot be told to have."""

import json
import queue
import socket
import threading

from pair import __version__, paths
from pair.daemon.client import encode

COMMANDS = [
    {"name": "end", "usage": "end", "help": "End the session.", "choices": []},
    {"name": "goal", "usage": "goal [TEXT]", "help": "Show or set the goal.", "choices": []},
    {"name": "last", "usage": "last", "help": "Show the last note.", "choices": []},
    {
        "name": "level",
        "usage": "level [LEVEL]",
        "help": "How much Pair talks.",
        "choices": ["quiet", "normal", "chatty"],
    },
]


def welcome(root="/nowhere/hookd", last=0):
    project = {"name": "hookd", "root": str(root)}
    return {"type": "welcome", "version": __version__, "pid": 1, "project": project, "commands": COMMANDS, "last": last}


def said(text, kind="say", **fields):
    return {"type": "message", "id": None, "speaker": "pair", "kind": kind, "text": text, **fields}


class Chat:
    """The daemon's end of one chat's connection."""

    def __init__(self, connection):
        connection.settimeout(40)
        self._socket = connection
        self._lines = connection.makefile("rb")
        self.hello = self.read()

    def read(self):
        """The next message, or None once the chat has left."""
        line = self._lines.readline()
        return json.loads(line) if line else None

    def send(self, *messages):
        self._socket.sendall(b"".join(encode(message) for message in messages))

    def answer(self, request, *messages):
        self.send(*messages, {"type": "ack", "id": request["id"]}, {"type": "done", "id": request["id"]})

    def greet(self, *messages, **fields):
        self.answer(self.hello, welcome(**fields), *messages)
        return self

    def hang_up(self):
        self._lines.close()
        self._socket.close()


class ScriptedDaemon:
    def __init__(self):
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(paths.socket_file()))
        self._listener.listen()
        self._chats = queue.Queue()
        self._taken = []
        self._closing = False
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing = True
        with socket.socket(socket.AF_UNIX) as knock:
            knock.connect(str(paths.socket_file()))
        self._thread.join()
        self._listener.close()
        for chat in self._taken:
            chat.hang_up()

    def chat(self):
        """The next chat to say hello."""
        self._taken.append(self._chats.get(timeout=40))
        return self._taken[-1]

    def _listen(self):
        while not self._closing:
            peer = Chat(self._listener.accept()[0])
            if peer.hello and peer.hello["client"] == "chat":
                self._chats.put(peer)
                continue
            if peer.hello:
                peer.send(welcome())
            peer.hang_up()
