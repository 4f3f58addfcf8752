"""The spool's own promises, with records written as a hook writes them."""

import asyncio
import os
import stat
import subprocess
from pathlib import Path

import pytest

from pair.shells import scrollback
from pair.shells.spool import CommandEnded, Spool
from tests.support.shells import open_spool  # noqa: F401


def end(command, pid=None, code="0", tmux="", cwd="/work"):
    return f"\x1dend\x1f{pid or os.getpid()}\x1f{code}\x1f1,5\x1f4\x1f{tmux}\x1f%1\x1f{cwd}\x1f{command}\n".encode()


def entry(pid, text):
    return f"  12  \x1dentry\x1f{pid}\x1f{text}\n".encode()


def unnamed(pid):
    """The start and the end of a command that bash handed over as a history entry."""
    return end("", pid).replace(b"end", b"start") + end("", pid)


def drain(spool):
    return asyncio.run(spool.drain())


def test_junk_is_passed_over(spool, home):
    junk = [b"\xff\x00\n", b"\x1dend\x1fhalf", end("x", pid="-1"), end("x", pid="9" * 30), end("x", cwd="here")]
    good = end("a\x1eb", code="2", tmux=f"{home}/no-server,1,0")
    (home / "spool/commands").write_bytes(b"".join(junk) + b"\x1dstart\x1f" + good)
    assert drain(spool) == [CommandEnded(f"shell:{os.getpid()}", "a\nb", Path("/work"), 2, None, 2.5, False)]
    assert drain(spool) == []


@pytest.mark.parametrize(
    ("written", "commands"),
    [
        (entry(1, "echo 'a\n\n b'") + unnamed(1), ["echo 'a\n\n b'"]),
        (entry(1, "one") + entry(2, "two") + unnamed(2) + unnamed(1), ["two", "one"]),
        (entry(1, "echo 'a") + end("other", 2) + b"b'\n" + unnamed(1), ["other", "echo 'a\nb'"]),
        (entry(1, "one") + unnamed(1) + entry(1, " private\nmore") + unnamed(1), ["one"]),
        (entry(1, " echo 'private") + entry(2, "two") + b"more'\n" + unnamed(2) + unnamed(1), []),
        (entry(2, "two") + entry(1, " long")[:-1] + end("other", 3) + b"private\n" + unnamed(2), ["other"]),
        (entry(1, "began earlier") + end("", 1), ["began earlier"]),
        (entry(1, " private") + end("", 1), []),
        (entry(1, "one") + unnamed(1) + unnamed(1) + end("", 2), ["one"]),
    ],
)
def test_a_history_entry_names_only_its_own_command(written, commands, spool, home):
    (home / "spool/commands").write_bytes(written)
    assert [run.command for run in drain(spool) if isinstance(run, CommandEnded)] == commands


def test_a_folders_name_cannot_pass_for_a_command(spool, home):
    folders = "/work/a\x1fsh test.sh #", "/work/a" + end("sh test.sh #").decode().rstrip()
    (home / "spool/commands").write_bytes(b"".join(end("make", cwd=folder) for folder in folders))
    assert drain(spool) == []


def test_a_brief_end_is_that_of_the_shells_last_start(spool, home):
    brief = f"\x1dend\x1f{os.getpid()}\x1f3\x1f1\x1f3\n".encode()
    (home / "spool/commands").write_bytes(brief + end("make").replace(b"end", b"start") + brief + brief)
    assert drain(spool)[1:] == [CommandEnded(f"shell:{os.getpid()}", "make", Path("/work"), 3, None, 2, False)]


def test_a_shell_that_had_the_spool_open_loses_nothing(spool, home):
    with (home / "spool/commands").open("ab", buffering=0) as file:
        file.write(end("first") + end("second")[:9])
        assert [run.command for run in drain(spool)] == ["first"]
        file.write(end("second")[9:])
    assert [run.command for run in drain(spool)] == ["second"]


def test_appends_race_with_draining(spool, home):
    script = 'for ((i = 0; i < 1000; i++)); do printf "$0" $i >>"$1"; done'
    record = end("%s").decode().replace("%1", "")
    commands = []
    with subprocess.Popen(["bash", "-c", script, record, home / "spool/commands"]) as writer:
        while writer.poll() is None:
            commands += drain(spool)
    assert [run.command for run in commands + drain(spool)] == [str(number) for number in range(1000)]


def test_the_spool_is_private_and_starts_empty(spool, home):
    (home / "spool/commands").write_bytes(end("left by a killed daemon"))
    later = Spool()
    later.open()
    assert drain(later) == []
    assert {stat.S_IMODE(file.stat().st_mode) for file in home.rglob("*")} == {0o600, 0o700}


@pytest.mark.parametrize(
    ("pane", "commands", "outputs"),
    [
        ("~/a $ cd b; ls|x|~/a/b $ ", ["cd b; ls"], ["x\n"]),
        ("➜  app git:(main) make|ok|➜  app git:(main) ✗ ", ["make"], ["ok\n"]),
        ("❯ make      12:01|ok|❯           12:02", ["make"], ["ok\n"]),
        ("$ pytest|old|$ pytest|new|$ pytest", ["pytest"], ["new\n"]),
        ("$ pytest|old|$ !!|pytest|new|$ ", ["pytest"], ["new\n"]),
        ("$ make|+ make|ok|$ |$ oops^C|$ ", ["make"], ["+ make\nok\n"]),
        ("> pytest|>   assert 1 == 2|1 failed|> ", ["pytest"], [">   assert 1 == 2\n1 failed\n"]),
        ("$ for x in 1|> do echo $x|> done|1|$ ", ["for x in 1; do echo $x; done"], ["1\n"]),
        ("me$ pytest|old|me$ r|other|me$ ", ["pytest"], [None]),
        ("$ yarn test|yarn run v1|$ jest|ok|$ ", ["yarn test"], ["yarn run v1\n$ jest\nok\n"]),
        ("$ make|a|b|$ cd x|make|pasted|$ ", ["make"], [None]),
        ("$ ", ["pytest", "clear"], [None, ""]),
        ("someone else's|$ ", ["pytest"], [None]),
        ("$ ls|a|$ ignored|b|$ ", ["ls", None], [None, None]),
    ],
)
def test_output_is_the_commands_own_or_none(pane, commands, outputs):
    assert scrollback.outputs(pane.split("|"), commands, running=False, overflowed=False) == outputs
