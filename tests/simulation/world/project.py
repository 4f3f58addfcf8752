"""A project on disk, with git's answers about it and what its commands print."""

import hashlib
import os
import time

from tests.support.story import pytest_output

TESTS = ("test_total", "test_rounding", "test_backoff")
SOURCES = ("src/ws.py", "src/billing.py", "docs/notes.md")
PRIVATE_FILE = ".env"
# Masking knows the first by its name. The second has no shape at all, and is safe only because its file is private.
SECRET_VALUE, PRIVATE_WORD = "hunter2x9q7z4k", "marzipan"
SECRET = f"API_TOKEN={SECRET_VALUE}"


def write(file, text):
    """Stamped with the simulated time, since two real writes may or may not share a tick of the kernel's clock."""
    stamp = max(time.time_ns(), file.stat().st_mtime_ns + 1 if file.exists() else 0)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    os.utime(file, ns=(stamp, stamp))


class Project:
    """`word` is in much that the user writes here, and in nothing that they write in an unrelated project."""

    def __init__(self, root, word, branch, main=None):
        self.root, self.word = root, word
        # Pair's number for it, once a client has been there.
        self.id = None
        self.failing = set()
        self.uncommitted = set()
        self._moves = []
        self._git = main.root / ".git/worktrees" / root.name if main else root / ".git"
        write(self._git / ("commondir" if main else "description"), "../..\n")
        if main:
            write(root / ".git", f"gitdir: {self._git}\n")
        for file in SOURCES:
            write(root / file, "".join(f"{word}_{line} = {line}\n" for line in range(1, 13)))
        write(root / PRIVATE_FILE, f"{PRIVATE_WORD}\n")
        self.switch(branch)

    def switch(self, branch):
        self.branch = branch
        write(self._git / "HEAD", f"ref: refs/heads/{branch}\n")

    def commit(self, subject):
        name = hashlib.sha1(f"{self.root.name} {len(self._moves)}".encode()).hexdigest()
        self._moves.insert(0, f"{name}\0HEAD@{{{int(time.time())}}}\0commit: {subject}\0{subject}\n")
        self.uncommitted.clear()
        write(self._git / "logs/HEAD", name)

    def git(self, verb):
        return {
            "symbolic-ref": f"refs/heads/{self.branch}\n",
            "config": "Test\n",
            "status": "".join(f" M {file}\0" for file in sorted(self.uncommitted)),
            "log": "".join(self._moves),
            "rev-list": "",
            "rev-parse": "",
            "worktree": "",
            "ls-files": "",
            "grep": f"{len(TESTS) + 1}\n",
        }[verb]

    def pytest(self):
        """Its exit code and its output."""
        error = f"AssertionError: {self.word} with {SECRET}"
        failing = sorted(self.failing)
        return int(bool(failing)), pytest_output(failing, len(TESTS) + 1 - len(failing), "src/ws.py:4", error)
