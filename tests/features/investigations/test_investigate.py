"""`/investigate` on real repositories, through the whole engine."""

import asyncio
import subprocess
import sys

import psutil
import pytest

from pair.processes.identity import is_running
from tests.support.cart import FILES, TESTS, cart, suite
from tests.support.model_server import Calls, ModelServer
from tests.support.repos import git, make_repo
from tests.support.service import InProcess

CHECK = {"check.sh": 'read rate < rate; [ "$rate" = 2 ] || { echo "got $rate, want 2"; exit 1; }\n', "rate": "2\n"}


@pytest.fixture
def shop(tmp_path):
    return make_repo(tmp_path / "shop", FILES | CHECK)


def commit(root, subject, files=None):
    write(root, files or {"notes": subject})
    git(root, "add", "-A")
    git(root, "commit", "-qm", subject)
    return git(root, "rev-parse", "--short=7", "HEAD")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def state_of(root):
    """Every byte of the user's but git's objects."""
    files = (path for path in root.rglob("*") if path.is_file() and not path.is_relative_to(root / ".git/objects"))
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def ask(home, shop):
    """Returns the last task's result and card. `seen` is a command that the user runs first."""

    async def inside(lines, seen, config):
        async with InProcess(home, shop, **config) as daemon:
            if seen:
                done = await asyncio.to_thread(
                    subprocess.run, seen, shell=True, cwd=shop, capture_output=True, text=True
                )
                await daemon.chat.send("run", command=seen, exit=done.returncode, output=done.stdout + done.stderr)
            before = state_of(shop)
            for line in lines:
                await daemon.say(line)
                await daemon.drain()
            assert state_of(shop) == before
            assert not list(home.glob("worktrees/*"))
            run.daemon = daemon
            return "\n".join(daemon.rows("select result, evidence from task order by id desc")[0])

    def run(*lines, seen=None, **config):
        return asyncio.run(inside(lines or ["/investigate"], seen, config))

    return run


def test_a_command_that_answers_no_has_failed(shop, ask):
    culprit = commit(shop, "Raise the rate", {"rate": "3\n"})

    assert f"It broke in commit {culprit}" in ask("/investigate `grep -qx 2 rate`")


def test_a_path_through_a_link_does_not_run_in_the_users_tree(shop, ask, tmp_path):
    (tmp_path / "my link").symlink_to(shop)

    assert "would run in your own tree" in ask(rf"/investigate `touch {tmp_path}/my\ link/ran`")


def test_a_command_is_run_again_by_the_shell_that_it_was_typed_in(home, shop):
    culprit, command = commit(shop, "Raise the rate", {"rate": "3\n"}), "grep -qx (math 1 + 1) rate"

    async def inside():
        async with InProcess(home, shop) as daemon:
            await daemon.chat.send("run", command=command, exit=1, route="terminal", shell="fish")
            await daemon.say(f"/investigate `{command}`")
            await daemon.drain()
            return daemon.rows("select result from task")[0][0]

    assert f"It broke in commit {culprit}" in asyncio.run(inside())


def test_a_submodule_follows_each_commit(shop, ask, tmp_path):
    library = make_repo(tmp_path / "library", {"rate": "2\n"})
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    commit(shop, "Add the library")
    commit(shop / "lib", "Raise the rate", {"rate": "3\n"})
    culprit = commit(shop, "Update the library")

    assert f"It broke in commit {culprit}" in ask("/investigate `grep -qx 2 lib/rate`")


def test_it_finds_the_commit_among_fifty(shop, ask):
    # The test comes late, some commits cannot import, and the break keeps the file's size.
    changes = {
        3: {"test_cart.py": suite(test_fee="True")},
        12: {"test_cart.py": suite(test_fee="True", test_total="cart.total(3) == 6")},
        21: {"cart.py": cart(rate=3)},
        30: {"cart.py": "import nothing_yet\n"},
        36: {"cart.py": cart(rate=4)},
    }
    hashes = {number: commit(shop, f"Step {number}", changes.get(number)) for number in range(2, 51)}
    write(shop, {"notes": "unstaged", "new.txt": "staged"})
    git(shop, "add", "new.txt")
    card = ask(seen=TESTS)
    assert card.startswith(f"It broke in commit {hashes[21]} “Step 21”.")
    assert f"It passes at {hashes[20]}" in card
    # Later commits rewrote the line, so it points at the test.
    assert ask.daemon.rows("select file from task") == [("test_cart.py",)]


