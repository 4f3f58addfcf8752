"""The spec that `pair setup` gives lazy.nvim's users, in a real Neovim with a stand-in for lazy.nvim."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from pair import paths
from pair.install import doctor
from pair.ui.cli import root

STAND_IN = Path(__file__).parents[1] / "support/lazy_stand_in.lua"


def write_config(spec=""):
    folder = Path.home() / ".config/nvim"
    (folder / "lua").mkdir(parents=True, exist_ok=True)
    shutil.copy(STAND_IN, folder / "lua/lazy.lua")
    (folder / "init.lua").write_text(f'require("lazy").setup({{\n{spec}\n}})\n')


def set_up(typed="y\n"):
    """The spec that it prints, if any."""
    said = CliRunner().invoke(root, ["setup", "--no-model"], input=typed, catch_exceptions=False).output
    return "".join(re.findall(r"\{ dir = .*", said))


def in_neovim(lua):
    probe = ["nvim", "--headless", "-c", f"lua io.write(tostring({lua}))", "-c", "qall"]
    ran = subprocess.run(probe, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60)
    return ran.stdout + ran.stderr


def loads():
    """`true`, or what went wrong."""
    return in_neovim("vim.fn.exists(':Pair') == 2 and (pcall(vim.cmd.help, 'pair-options'))")


@pytest.fixture
def install(monkeypatch):
    """Call it with a version of Python, to have Pair installed under that one and no other."""
    source, venv = paths.nvim_folder(), Path.home() / "my venv"

    def under(python):
        shutil.rmtree(venv, ignore_errors=True)
        folder = shutil.copytree(source, venv / f"lib/python{python}/site-packages/pair/nvim")
        monkeypatch.setattr(paths, "nvim_folder", lambda: folder)

    under("3.11")
    write_config()
    return under


@pytest.mark.neovim
def test_the_spec_outlives_a_new_python(install):
    spec = set_up()
    assert str(Path.home()) not in spec
    assert loads() == "false"
    assert doctor.check_plugin().mend == f"Add {spec}"

    write_config(spec.replace("lazy = false", "opts = { jump_key = false }"))
    assert loads() == "true"
    assert in_neovim("require('pair.options').get('jump_key')") == "false"

    install("3.12")
    assert "a folder that is gone" in doctor.check_plugin().text
    assert set_up() == ""
    assert loads() == "true"


@pytest.mark.neovim
def test_without_the_link_the_spec_names_the_folder_and_is_told_when_that_has_gone(install):
    write_config(set_up("n\n"))
    assert loads() == "true"
    assert set_up("n\n") == ""

    install("3.12")
    assert "init.lua names another copy" in doctor.check_plugin().text
    write_config(set_up())
    assert loads() == "true"
    assert doctor.check_plugin().status == "ok"
