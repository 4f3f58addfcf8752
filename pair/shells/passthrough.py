"""Running a command as if Pair were not there, while keeping a copy of what it prints.

The command stays in Pair's process group, with Pair's input and terminal. So keys that it does not read are still there
for the shell. Only its output is diverted: through a pseudo-terminal where that was a terminal, so that it keeps its
colours, and else through a pipe.
"""

import errno
import fcntl
import os
import select
import signal
import sys
import termios
import tty
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

_CHUNK_BYTES = 64 * 1024
# More than a pipe holds. What comes after that is from something the command left running.
_LAST_CHUNKS = 1024
# Nothing tells when a command changes its terminal's modes, or begins to read there.
_LOOK_SECONDS = 0.03
_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_PASSED_SIGNALS = (*_KEYBOARD_SIGNALS, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


class Command:
    """A command that starts at once, with its output copied to `keep`. Call `wait`, and then `leave_as_it_did`."""

    def __init__(self, argv: list[str], keep: Callable[[bytes], None]) -> None:
        self._keep = keep
        self._outputs: dict[int, int] = {}
        self._terminals: dict[int, _Terminal] = {}
        self._code = 0
        self._lost_output = False
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        streams = self._divert()
        # What was ignored, as under nohup, stays ignored for the command.
        self._caught = [number for number in _PASSED_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._caught += [signal.SIGCHLD, signal.SIGWINCH, signal.SIGCONT]
        # Held back until the handlers are in place, so that none falls between the fork and them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, self._caught)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self._pid = os.fork()
        if self._pid == 0:
            for stream, theirs in streams.items():
                os.dup2(theirs, stream)
            for number in (signal.SIGPIPE, signal.SIGXFSZ, *self._caught):
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            become(argv)
        for theirs in set(streams.values()):
            os.close(theirs)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in self._caught:
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _divert(self) -> dict[int, int]:
        """Make what the command gets in place of each of its streams."""
        streams: dict[int, int] = {}
        for stream in (1, 2):
            if stream == 2 and 1 in streams and os.path.sameopenfile(1, 2):
                streams[2] = streams[1]
                continue
            ours, streams[stream] = os.openpty() if os.isatty(stream) else os.pipe()
            os.set_blocking(ours, False)
            self._outputs[ours] = stream
            if os.isatty(stream):
                self._terminals[ours] = _Terminal(stream, ours, streams[stream])
        self._copy_size()
        return streams

    def wait(self) -> int:
        """Pass everything through until the command ends. Returns its exit code as a shell gives it."""
        while (status := self._relay()) is None:
            pass
        self._flush()
        self._hand_over()
        signal.set_wakeup_fd(-1)
        for number in self._caught:
            signal.signal(number, signal.SIG_DFL)
        # On a full disk the command itself would have failed.
        self._code = os.waitstatus_to_exitcode(status) or int(self._lost_output)
        return self._code if self._code >= 0 else 128 - self._code

    def leave_as_it_did(self) -> NoReturn:
        """End this process with the command's exit code, or by the signal that ended it."""
        if self._code < 0:
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with suppress(OSError):
                signal.signal(-self._code, signal.SIG_DFL)
            os.kill(os.getpid(), -self._code)
        os._exit(self._code if self._code >= 0 else 128 - self._code)

    def _relay(self) -> int | None:
        """Handle what is ready. Returns the wait status once the command has ended."""
        timeout = _LOOK_SECONDS if self._terminals else None
        readable = select.select([self._signals, *self._outputs], [], [], timeout)[0]
        for terminal in self._terminals.values():
            terminal.follow()
        for ours in self._outputs.keys() & readable:
            self._copy(ours)
        if self._signals not in readable:
            return None
        for number in os.read(self._signals, _CHUNK_BYTES):
            self._on_signal(number)
        pid, status = os.waitpid(self._pid, os.WNOHANG | os.WUNTRACED)
        if pid and os.WIFSTOPPED(status):
            if os.WSTOPSIG(status) == signal.SIGTSTP or (self._terminals and os.WSTOPSIG(status) == signal.SIGSTOP):
                self._stop_too()
            return None
        return status if pid else None

    def _stop_too(self) -> None:
        """Suspend Pair once the command has stopped, and so once a full-screen program has put the screen back."""
        self._flush()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        os.kill(self._pid, signal.SIGCONT)

    def _on_signal(self, number: int) -> None:
        if number in (signal.SIGWINCH, signal.SIGCONT):
            self._copy_size()
            if not self._terminals:
                return
            # The command had the terminal's own signal before its size was copied.
            number = signal.SIGWINCH
        elif number == signal.SIGCHLD or (number in _KEYBOARD_SIGNALS and _hears_keyboard()):
            return
        with suppress(OSError):
            os.kill(self._pid, number)

    def _copy_size(self) -> None:
        for ours, stream in self._outputs.items():
            with suppress(OSError):
                fcntl.ioctl(ours, termios.TIOCSWINSZ, fcntl.ioctl(stream, termios.TIOCGWINSZ, bytes(8)))

    def _copy(self, ours: int) -> bool:
        """Pass on one chunk of output. False when there was none."""
        try:
            if chunk := os.read(ours, _CHUNK_BYTES):
                self._keep(chunk)
                _write_all(self._outputs[ours], chunk)
                return True
        except BlockingIOError:
            return False
        except OSError as error:
            if error.errno not in (errno.EIO, errno.EPIPE):
                _complain(f"Cannot pass the output on: {error.strerror}.")
                self._lost_output = True
        # Either side has gone. Closing tells the command, as `| head` would.
        del self._outputs[ours]
        if terminal := self._terminals.pop(ours, None):
            terminal.follow()
        os.close(ours)
        return False

    def _flush(self) -> None:
        for ours in list(self._outputs):
            for _ in range(_LAST_CHUNKS):
                if not self._copy(ours):
                    break
        for terminal in self._terminals.values():
            terminal.follow()

    def _hand_over(self) -> None:
        """Leave `cat` to serve what the command left running, which a closed pipe would kill."""
        for ours, stream in self._outputs.items():
            os.set_blocking(ours, True)
            wiring = [(os.POSIX_SPAWN_DUP2, ours, 0), (os.POSIX_SPAWN_DUP2, stream, 1), (os.POSIX_SPAWN_CLOSE, 2)]
            with suppress(OSError):
                os.posix_spawnp("cat", ["cat"], os.environ, file_actions=wiring)


class _Terminal:
    """A pseudo-terminal that stands for the real one at `stream`.

    Some programs use the terminal of their output for more than that: curses sets its modes, and `less` reads it.
    """

    def __init__(self, stream: int, master: int, slave: int) -> None:
        self._stream, self._master, self._name = stream, master, os.ttyname(slave)
        modes = termios.tcgetattr(stream)
        # The real terminal still turns newlines into CR LF.
        self._processes_output = modes[tty.OFLAG] & termios.OPOST
        modes[tty.OFLAG] &= ~termios.OPOST
        termios.tcsetattr(slave, termios.TCSANOW, modes)
        self._modes: list[Any] = termios.tcgetattr(master)

    def follow(self) -> None:
        """Give the real terminal the modes that were set here, and pass its keys to whoever waits for them here."""
        if not _in_foreground(self._stream):
            return
        with suppress(OSError, termios.error):
            if (modes := termios.tcgetattr(self._master)) != self._modes:
                self._modes = list(modes)
                modes[tty.OFLAG] |= self._processes_output
                termios.tcsetattr(self._stream, termios.TCSANOW, modes)
            if select.select([self._stream], [], [], 0)[0] and self._is_read():
                os.write(self._master, os.read(self._stream, _CHUNK_BYTES))

    def _is_read(self) -> bool:
        if sys.platform != "linux":
            return not self._modes[tty.LFLAG] & termios.ICANON
        # Linux lets one process read a terminal at a time, so a read of nothing fails while another waits.
        slave = os.open(self._name, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            os.read(slave, 0)
        except BlockingIOError:
            return True
        finally:
            os.close(slave)
        return False


def become(argv: list[str]) -> NoReturn:
    """Replace this process by the command. One that cannot start gives one line, and 127 or 126 as in a shell."""
    try:
        try:
            os.execvp(argv[0], argv)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            os.execv("/bin/sh", ["sh", "-c", '"$@"', "sh", *argv])
    except (FileNotFoundError, ValueError):
        _complain(f"Cannot run {argv[0]!r}: command not found.")
        os._exit(127)
    except OSError as error:
        _complain(f"Cannot run {argv[0]!r}: {error.strerror}.")
        os._exit(126)


def _in_foreground(terminal: int) -> bool:
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    except OSError:
        return False


def _hears_keyboard() -> bool:
    """Whether Ctrl-C reaches this whole process group. Passing it on would then count as a second one."""
    try:
        terminal = os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        return _in_foreground(terminal)
    finally:
        os.close(terminal)


def _write_all(stream: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(stream, data) :]
        except BlockingIOError:
            select.select([], [stream], [])


def _complain(reason: str) -> None:
    with suppress(OSError):
        os.write(2, os.fsencode(f"pair: {reason}\n"))
