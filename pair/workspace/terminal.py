"""Running a command as if Pair were not there, while keeping a copy of what it prints.

A command that has the keyboard gets a pseudo-terminal of its own, and the real one is set raw and passed through.
Any other stays in Pair's process group with Pair's input, and only its output is diverted: through a pseudo-terminal
where that was a terminal, so that it keeps its colours, and else through a pipe.
"""

import errno
import fcntl
import os
import select
import signal
import struct
import termios
import tty
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

_CHUNK_BYTES = 64 * 1024
# More than a pipe holds. What comes after that is from something the command left running.
_LAST_CHUNKS = 1024
_FOREGROUND_POLL_SECONDS = 0.2
_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT)
_PASSED_SIGNALS = (*_KEYBOARD_SIGNALS, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_NUMBER = struct.Struct("i")


class Command:
    """Starts `argv` at once. Call `wait`, and then `leave_as_it_did`."""

    def __init__(self, argv: list[str], keep: Callable[[bytes], None]) -> None:
        self._keep = keep
        self._outputs: dict[int, int] = {}
        self._keyboard: _Keyboard | None = None
        self._reports: int | None = None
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
        self._pid = self._start(argv, streams, lambda: signal.pthread_sigmask(signal.SIG_SETMASK, mask))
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
            if not os.isatty(stream):
                continue
            modes = termios.tcgetattr(stream)
            if stream == 1 and _in_foreground(0) and os.path.sameopenfile(0, 1):
                streams[0] = streams[1]
                self._keyboard = _Keyboard(ours, os.dup(streams[1]))
            else:
                # The real terminal still turns newlines into CR LF.
                modes[tty.OFLAG] &= ~termios.OPOST
            termios.tcsetattr(streams[stream], termios.TCSANOW, modes)
        self._copy_size()
        return streams

    def _start(self, argv: list[str], streams: dict[int, int], unblock: Callable[[], object]) -> int:
        def become_command() -> NoReturn:
            for stream, theirs in streams.items():
                os.dup2(theirs, stream)
            for number in (signal.SIGPIPE, signal.SIGXFSZ, *self._caught):
                signal.signal(number, signal.SIG_DFL)
            unblock()
            become(argv)

        if self._keyboard:
            self._reports, report = os.pipe()
            if os.fork() == 0:
                _lead(streams[0], report, list(self._outputs), become_command)
            os.close(report)
            pid = _receive(self._reports)
            if pid is None:
                raise OSError("The command got no terminal.")
        elif (pid := os.fork()) == 0:
            become_command()
        for theirs in set(streams.values()):
            os.close(theirs)
        return pid

    def wait(self) -> int:
        """Pass everything through until the command ends. Returns its exit code as a shell gives it."""
        try:
            while (status := self._relay()) is None:
                pass
        finally:
            if self._keyboard:
                self._flush()
                self._keyboard.close()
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
            # Ctrl-C would also have reached a script that called us.
            everyone = self._code == -signal.SIGINT and self._keyboard and self._keyboard.interrupted
            os.kill(0 if everyone else os.getpid(), -self._code)
        os._exit(self._code if self._code >= 0 else 128 - self._code)

    def _relay(self) -> int | None:
        """Handle what is ready. Returns the wait status once the command has ended."""
        keyboard = self._keyboard
        reading, writing, timeout = [self._signals, *self._outputs], [], None
        if keyboard and self._reports is not None:
            reading.append(self._reports)
            if not keyboard.take():
                # `fg` sends no signal to a job that already runs.
                timeout = _FOREGROUND_POLL_SECONDS
            elif keyboard.unsent:
                writing.append(keyboard.master)
            else:
                reading.append(0)
        readable, writable, _ = select.select(reading, writing, [], timeout)
        for ours in self._outputs.keys() & readable:
            self._copy(ours)
        if keyboard and (writable or 0 in readable):
            keyboard.pass_on()
        if self._signals in readable:
            for number in os.read(self._signals, _CHUNK_BYTES):
                self._on_signal(number)
            if not keyboard and (ended := os.waitpid(self._pid, os.WNOHANG))[0]:
                return ended[1]
        if keyboard and self._reports is not None and self._reports in readable:
            status = _receive(self._reports)
            if status is None or not os.WIFSTOPPED(status):
                return signal.SIGKILL if status is None else status
            self._flush()
            keyboard.release()
            os.kill(0, signal.SIGTSTP)
            keyboard.take()
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGCONT)
        return None

    def _on_signal(self, number: int) -> None:
        if number in (signal.SIGWINCH, signal.SIGCONT):
            self._copy_size()
            if self._keyboard or not any(map(os.isatty, self._outputs)):
                return
            # The command had the terminal's own signal before its size was copied.
            number = signal.SIGWINCH
        elif number == signal.SIGCHLD or (number in _KEYBOARD_SIGNALS and not self._keyboard and _hears_keyboard()):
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
        if not (self._keyboard and self._keyboard.master == ours):
            os.close(ours)
        return False

    def _flush(self) -> None:
        for ours in list(self._outputs):
            for _ in range(_LAST_CHUNKS):
                if not self._copy(ours):
                    break

    def _hand_over(self) -> None:
        """Leave `cat` to serve what the command left running, which a closed pipe would kill."""
        for ours, stream in self._outputs.items():
            os.set_blocking(ours, True)
            wiring = [(os.POSIX_SPAWN_DUP2, ours, 0), (os.POSIX_SPAWN_DUP2, stream, 1), (os.POSIX_SPAWN_CLOSE, 2)]
            with suppress(OSError):
                os.posix_spawnp("cat", ["cat"], os.environ, file_actions=wiring)


