"""The built wheel, installed outside the checkout, through a whole day."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

pytestmark = [pytest.mark.neovim, pytest.mark.cold_start]

CHECKOUT = Path(__file__).parents[2]


def run(*command, cwd):
    ran = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def install(folder):
    """A virtual environment that has the wheel, and borrows its dependencies so as to need no network."""
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=folder)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin"


def test_the_wheel_plays_the_sample_day(tmp_path):
    programs = install(tmp_path)
    assert Path(run(programs / "pair", "nvim-path", cwd=tmp_path).strip()).is_relative_to(tmp_path.resolve())

    printed = run(programs / "python", "-m", "pair.sample", cwd=tmp_path)

    day, debrief, pick_up, chat = re.split(r"\n(?:The debrief|The pick-up|And in the chat).*\n", printed)
    assert re.findall(r"\d failed|\d passed", day) == ["1 failed", "1 passed", "2 passed"]
    assert "✓ RECONNECT_TIMEOUT_MS in ws.py is now 30000 (was 5000)." in debrief
    assert "✓ test_reconnect passes again" in debrief
    assert '○ open: retry_budget() is unfinished: "TODO: cap at five tries".' in debrief
    place = re.search(r"Tomorrow, first: finish retry_budget\(\), in (\S+:\d+)\.", debrief)[1]
    assert f"The cursor is on {place}:" in pick_up
    assert "# TODO: cap at five tries" in pick_up
    assert "Last time:" in chat
