"""A race's winner against the user's own tree: edits and commits meanwhile, and the proof after the merge."""

import subprocess

import pytest

from tests.support.races import (
    MISS,
    SOLVE,
    do,
    open_track,  # noqa: F401
    play,
    race,
)
from tests.support.repos import git, make_repo


def test_the_user_edits_meanwhile(track):
    track.racer("A", f"{SOLVE}; echo mine >> {track.repo}/notes.txt").racer("B", MISS)

    async def scenario(daemon):
        await do(daemon, track.line("--yes"), "/race resume")
        [branch] = track.leftovers()
        assert len(daemon.said("you have uncommitted changes")) == 2 and branch in daemon.said()[-1]
        assert (track.head, track.read("notes.txt")) == (track.base, "one\nmine\n")
        git(track.repo, "checkout", "notes.txt")
        await do(daemon, "/race resume")

    daemon = play(track, scenario)

    assert daemon.states("race")[-4:] == ["blocked", "merging", "proving", "met"]
    assert (track.starts("A"), track.read("answer.txt"), track.leftovers()) == (1, "right\n", [])


@pytest.mark.parametrize("merges_it", [True, False])
def test_the_user_commits_meanwhile(track, merges_it):
    track.racer("A", f"{SOLVE}; git -C {track.repo} commit -q --allow-empty -m Mine", SOLVE).racer("B", MISS)

    async def scenario(daemon):
        await do(daemon, track.line("--yes"))
        [branch] = track.leftovers()
        assert branch in daemon.said("your branch has moved")[0] and track.read("answer.txt") == "wrong\n"
        if merges_it:
            git(track.repo, "merge", "--no-edit", branch)
        await do(daemon, "/race resume")
        assert track.leftovers() == [branch] * (not merges_it)
        assert (branch in daemon.said("The goal is met.")[0]) != merges_it

    play(track, scenario)

    assert (track.starts("A"), track.read("answer.txt")) == (1 if merges_it else 2, "right\n")
    assert "Mine" in git(track.repo, "log", "--format=%s")


def test_no_hook_runs_and_a_submodule_is_there(track, tmp_path, monkeypatch):
    hook = tmp_path / "hook"
    library = make_repo(tmp_path / "library", {"needed": ""})
    git(track.repo, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "my lib")
    git(track.repo, "commit", "-m", "Add the library")
    library.rename(tmp_path / "out of reach")
    # git reads these from 2.54 on. A filter shows, under any version, whether Pair has turned the hook off.
    git(track.repo, "config", "hook.my.lint.command", f"echo ran >>{hook}; :")
    for event in ("post-checkout", "post-merge", "post-index-change", "reference-transaction"):
        git(track.repo, "config", "--add", "hook.my.lint.event", event)
    git(track.repo, "config", "filter.spy.smudge", f"git config hook.my.lint.enabled >>{hook}; cat")
    (track.repo / ".git/info/attributes").write_text("answer.txt filter=spy")
    monkeypatch.setenv("CHECK_HOOK", "test -e 'my lib/needed' || exit 1")
    track.racer("A", SOLVE).racer("B", MISS)

    race(track)

    assert (track.read("answer.txt"), hook.read_text()) == ("right\n", "false\n" * 4)


@pytest.mark.parametrize("has_key", [True, False])
def test_a_winner_is_signed_or_left_to_the_user(track, tmp_path, has_key):
    if has_key:
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for key, value in {"commit.gpgsign": "yes", "gpg.format": "ssh", "user.signingkey": f"{tmp_path}/key"}.items():
        git(track.repo, "config", key, value)
    track.racer("A", SOLVE).racer("B", MISS)

    daemon = race(track)

    assert ("\ngpgsig " in git(track.repo, "cat-file", "commit", "HEAD")) == has_key
    assert (track.head == track.base) == bool(daemon.said("git cherry-pick")) == bool(track.leftovers()) != has_key


def test_a_check_that_names_the_users_own_files_is_refused(track):
    track.racer("A", SOLVE).racer("B", MISS)

    daemon = race(track, "--guard", f"grep right {track.repo}/answer.txt")

    assert daemon.said("would not see the racers' work") and track.starts("A") == 0


def test_an_ignored_file_of_the_users_is_not_overwritten(track):
    (track.repo / ".git/info/exclude").write_text("local.txt\n")
    (track.repo / "local.txt").write_text("mine\n")
    track.racer("A", f"{SOLVE}; echo theirs > local.txt; git add -f local.txt").racer("B", MISS)

    daemon = race(track, then=["/race stop"])

    assert daemon.said("git refused") and (track.head, track.read("local.txt")) == (track.base, "mine\n")
    assert track.leftovers()[0] in daemon.said("The race is stopped.")[0]


def test_the_proof_fails_and_the_merge_is_taken_back(track, monkeypatch):
    stage = "echo staged > notes.txt; git add notes.txt; echo later > notes.txt"
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof(f"{stage}; echo only here; exit 1"))
    track.racer("A", f"{SOLVE}; echo new > new.txt").racer("B", MISS)

    daemon = race(track, "--rounds", "1")

    assert "only here" in daemon.said("On your tree")[0] and daemon.said("the merge is taken back")
    assert git(track.repo, "status", "--short") == "MM notes.txt"
    assert (git(track.repo, "show", ":notes.txt"), track.read("notes.txt")) == ("staged", "later\n")
    assert (track.head, daemon.states("race")[-1], track.leftovers()) == (track.base, "held", [])


def test_a_merge_that_the_user_has_built_on_is_left_and_named(track, monkeypatch):
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof("git commit -q --allow-empty -m Mine; exit 1"))
    track.racer("A", SOLVE).racer("B", MISS)

    daemon = race(track)

    assert daemon.said(f"`git revert {git(track.repo, 'rev-parse', 'HEAD^')[:7]}` undoes it.")
    assert not daemon.said("the merge is taken back")
    assert (daemon.states("race")[-1], track.leftovers()) == ("blocked", [])


def test_stopping_in_the_proof_leaves_nothing_unproved(track, monkeypatch):
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof(track.gate("proof")))
    track.racer("A", SOLVE).racer("B", MISS)

    async def scenario(daemon):
        await daemon.say(track.line("--yes"))
        await daemon.until(lambda: track.reached("proof"))
        await do(daemon, "/race stop")

    daemon = play(track, scenario)

    [branch] = track.leftovers()
    assert branch in daemon.said("The race is stopped.")[0]
    assert (track.head, git(track.repo, "status", "--short")) == (track.base, "")
