"""Runs the pane on the terminal, and gives the terminal back however the pane ends."""

import asyncio
import contextlib
import signal
import sys
from typing import Any

import urwid
from urwid.display import InputClosedError
from urwid.display.raw import Screen

from pair.ui.chat.clipboard import copy_with_program
from pair.ui.chat.introduction import introduction_once
from pair.ui.chat.link import Link
from pair.ui.chat.palette import palette
from pair.ui.chat.pane import SPIN_SECONDS, Pane
from pair.wire import FromDaemon

_FRAME_SECONDS = 0.03
_ESCAPE_SECONDS = 0.05
_PARTING_SECONDS = 2.0


class _Terminal:
    def __init__(self, cwd: str) -> None:
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self._frame: asyncio.TimerHandle | None = None
        self._link = Link(cwd, self._receive)
        self._pane = Pane(self._link, self._copy, self._end)
        self._screen = Screen(bracketed_paste_mode=True, focus_reporting=False)
        self._screen.set_input_timeouts(complete_wait=_ESCAPE_SECONDS)
        self._screen.tty_signal_keys("undefined", "undefined", "undefined", "undefined", keep=True)
        self._main = urwid.MainLoop(
            self._pane, palette(), self._screen, input_filter=self._filter, event_loop=urwid.AsyncioEventLoop()
        )

    async def run(self) -> None:
        self._loop.set_exception_handler(lambda _, context: self._end(context.get("exception")))
        for ending in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(ending, self._end)
        linked = asyncio.create_task(self._link.run())
        linked.add_done_callback(lambda task: self._end(None if task.cancelled() else task.exception()))
        try:
            with contextlib.suppress(InputClosedError), self._main.start():
                await self._ended
        finally:
            # A line sent just before leaving is still on its way.
            give_up = self._loop.time() + _PARTING_SECONDS
            while self._link.pending and not linked.done() and self._loop.time() < give_up:
                await asyncio.wait([linked], timeout=_FRAME_SECONDS)
            linked.cancel()
            for line in self._link.pending:
                print(f"pair: Not sent: {line}", file=sys.stderr)

    def _end(self, error: BaseException | None = None) -> None:
        if self._ended.done():
            return
        if error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)

    def _filter(self, keys: list[Any], _raw: list[int]) -> list[Any]:
        if "ctrl l" in keys:
            self._screen.clear()
        return [key for key in keys if key != "ctrl l"]

    def _copy(self, text: str) -> None:
        self._screen.copy_to_clipboard(text)
        copy_with_program(text)

    def _receive(self, message: FromDaemon) -> None:
        self._pane.receive(message)
        if message.get("type") == "welcome" and (introduction := introduction_once()):
            self._pane.receive({"type": "message", "kind": "say", "text": introduction})
        self._draw_within(_FRAME_SECONDS)

    def _draw_within(self, seconds: float) -> None:
        """One frame serves all the messages that come before it, however fast a model streams."""
        if self._frame and self._frame.when() <= self._loop.time() + seconds:
            return
        if self._frame:
            self._frame.cancel()
        self._frame = self._loop.call_later(seconds, self._draw)

    def _draw(self) -> None:
        self._frame = None
        self._main.request_redraw()
        if self._pane.busy:
            self._draw_within(SPIN_SECONDS)


async def show_pane(cwd: str) -> None:
    """Show the pane until the user leaves, the terminal goes or the daemon refuses this client."""
    urwid.set_encoding("utf-8")
    await _Terminal(cwd).run()
