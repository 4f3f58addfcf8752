"""A client that speaks the socket protocol raw, for what the real ones would never send."""

import itertools
import json
import socket

from pair import paths


class Wire:
    """Connects to the daemon that is running. With `cwd` it also says hello, and waits until that is done."""

    def __init__(self, cwd=None, client="nvim", **hello):
        self.received = []
        self._ids = itertools.count(1)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(60)
        self._socket.connect(str(paths.socket_file()))
        self._lines = self._socket.makefile("rb")
        if cwd:
            self.request("hello", protocol=1, client=client, cwd=str(cwd), **hello)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._lines.close()
        self._socket.close()

    def write(self, raw):
        self._socket.sendall(raw)

    def send(self, kind, /, **fields):
        self.write(json.dumps({"type": kind, **fields}).encode() + b"\n")

    def read(self):
        """The next message, or None when the daemon has hung up."""
        line = self._lines.readline()
        if not line:
            return None
        self.received.append(json.loads(line))
        return self.received[-1]

    def until(self, kind, /, **fields):
        """All that comes up to and including the next such message."""
        start = len(self.received)
        while message := self.read():
            if message.items() >= {"type": kind, **fields}.items():
                return self.received[start:]
        raise ConnectionError(f"the daemon hung up after {self.received[start:]}")

    def request(self, kind, /, **fields):
        number = next(self._ids)
        self.send(kind, id=number, **fields)
        return self.until("done", id=number)

    def command(self, text):
        """What Pair says to `:Pair TEXT`."""
        return words(self.request("command", text=text))

    def edit(self, file, line=1):
        return self.request("edit", file=str(file), hunks=[{"first": line, "removed": 1, "added": 1}])

    def last(self, kind):
        return next(message for message in reversed(self.received) if message["type"] == kind)


def words(messages):
    return "\n".join(message["text"] for message in messages if message["type"] in ("message", "error"))
