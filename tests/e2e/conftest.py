import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def forker():
    """The socket of this worker's `tests.support.warm_daemons`."""
    with tempfile.TemporaryDirectory(prefix="pair-forker-") as folder:
        command = [sys.executable, "-Xno_debug_ranges", "-m", "tests.support.warm_daemons", f"{folder}/socket"]
        with subprocess.Popen(command, cwd=_CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            yield f"{folder}/socket"


@pytest.fixture(autouse=True)
def warm_start(request, monkeypatch):
    if not request.node.get_closest_marker("cold_start"):
        monkeypatch.setenv("PAIR_TEST_FORKER", request.getfixturevalue("forker"))
        monkeypatch.setenv("PYTHONPATH", str(_CHECKOUT / "tests/support/warm"), prepend=os.pathsep)
