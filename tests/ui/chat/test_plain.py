import io
import subprocess
import sys

import pytest

from pair import limits
from pair.chat_text import lines_of
from pair.ui.chat.plain import Printer, read_line
from tests.ui.chat.scripted_daemon import ScriptedDaemon, said, welcome


class Terminal(io.StringIO):
    def isatty(self):
        return True


def printed(out, *messages):
    printer = Printer(out, io.StringIO())
    for message in messages:
        printer.receive(message)
    return out.getvalue()


def delta(text, stream=1):
    return {"type": "delta", "stream": stream, "text": text}


@pytest.fixture
def daemon():
    with ScriptedDaemon() as daemon:
        yield daemon


@pytest.fixture
def start(daemon, tmp_path):
    """Starts `pair chat` on a file of input."""
    started = []

    def start(typed):
        (tmp_path / "typed").write_bytes(typed)
        with (tmp_path / "typed").open() as stdin:
            command = [sys.executable, "-m", "pair", "chat"]
            started.append(subprocess.Popen(command, stdin=stdin, stdout=-1, stderr=-1, text=True, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def ended(process):
    return (*process.communicate(timeout=40), process.returncode)


def test_lines_are_pairs_words_and_their_actions():
    assert lines_of("a\n\nb", "+ useful - noise") == ["a", "", "b", "·· + useful - noise"]


def test_a_pipe_gets_whole_messages_and_a_terminal_gets_the_stream_once():
    answer = [delta("It is "), delta("re\x1b[2Jset"), said("It is reset.", "answer", stream=1)]
    assert printed(io.StringIO(), *answer[:2]) == ""
    assert printed(Terminal(), *answer[:2]) == "It is reset"
    assert printed(io.StringIO(), *answer) == printed(Terminal(), *answer) == "It is reset.\n"


def test_a_message_that_differs_from_its_stream_is_printed_whole():
    assert printed(Terminal(), delta("It is"), said("Stopped.", stream=1)) == "It is\nStopped.\n"


def test_a_message_during_a_stream_gets_its_own_line():
    messages = [delta("one "), said("Note."), delta("x", 2), delta("two\n"), said("one two", stream=1)]
    assert printed(Terminal(), *messages, said("x", stream=2)) == "one \nNote.\ntwo\nx\n"


def test_the_action_line_is_dim_on_a_terminal_unless_colour_is_off(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    remark = said("Red.", "remark", actions="+ useful")
    assert printed(Terminal(), remark) == "Red.\n\x1b[2m·· + useful\x1b[0m\n"
    assert printed(io.StringIO(), remark) == "Red.\n·· + useful\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed(Terminal(), remark) == "Red.\n·· + useful\n"


@pytest.mark.parametrize("over", [0, 1, 2, 3, limits.CHAT_LINE_CHARS * 3])
def test_a_long_line_never_spills_into_the_next(over):
    source = io.StringIO("x" * (limits.CHAT_LINE_CHARS + over) + "\r\nnext", newline="\n")
    assert (len(read_line(source)) > limits.CHAT_LINE_CHARS) == bool(over)
    assert [read_line(source), read_line(source)] == ["next", None]


def test_a_command_holds_the_next_line_and_a_question_does_not(daemon, start):
    process = start(b"\xef\xbb\xbfwhy \xff?\r\n\r\n" + b"x" * (limits.CHAT_LINE_CHARS + 1) + b"\n/plan\nlast")
    chat = daemon.chat().greet(said("earlier", speaker="you"), said("Goal: x"))
    question, command = chat.read(), chat.read()
    assert (question["text"], command["text"]) == ("why \ufffd?", "/plan")
    chat.send(said("why [masked]?", speaker="you"), {"type": "compose", "text": "/plan a; b"})
    chat.send(said("/plan", speaker="you"))
    # Another chat's line. Had this one sent its own `last` too early, it would take that for the echo.
    chat.answer(command, said("last", speaker="you"))
    last = chat.read()
    chat.send({"type": "error", "id": last["id"], "code": "storage", "text": "The disk\nis full."})
    chat.send({"type": "done", "id": last["id"]})
    chat.answer(question, said("Because.", "answer"))
    assert ended(process) == (
        "> earlier\nGoal: x\n/plan a; b\n> last\nBecause.\n",
        "pair: Not sent: a chat line holds at most 100,000 characters.\npair: The disk is full.\n",
        0,
    )


def test_after_a_hang_up_only_what_was_not_stored_is_sent_again(daemon, start):
    process = start(b"acked\nstored\nlost\n")
    first = daemon.chat().greet(said("Hello.", id=7))
    acked, _, _ = first.read(), first.read(), first.read()
    first.send(said("acked", speaker="you", id=9), {"type": "ack", "id": acked["id"]})
    first.hang_up()
    second = daemon.chat()
    assert second.hello["resume"] == {"first": 7, "last": 9}
    second.greet(said("stored", speaker="you", id=10))
    again = second.read()
    assert again["text"] == "lost"
    second.answer(again, said("Found."))
    assert second.read() is None
    assert ended(process) == ("Hello.\nFound.\n", "", 0)


def test_a_debrief_under_way_is_awaited_from_the_next_daemon(daemon, start):
    process = start(b"/end\n")
    first = daemon.chat().greet(last=4)
    first.send({"type": "ack", "id": first.read()["id"]})
    first.hang_up()
    second = daemon.chat()
    assert second.hello["resume"] == {"first": None, "last": 4}
    second.send(welcome(), {"type": "ack", "id": second.hello["id"]}, said("Ending."))
    assert process.stdout.readline() == "Ending.\n"
    second.send(said("Day's end.", "debrief"), {"type": "done", "id": second.hello["id"]})
    assert ended(process) == ("Day's end.\n", "", 0)


def test_a_line_that_fells_the_daemon_is_not_sent_for_ever(daemon, start):
    process = start(b"boom\n")
    for _ in range(3):
        chat = daemon.chat().greet()
        assert chat.read()["text"] == "boom"
        chat.hang_up()
    assert daemon.chat().greet().read() is None
    assert "was not stored" in ended(process)[1]


def test_a_daemon_that_never_greets_ends_the_chat_with_an_error(daemon, start):
    process = start(b"hello\n")
    for _ in range(4):
        daemon.chat().hang_up()
    assert ended(process) == ("", "pair: The daemon hung up.\n", 1)


def test_a_refusal_is_one_line_and_is_not_tried_again(daemon, start):
    process = start(b"")
    daemon.chat().send({"type": "error", "code": "no_project", "text": "The home folder is no project."})
    assert ended(process) == ("", "pair: The home folder is no project.\n", 1)


def test_plain_mode_loads_no_heavy_library():
    code = "import sys, pair.ui.cli.chat, pair.ui.chat.plain; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"urwid", "pygments", "pydantic", "sqlmodel"}.isdisjoint(loaded)
