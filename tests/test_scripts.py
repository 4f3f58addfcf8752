import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def conda_install(tmp_path, *specs):
    """With only the programs in `tmp_path / "bin"`."""
    for name in ("sort", "cat"):
        if not (tmp_path / "bin" / name).exists():
            (tmp_path / "bin").mkdir(exist_ok=True)
            (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    command = [shutil.which("bash"), CHECKOUT / "scripts/conda-install", "a prefix", *specs]
    return subprocess.run(command, cwd=tmp_path, env={"PATH": str(tmp_path / "bin")}, capture_output=True, text=True)


def test_conda_install_says_when_there_is_no_installer(tmp_path):
    ran = conda_install(tmp_path, "nvim")

    assert ran.returncode == 1
    assert "none of micromamba, mamba and conda" in ran.stderr


def test_conda_install_works_only_when_the_specs_change(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mamba").write_text(
        '#!/bin/sh\necho "$*" >> calls\n/bin/mkdir -p "$4/conda-meta"\n: > "$4/conda-meta/history"\n'
    )
    (tmp_path / "bin/mamba").chmod(0o755)

    for specs in (["nvim=0.11", "zsh"], ["zsh", "nvim=0.11"], ["nvim=0.12", "zsh"]):
        assert conda_install(tmp_path, *specs).returncode == 0

    options = f"--yes --prefix {tmp_path.resolve()}/a prefix --override-channels --channel conda-forge"
    assert (tmp_path / "calls").read_text() == f"create {options} nvim=0.11 zsh\ninstall {options} nvim=0.12 zsh\n"


def test_a_skipped_test_fails_the_run(tmp_path):
    (tmp_path / "test_it.py").write_text("import pytest\ndef test_it():\n    pytest.skip()\n")
    environment = {"PYTHONPATH": str(CHECKOUT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    command = [sys.executable, "-m", "pytest", "-p", "tests.support.no_skips"]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert ran.returncode == 1
    assert "Skipped, which fails the run: test_it.py::test_it" in ran.stdout
