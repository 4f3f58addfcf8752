"""The user's own command lines, in /bin/sh."""

import asyncio

import pytest

from pair.processes.command_line import shell


@pytest.mark.parametrize("line", ["source env.sh", "true && source ./env.sh", 'source "$PWD/env.sh"'])
def test_source_works_as_in_the_users_shell(tmp_path, line):
    (tmp_path / "env.sh").write_text("WORD=open\n")

    assert asyncio.run(shell(f'{line}; echo "$WORD; source code"', tmp_path, 30)) == (0, "open; source code\n")