class _Keyboard:
    """The real terminal's input, passed to the command's terminal while Pair is in the foreground."""

    def __init__(self, master: int, slave: int) -> None:
        self.master = master
        self.unsent = b""
        self.interrupted = False
        self._slave = slave
        self._modes: list[Any] | None = None
        self._gone = False

    def take(self) -> bool:
        if self._gone or not _in_foreground(0):
            self._modes = None
        elif self._modes is None:
            with suppress(termios.error):
                self._modes = termios.tcgetattr(0)
                tty.setraw(0, termios.TCSANOW)
        return self._modes is not None

    def release(self) -> None:
        if self._modes:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, self._modes)
        self._modes = None

    def pass_on(self) -> None:
        try:
            if not self.unsent:
                self.unsent = os.read(0, _CHUNK_BYTES)
                self._gone = not self.unsent
                self.interrupted |= b"\x03" in self.unsent
            self.unsent = self.unsent[os.write(self.master, self.unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._gone = True

    def close(self) -> None:
        """Give back what was typed ahead for the shell, where the system allows that."""
        with suppress(OSError, termios.error):
            tty.setraw(self._slave, termios.TCSANOW)
            os.set_blocking(self._slave, False)
            unread = os.read(self._slave, _CHUNK_BYTES) if self._modes else b""
            self.release()
            for byte in unread:
                fcntl.ioctl(0, termios.TIOCSTI, bytes([byte]))
        self.release()
        os.close(self._slave)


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


def _lead(terminal: int, report: int, unwanted: list[int], become_command: Callable[[], NoReturn]) -> NoReturn:
    """Lead the new terminal's session as a shell would: the kernel ignores Ctrl-Z for a leader's own process group.

    Reports the command's process id, and then each wait status.
    """
    try:
        for descriptor in unwanted:
            os.close(descriptor)
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        before = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        if (pid := os.fork()) == 0:
            os.setpgid(0, 0)
            os.tcsetpgrp(terminal, os.getpid())
            signal.signal(signal.SIGTTOU, before)
            become_command()
        os.write(report, _NUMBER.pack(pid))
        while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
            os.write(report, _NUMBER.pack(status))
        # A leader that leaves hangs up on the foreground group, where the command may have left something running.
        with suppress(OSError):
            os.tcsetpgrp(terminal, os.getpid())
        os.close(terminal)
        os.write(report, _NUMBER.pack(status))
    finally:
        os._exit(0)


def _receive(reports: int) -> int | None:
    packed = os.read(reports, _NUMBER.size)
    return int(_NUMBER.unpack(packed)[0]) if packed else None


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
