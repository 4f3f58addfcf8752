import asyncio
import contextlib
import os

import pytest

from pair.errors import PairError
from pair.git import worktrees
from tests.support.repos import git, make_repo


@contextlib.asynccontextmanager
async def scratch(project, folder, commit):
    try:
        yield await worktrees.add(project, folder, commit)
    finally:
        await worktrees.remove(project, folder)


def nothing_left(repo, folder):
    return not folder.exists() and not (repo / ".git/worktrees").exists() and len(git(repo, "branch").split("\n")) == 1


def test_it_holds_the_users_changes_but_no_private_file_and_runs_no_hook(tmp_path, home, monkeypatch):
    repo = make_repo(tmp_path / "mono", {"app/a.py": "1\n", "app/gone.py": "1\n", "app/.env": "old\n", "b.py": "1\n"})
    odd = os.fsdecode(b"-x \xff|*.py")
    for name in ("a.py", ".env", "notes/mine.txt", "id_rsa", odd):
        (repo / "app" / name).parent.mkdir(exist_ok=True)
        (repo / "app" / name).write_text("new\n")
    (repo / "app/gone.py").unlink()
    git(repo, "add", "app/a.py")
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (repo / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch {tmp_path}/hooked\n")
        (repo / ".git/hooks" / hook).chmod(0o755)
    index, folder = (repo / ".git/index").read_bytes(), worktrees.folder_for(home, "one")

    async def inside():
        commit = await worktrees.snapshot(repo / "app", ("/notes/",))
        async with scratch(repo / "app", folder, commit) as tree:
            await tree.set_up("echo new > made")
            return {file.name: file.read_text() for file in tree.root.iterdir()}

    with monkeypatch.context() as patch:
        patch.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
        assert asyncio.run(inside()) == {"a.py": "new\n", ".env": "old\n", odd: "new\n", "made": "new\n"}
    assert (repo / ".git/index").read_bytes() == index
    assert not (tmp_path / "hooked").exists()
    assert nothing_left(repo, folder)


def test_a_failed_setup_is_named_and_torn_down(repo, home):
    folder = worktrees.folder_for(home, "one")

    async def inside():
        async with scratch(repo, folder, await worktrees.snapshot(repo, ())) as tree:
            await tree.set_up("mkdir -p d/e; chmod 500 d; rm .git; echo no such package; exit 4")

    with pytest.raises(PairError, match="exited 4: no such package"):
        asyncio.run(inside())
    assert nothing_left(repo, folder)


def test_a_failed_setup_quotes_no_private_file(repo, home):
    (repo / "mine.sh").write_text("PHRASE=correct swordfish\n")
    with pytest.raises(PairError, match=r"exited 127\.$"):
        asyncio.run(worktrees.Worktree(repo, repo).set_up(". ./mine.sh", private=("mine.sh",)))


def test_what_a_killed_daemon_left_is_cleared_and_the_users_own_records_stay(repo, home, tmp_path):
    git(repo, "worktree", "add", "--detach", tmp_path / "usb")
    (tmp_path / "usb").rename(tmp_path / "unplugged")
    folder = worktrees.folder_for(home, "one")
    git(repo, "worktree", "add", "--detach", "--lock", folder)

    async def inside():
        async with scratch(repo, folder, "HEAD") as tree:
            assert (tree.root / "ws.py").exists()

    asyncio.run(inside())
    assert [record.name for record in (repo / ".git/worktrees").iterdir()] == ["usb"]
