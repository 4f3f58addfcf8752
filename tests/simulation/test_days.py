"""A few simulated days, and the promise that a seed gives the same days again."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pair.engine.effects import Job
from tests.simulation.__main__ import main
from tests.simulation.life import Life
from tests.simulation.user.days import INTERESTS
from tests.simulation.world.jobs import REAL
from tests.simulation.world.stand_ins import STAND_INS

_ROOT = Path(__file__).parents[2]
_PAIRS = [tuple(INTERESTS)[first : first + 2] for first in range(0, len(INTERESTS), 2)]


@pytest.mark.parametrize("interests", _PAIRS, ids="-".join)
def test_every_invariant_holds_on_a_busy_day(interests):
    life = Life(_PAIRS.index(interests), days=1, interests=interests, busy=True).run()

    assert life.failure is None, life.failure.report
    assert life.steps > life.deeds > 20


def test_every_job_of_the_product_is_simulated():
    def leaves(kind):
        below = [one for one in kind.__subclasses__() if one.__module__.startswith("pair.")]
        return {name for one in below for name in leaves(one)} or {kind.__name__}

    assert leaves(Job) == REAL | STAND_INS.keys()


def test_a_seed_gives_the_same_days_in_another_process_and_totals_add_up(tmp_path, capsys):
    days, here, there = ["--seed", "3", "--days", "4"], tmp_path / "here.json", tmp_path / "there.json"
    command = [sys.executable, "-m", "tests.simulation", *days, "--save", there]
    subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": "1"}, check=True, cwd=_ROOT)
    assert main([*days, "--save", str(here)]) == 0
    first, second = ({**json.loads(file.read_text()), "seconds": None} for file in (here, there))

    assert first == second
    assert main(["--merge", str(here), str(there)]) == 0
    assert f"in 2 lives: {2 * first['deeds']} deeds, {2 * first['steps']} steps" in capsys.readouterr().out
