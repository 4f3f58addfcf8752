"""Stand-ins for git and for the commands that Pair runs. Any other process, signal or thread is a failure."""

import asyncio
import functools
import os
import shlex
import subprocess
import sys
import threading
from types import SimpleNamespace
from unittest import mock

from pair.git import history, project, runner
from pair.processes import child, command_line
from pair.tools import git_reads, masked_commands, programs, trying
from tests.simulation.world.jobs import running
from tests.simulation.world.project import SOURCES


def patches(life):
    def project_at(folder):
        return next(one for one in life.projects if folder.is_relative_to(one.root))

    async def read_git(root, verb, *arguments, **_):
        return project_at(root).git.answer(verb, arguments)

    def git_bytes(root, verb, *arguments, stdin=b"", **_):
        return project_at(root).git.answer(verb, arguments, stdin.decode().splitlines()).encode()

    async def execute(command, cwd):
        life.tell("executed", project_at(cwd), running.get(), command)
        await asyncio.sleep(life.dice.choice([0.5, 5, 100]))
        return project_at(cwd).pytest() if "pytest" in command else (int(life.dice.random() < 0.2), "done\n")

    async def shell(command, cwd, seconds, env=None, typed_in="sh"):
        return command_line.Ran(*await execute(command, cwd))

    async def output_of(argv, cwd, *_):
        return programs.Output(*await execute(argv[2] if argv[1] == "-c" else shlex.join(argv[2:]), cwd))

    async def run_in_copy(files, test, setup):
        return programs.Output(*await execute(test.command, files.root))

    async def git_of(files):
        return SimpleNamespace(aliases={}, files=files, uncommitted=_giving(list(files.buffers)), ask=_giving(None))

    def forbidden(*arguments, **_):
        life.require(False, "every job is simulated", f"a real process, signal or thread: {arguments}")
        raise OSError("not in a simulation")

    stand_ins = {
        runner.read_git: read_git,
        runner.why_refused: _giving(None),
        runner.git_bytes: git_bytes,
        history.head: _giving(""),
        project._first_commit: lambda repository: repository.main_checkout.name,
        project._origin: lambda repository: "",
        runner.listed_files: _giving(list(SOURCES)),
        command_line.shell: shell,
        programs.output_of: output_of,
        child.in_child: lambda call, *_: call(),
        trying.run_in_copy: run_in_copy,
        masked_commands.look: _giving(programs.Output(0, "src\n")),
    }
    for real, stand_in in stand_ins.items():
        yield from (mock.patch.object(module, real.__name__, stand_in) for module in _holders(real))
    yield mock.patch.object(git_reads.Git, "of", git_of)
    for owner, name in ((subprocess.Popen, "__init__"), (threading.Thread, "start"), (os, "kill"), (os, "killpg")):
        yield mock.patch.object(owner, name, forbidden)


def _giving(result):
    async def give(*_):
        return result

    return give


@functools.cache
def _holders(function):
    modules = [module for name, module in sys.modules.items() if name.startswith("pair.")]
    return [module for module in modules if vars(module).get(function.__name__) is function]
