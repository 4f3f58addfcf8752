"""A project on disk, and what its commands print."""

from tests.simulation.world.git import Git, write
from tests.support.story import pytest_output

TESTS = ("test_total", "test_rounding", "test_backoff")
SOURCES = ("src/ws.py", "src/billing.py", "docs/notes.md")
TEST_FILE = "tests/test_ws.py"
PRIVATE_FILE = ".env"
# Masking knows the first by its name. The second has no shape at all, and is safe only because its file is private.
SECRET_VALUE, PRIVATE_WORD = "hunter2x9q7z4k", "marzipan"
SECRET = f"API_TOKEN={SECRET_VALUE}"


class Project:
    """`word` is in much that the user writes here, and in nothing that they write in an unrelated project."""

    def __init__(self, root, word, branch, main=None):
        self.root, self.word = root, word
        # Pair's number for it, once a client has been there.
        self.id = None
        self.failing = set()
        # What its watcher has printed so far.
        self.watched = ""
        for file in SOURCES:
            write(root / file, "".join(f"{word}_{line} = {line}\n" for line in range(1, 13)))
        # One test a line, and one more that always passes.
        write(root / TEST_FILE, "".join(f"def {test}(): assert ws\n" for test in (*TESTS, "test_import")))
        write(root / PRIVATE_FILE, f"{PRIVATE_WORD}\n")
        self.git = Git(root, (*SOURCES, TEST_FILE, PRIVATE_FILE), main and main.git)
        self.git.switch(branch)

    def pytest(self):
        """Its exit code and its output."""
        error = f"AssertionError: {self.word} with {SECRET}"
        failing = sorted(self.failing)
        return int(bool(failing)), pytest_output(failing, len(TESTS) + 1 - len(failing), "src/ws.py:4", error)