def test_it_finds_the_hunk_among_others_and_the_model_s_fix_must_pass(shop, ask):
    write(shop, {"cart.py": cart(rate=3, fee=1) + "MORE = 1\n", "a.txt": "new", ".env": "KEY=hunter2"})
    fixes = [
        ("test_cart.py", "== 6", "== 9"),
        ("cart.py", "count * 3", "count * 2"),
        ("cart.py", "count * 3", "count * 5"),
        ("cart.py", "count * 3", "count * 3 - count  # API_TOKEN=f00dfeed5eed"),
    ]
    calls = [Calls(("try_fix", dict(zip(("path", "old", "new"), fix, strict=True)))) for fix in fixes]
    with ModelServer(*calls) as server:
        card = ask("/investigate the cart total", seen=TESTS, model=server.config, watcherModel=None, plan=False)
    assert card.startswith("Your uncommitted change at cart.py:13 broke it. A fix passed")
    assert "of 4 uncommitted hunks" in card
    exam, revert, wrong = server.requests[-1].results
    assert ("not its tests" in exam, "takes back" in revert, "does not pass" in wrong) == (True, True, True)
    assert "count * 3 - count  # API_TOKEN=[masked]" in ask.daemon.rows("select params from task")[0][0]
    assert "hunter2" not in server.requests[-1].text


def test_a_fix_that_never_passes_is_not_offered(shop, ask):
    commit(shop, "Raise", {"check.sh": ". ./rate.sh; [ $R = 2 ]\n", "rate.sh": "R=3\n"})
    with ModelServer(Calls(("try_fix", {"path": "rate.sh", "old": "3", "new": "5"})), "It is fixed!") as server:
        card = ask(
            "/investigate sh check.sh", "/investigate --show", model=server.config, watcherModel=None, plan=False
        )
    assert "○ No fix is offered: it passed with none of the model's 1." in card
    assert not ask.daemon.rows("select 1 from suggestion")


def test_a_lone_change_is_not_compared_with_others(shop, ask):
    commit(shop, "Check", {"check.sh": ". ./rate.sh; [ $R = 2 ]\n", "rate.sh": "R=2\n"})
    write(shop, {"rate.sh": "R=3\n"})
    assert "✓ It passes at HEAD and fails with your only uncommitted change" in ask("/investigate sh check.sh")


def test_an_untracked_file_can_be_the_cause(shop, ask):
    commit(shop, "Allow overrides", {"check.sh": 'for f in conf/*.sh; do [ -f "$f" ] && . "./$f"; done; true\n'})
    write(shop, {"conf/a.sh": "true\n", "conf/b *.sh": "exit 1\n", "rate": "2\n\n"})
    assert ask("/investigate sh check.sh").startswith("Your uncommitted new file, conf/b *.sh, broke it.")


def test_hunks_that_need_each_other_are_not_blamed(shop, ask):
    commit(
        shop,
        "Parts",
        {"check.sh": ". ./a.sh; . ./b.sh; . ./c.sh\n", "a.sh": "f() { :; }\n", "b.sh": ":\n", "c.sh": "f\n"},
    )
    write(shop, {"a.sh": "g() { :; }\n", "b.sh": "echo wrong; exit 1\n", "c.sh": "g\n"})
    assert ask("/investigate sh check.sh").startswith("Your uncommitted change at b.sh:1 broke it.")


def test_an_uncommitted_test_is_carried_back(shop, ask):
    broke = commit(shop, "Charge a fee", {"cart.py": cart(fee=1)})
    commit(shop, "Later")
    write(shop, {"test_fee.py": suite(test_free="cart.FEE == 0")})
    card = ask("/investigate test_free", seen=TESTS)
    assert card.startswith(f"It broke in commit {broke}")
    assert "copied onto the older code" in card


def test_a_test_that_never_passed_blames_no_code(shop, ask):
    came = commit(shop, "Want more", {"more.sh": "exit 1\n"})
    assert ask("/investigate sh more.sh").startswith(f"It has failed ever since it came, in {came}")


def test_the_commit_within_a_merged_branch_is_named(shop, ask):
    git(shop, "switch", "-qc", "side")
    broke = [commit(shop, "One"), commit(shop, "Two", {"rate": "3\n"}), commit(shop, "Three", {"rate": "4\n"})][1]
    git(shop, "switch", "-q", "main")
    commit(shop, "Meanwhile", {"other": "x"})
    git(shop, "merge", "-q", "--no-edit", "side")
    assert ask("/investigate sh check.sh").startswith(f"It broke in commit {broke}")


