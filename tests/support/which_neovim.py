"""A pytest plugin that picks the Neovim under test, and sees to it that `-m neovim` selects every test that starts one.

`$PAIR_TEST_NVIM` names the program, which is otherwise the `nvim` on PATH. `--neovim 0.10` insists on its version.
"""

import os
import shlex
import shutil
import subprocess

import pytest


def _program():
    name = os.environ.get("PAIR_TEST_NVIM", "nvim")
    if program := shutil.which(name):
        return os.path.abspath(program)  # noqa: PTH100
    raise pytest.UsageError(f"The tests need Neovim, and {name} is not a program.")


def pytest_addoption(parser):
    parser.addoption("--neovim", metavar="VERSION", help="Refuse to run with any other Neovim than this, such as 0.10.")


def pytest_configure(config):
    config.addinivalue_line("markers", "neovim: starts Neovim, so `scripts/test --neovims` runs it on other versions")
    if wanted := config.getoption("neovim"):
        said = subprocess.run([_program(), "--version"], capture_output=True, text=True).stdout.partition("\n")[0]
        if not said.startswith(f"NVIM v{wanted}."):
            raise pytest.UsageError(f"Neovim {wanted} was asked for, and {_program()} is {said!r}.")


@pytest.fixture(scope="session")
def nvim_folders(tmp_path_factory):
    """Two folders for PATH. The `nvim` of the second leaves the file `started` beside it."""
    plain, telling = tmp_path_factory.mktemp("nvim"), tmp_path_factory.mktemp("nvim")
    (plain / "nvim").symlink_to(_program())
    started, program = shlex.quote(str(telling / "started")), shlex.quote(_program())
    (telling / "nvim").write_text(f'#!/bin/sh\n: > {started}\nexec {program} "$@"\n')
    (telling / "nvim").chmod(0o755)
    return plain, telling


@pytest.fixture(autouse=True)
def nvim_on_path(request, nvim_folders, monkeypatch):
    plain, telling = nvim_folders
    monkeypatch.setenv("PATH", str(plain if request.node.get_closest_marker("neovim") else telling), prepend=os.pathsep)
    yield
    if (telling / "started").exists():
        (telling / "started").unlink()
        pytest.fail("This test starts Neovim, so it needs `@pytest.mark.neovim`.", pytrace=False)
