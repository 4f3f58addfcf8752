"""`pair chat --plain`: lines in, lines out."""

import asyncio
import os
import sys
from typing import TextIO

from pair import limits
from pair.chat_text import TOO_LONG, lines_of
from pair.phrasing import one_line
from pair.privacy.plain import plain
from pair.ui.chat.link import Link
from pair.ui.chat.threads import in_thread
from pair.wire import FromDaemon, Said

_MOST_FAILURES = 4


class Printer:
    """Prints what the daemon says: as it comes on a terminal, and as whole messages in a pipe."""

    def __init__(self, out: TextIO, errors: TextIO) -> None:
        self._out = out
        self._errors = errors
        self._live = out.isatty()
        self._dims = self._live and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._stream: object = None
        self._streamed = ""
        self._mid_line = False

    def receive(self, message: FromDaemon) -> None:
        match message["type"]:
            case "message":
                self._print_message(message)
            case "delta" if self._live and self._stream in (None, message["stream"]):
                self._stream = message["stream"]
                piece = plain(message["text"])
                self._streamed += piece
                self._write(piece)
            case "compose":
                self._print_lines([plain(message["text"])])
            case "verdict" if message["label"]:
                self._print_lines([plain(message["label"])])
            case "error":
                self.complain(message["text"])
            case "lost":
                self._stream, self._streamed = None, ""
                self._end_line()

    def complain(self, reason: str) -> None:
        self._end_line()
        print(f"pair: {one_line(plain(reason))}", file=self._errors, flush=True)

    def _print_message(self, message: Said) -> None:
        text = plain(message.get("text") or "")
        if message.get("speaker") == "you":
            if not message.get("own"):
                self._print_lines([f"> {line}" for line in text.split("\n")])
            return
        if self._stream is not None and message.get("stream") == self._stream:
            shown, self._stream, self._streamed = self._streamed.strip(), None, ""
            rest = text.strip().removeprefix(shown)
            if rest != text.strip():
                self._write(rest if self._mid_line else rest.lstrip("\n"))
                text = ""
        lines = lines_of(text, message.get("actions"))
        if self._dims and message.get("actions"):
            lines[-1] = f"\x1b[2m{lines[-1]}\x1b[0m"
        self._print_lines(lines)

    def _print_lines(self, lines: list[str]) -> None:
        self._end_line()
        self._write("".join(f"{line}\n" for line in lines))

    def _end_line(self) -> None:
        if self._mid_line:
            self._write("\n")

    def _write(self, text: str) -> None:
        if text:
            self._out.write(text)
            self._out.flush()
            self._mid_line = not text.endswith("\n")


def read_line(source: TextIO) -> str | None:
    """The next line, or None at the end. Of an over-long line, only enough is kept to tell that it is."""
    line = piece = source.readline(limits.CHAT_LINE_CHARS + 2)
    while piece and not piece.endswith("\n") and len(line) > limits.CHAT_LINE_CHARS:
        piece = source.readline(limits.CHAT_LINE_CHARS)
    return line.removesuffix("\n").removesuffix("\r") if line else None


async def _send_input(link: Link, printer: Printer) -> None:
    await link.greeted.wait()
    if sys.stdin is not None:
        # Not sys.stdin itself: Python aborts at exit if a thread is still reading that.
        source = os.fdopen(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", newline="\n", closefd=False)
        while (line := await in_thread(lambda: read_line(source))) is not None:
            if len(line) > limits.CHAT_LINE_CHARS:
                printer.complain(TOO_LONG)
            elif line.strip():
                request = link.request({"type": "line", "text": line})
                # A script's next line may answer this one. Someone who types may want to stop it instead.
                if line.lstrip().startswith("/") and not source.isatty():
                    await request.done.wait()
    await link.settled()


async def converse(cwd: str) -> None:
    """Chat until the input has ended and every reply has come."""
    with os.fdopen(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", closefd=False) as out:
        printer = Printer(out, sys.stderr)
        link = Link(cwd, printer.receive)
        tasks = [asyncio.create_task(link.run(_MOST_FAILURES)), asyncio.create_task(_send_input(link, printer))]
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        ended.pop().result()
