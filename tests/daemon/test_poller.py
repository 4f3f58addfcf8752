"""What the daemon finds by itself: the config file, and the commands in the spool."""

import asyncio
import os
import resource

from pair import config, paths
from pair.daemon import last_good
from tests.support.service import InProcess
from tests.support.shells import open_spool  # noqa: F401


def test_the_last_good_config_leaves_out_what_needs_a_secret(home, repo):
    local = {"baseUrl": "http://127.0.0.1:9/v1", "model": "small", "apiKeyEnv": "OPENAI_API_KEY"}
    settings = {
        "model": local,
        "watcherModel": {**local, "baseUrl": "http://bob:swordfish@127.0.0.1:9/v1"},
        "private": ["password=*"],
        "testOnSave": {"/a": "API_TOKEN=swordfish42 pytest", "/b": "pytest"},
        "racers": {"A": {"command": ["agent", "--password", "swordfish"]}, "B": {"agent": "codex"}},
    }

    async def break_and_restart():
        async with InProcess(home, repo, **settings) as daemon:
            (home / "config.json").write_text("{")
            await daemon.restart()
            return daemon.service.live.config

    standing = asyncio.run(break_and_restart())
    assert "swordfish" not in (home / paths.LAST_GOOD_CONFIG).read_text()
    assert (standing.model.model, standing.watcher, standing.private) == ("small", None, ("password=*",))
    assert (standing.test_on_save, list(standing.racers)) == ({"/b": "pytest"}, ["B"])


def test_a_last_good_config_that_does_not_fit_leaves_the_one_before(home):
    file, limits = home / paths.LAST_GOOD_CONFIG, resource.getrlimit(resource.RLIMIT_FSIZE)
    last_good.keep(config.Config(private=("notes/",)), file)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4, limits[1]))
    try:
        last_good.keep(config.Config(private=("notes/", "more/")), file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert config.load(file).config.private == ("notes/",)


def test_a_command_that_cannot_be_stored_costs_no_other(home, repo, spool):
    def ran(pid, command):
        line = f"\x1f{pid}\x1f0\x1f1\x1f2\x1f\x1f\x1f{repo}\x1f{command}\n"
        return f"\x1dstart{line}\x1dend{line}"

    async def look():
        async with InProcess(home, repo, spool) as daemon:
            daemon.rows(
                "CREATE TRIGGER picky BEFORE INSERT ON run WHEN new.command = 'make one' "
                "BEGIN SELECT raise(ABORT, 'refused'); END"
            )
            (home / "spool/commands").write_text(ran(os.getpid(), "make one") + ran(os.getppid(), "make two"))
            await daemon.service.gateway.look()
            return daemon.rows("SELECT command FROM run"), daemon.service.live.projects[daemon.project].running

    assert asyncio.run(look()) == ([("make two",)], set())