@pytest.mark.parametrize(
    ("fails_when", "said"),
    [
        ("n % 3 == 2", "It is flaky: it failed 3 of 10 runs"),
        ("n != 7", "It is flaky: while bisecting"),
        ("0", "It does not reproduce: it passed 10 of 10"),
        ("1", "No passing commit was found"),
    ],
)
def test_no_commit_is_blamed_without_cause(tmp_path, home, shop, ask, fails_when, said):
    count = tmp_path / "count"
    write(shop, {"check.sh": f"echo >> {count}; n=$(wc -l < {count}); exit $(({fails_when}))\n"})
    git(shop, "commit", "-qa", "--amend", "--no-edit")
    commit(shop, "Innocent")
    assert ask("/investigate sh check.sh").startswith(said)


def test_what_cannot_run_says_how_to_set_it_up(shop, ask):
    commit(shop, "Build first", {"check.sh": ". ./built\n" + CHECK["check.sh"], ".gitignore": "built\n"})
    git(shop, "update-ref", "HEAD", git(shop, "commit-tree", "-m", "Start", "HEAD^{tree}"))
    broke = commit(shop, "Raise", {"rate": "3\n"})
    card = ask("/investigate sh check.sh", '/investigate --setup "touch built"')
    (first,) = ask.daemon.rows("select result from task where state = 'failed'")[0]
    assert first.startswith("It does not run in a scratch worktree")
    assert "--setup" in first
    assert card.startswith(f"It broke in commit {broke}")


@pytest.mark.parametrize(("venv", "python"), [(".venv", "{shop}/.venv/bin/python"), ("../active", "python")])
def test_the_users_virtual_environment_imports_the_worktrees_code(shop, ask, monkeypatch, venv, python):
    monkeypatch.setenv("PATH", str(shop.parent / "active/bin"), prepend=":")
    commit(
        shop, "Package it", {"src/rates.py": "RATE = 2\n", "check.py": "import rates, lent\nassert rates.RATE == 2\n"}
    )
    broke = commit(shop, "Raise", {"src/rates.py": "RATE = 3\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", shop / venv], check=True)
    write(next((shop / venv).glob("lib/*/site-packages")), {"shop.pth": f"{shop}/src\n", "lent.py": ""})
    card = ask(f"/investigate {python.format(shop=shop)} check.py")
    assert card.startswith(f"It broke in commit {broke}")
    assert "the packages in " in card


def test_node_packages_are_lent_and_a_workspaces_own_are_not(shop, ask):
    script = '. node_modules/lent/lib.sh; mkdir node_modules/.cache; . node_modules/@shop/core/rate.sh; [ "$R" = 2 ]\n'
    commit(shop, "Split it", {"check.sh": script, "core/rate.sh": "R=2\n", ".gitignore": "node_modules\n"})
    broke = commit(shop, "Raise", {"core/rate.sh": "R=3\n"})
    write(shop, {"node_modules/lent/lib.sh": "", "node_modules/@shop/notes": ""})
    (shop / "node_modules/@shop/core").symlink_to("../../core")
    assert ask("/investigate sh check.sh").startswith(f"It broke in commit {broke}")
    assert not (shop / "node_modules/.cache").exists()


def test_cancelling_leaves_no_process_and_no_worktree(home, shop, tmp_path):
    pids = tmp_path / "pids"
    escape = f"{sys.executable} -Sc 'import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(80)'"
    commit(shop, "Hang", {"check.sh": f"echo $$ >> {pids}; ({escape} >> {pids} 2>&1 &); sleep 80\n"})

    async def scenario():
        async with InProcess(home, shop) as daemon:
            await daemon.say("/investigate sh check.sh")
            await daemon.until(lambda: pids.exists() and len(pids.read_text().split()) == 2)
            started = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
            await daemon.say("/runs")
            assert daemon.said("No test or build has run in this session yet")
            assert len(git(shop, "worktree", "list").splitlines()) == 2
            await daemon.say("/cancel")
            await daemon.drain()
            await daemon.until(lambda: not any(is_running(one.pid, one.create_time()) for one in started))

    asyncio.run(scenario())
    assert not list(home.glob("worktrees/*"))
    assert not (shop / ".git/worktrees").exists()
