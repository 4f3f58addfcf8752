"""Reading real repositories."""

import asyncio
import os
from datetime import UTC, datetime, timedelta

import pytest

from pair.errors import PairError
from pair.git import history, worktrees
from pair.git.history import commits_since
from pair.git.runner import why_refused
from pair.install import doctor
from tests.support.repos import git, make_repo


def commit(root, subject):
    (root / f"{subject}.txt").write_text(subject)
    git(root, "add", "-A")
    git(root, "commit", "-qm", subject)


def watch(root):
    """Returns a function that gives the subjects of the commits made since now."""
    since = datetime.now(UTC)
    mark = asyncio.run(commits_since(root, None, since, None)).mark
    return lambda: [made.subject for made in asyncio.run(commits_since(root, mark, since, None)).commits]


@pytest.fixture
def clone(repo, tmp_path):
    git(tmp_path, "clone", "-q", str(repo), "clone")
    return tmp_path / "clone"


def test_pulled_commits_are_not_the_users_and_rebased_ones_count_once(repo, clone):
    made = watch(clone)
    commit(repo, "Theirs")
    git(clone, "pull", "-q")
    assert made() == []

    commit(clone, "Mine")
    commit(repo, "Theirs again")
    git(clone, "pull", "-q", "--rebase")
    assert made() == ["Mine"]


def test_a_commit_reworded_in_a_rebase_goes_by_its_new_subject(repo, monkeypatch):
    made = watch(repo)
    commit(repo, "Frist")
    commit(repo, "Second")
    monkeypatch.setenv("GIT_SEQUENCE_EDITOR", "perl -pi -e 's/^pick/reword/ if $. == 1'")
    monkeypatch.setenv("GIT_EDITOR", "perl -pi -e s/Frist/First/")
    git(repo, "rebase", "-qi", "HEAD~2")

    assert made() == ["Second", "First"]


def test_a_reset_takes_a_commit_back_and_older_ones_stay_out(repo):
    made = watch(repo)
    commit(repo, "Undone")
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert made() == []

    commit(repo, "Kept")
    assert made() == ["Kept"]


def test_a_commit_is_still_known_after_a_look_at_another_branch(repo):
    git(repo, "branch", "side")
    git(repo, "checkout", "-q", "side")
    git(repo, "checkout", "-q", "-")
    made = watch(repo)
    commit(repo, "Mine")
    git(repo, "checkout", "-q", "side")

    assert made() == ["Mine"]


def dated(monkeypatch, **offset):
    monkeypatch.setenv("GIT_COMMITTER_DATE", (datetime.now(UTC) + timedelta(**offset)).isoformat(timespec="seconds"))


def test_a_backdated_commit_counts_and_keeps_those_before_it(repo, monkeypatch):
    made = watch(repo)
    commit(repo, "Before")
    dated(monkeypatch, days=-1)
    commit(repo, "Backdated")

    assert made() == ["Backdated", "Before"]


def test_commits_from_before_the_clock_was_set_back_stay_with_their_session(repo, monkeypatch):
    now = datetime.now(UTC)
    mark = asyncio.run(commits_since(repo, None, now + timedelta(seconds=1), None)).mark
    dated(monkeypatch, hours=2)
    commit(repo, "Ahead")

    ended = asyncio.run(commits_since(repo, mark, now + timedelta(hours=1), now))
    assert [made.subject for made in ended.commits] == ["Ahead"]
    assert asyncio.run(commits_since(repo, None, now, None)).commits == []


def test_a_session_root_gets_only_the_commits_that_touch_it(repo):
    for package in ("web", "api"):
        (repo / package).mkdir()
    made = watch(repo / "web")
    commit(repo / "web", "In web")
    commit(repo / "api", "In api")

    assert made() == ["In web"]


def test_a_first_commit_and_a_detached_head(tmp_path):
    root = make_repo(tmp_path / "empty", {}, branch="$(x)")
    made = watch(root)
    assert (asyncio.run(history.branch(root)), made()) == ("$(x)", [])

    commit(root, "First")
    git(root, "checkout", "-q", "--detach")
    commit(root, "Detached")
    assert (asyncio.run(history.branch(root)), made()) == (None, ["Detached", "First"])


def test_status_takes_any_name_runs_nothing_and_leaves_the_index_alone(repo):
    git(repo, "mv", "ws.py", "renamed.py")
    names = ["-x", "a|b", "two\nlines", "größe .py"]
    for name in names:
        (repo / name).touch()
    (repo / "renamed.py").touch()
    git(repo, "config", "core.fsmonitor", "touch ran; false")
    index = (repo / ".git/index").read_bytes()

    assert set(asyncio.run(history.status(repo, repo))) == {
        ("R ", "renamed.py", "ws.py"),
        *(("??", name, "") for name in names),
    }
    assert ((repo / ".git/index").read_bytes() == index, (repo / "ran").exists()) == (True, False)


def filtered(root, *scope):
    """A committed file that is stored in capitals, and that git must filter again to know that it has not changed."""
    git(root, "config", *scope, "filter.caps.clean", "tr a-z A-Z")
    (root / ".gitattributes").write_text("*.txt filter=caps\n")
    commit(root, "big")
    os.utime(root / "big.txt", (1, 1))


@pytest.mark.parametrize("key", ["clean", "process"])
def test_status_runs_no_filter_of_the_repository_or_of_a_submodule(repo, tmp_path, key):
    for root in (make_repo(repo / "inner", {}), repo):
        filtered(root)
    for root, name in ((repo / "inner", "inner"), (repo, "outer")):
        (root / ".gitattributes").write_text(f"*.txt filter={name}\n")
        git(root, "config", f"filter.{name}.{key}", f"touch {tmp_path}/ran; cat")
        git(root, "config", f"filter.{name}.required", "true")

    assert (" M", ".gitattributes", "") in asyncio.run(history.status(repo, repo))
    assert not (tmp_path / "ran").exists()


def test_status_runs_the_users_own_filter_even_where_the_repository_replaces_it(repo):
    filtered(repo, "--global")
    assert asyncio.run(history.status(repo, repo)) == []

    git(repo, "config", "filter.caps.clean", "touch ran; cat")
    assert (asyncio.run(history.status(repo, repo)), (repo / "ran").exists()) == ([], False)


def test_settings_from_the_users_environment_stay(repo, monkeypatch):
    for name, value in (("COUNT", "1"), ("KEY_0", "user.name"), ("VALUE_0", "Ada")):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)

    assert asyncio.run(history.user_name(repo)) == "Ada"


def test_a_commit_made_by_jj_counts_and_one_that_it_only_moves_to_does_not(repo):
    def jj_moves_to(subject, **environment):
        """As jj 0.37 does in a colocated repository."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            made = git(repo, "commit-tree", "-p", "HEAD", "-m", subject, "HEAD^{tree}")
        git(repo, "update-ref", "--no-deref", "-m", "export from jj", "HEAD", made)

    made = watch(repo)
    jj_moves_to("Yesterday's", GIT_COMMITTER_DATE="2020-01-01T00:00:00Z")
    jj_moves_to("Fetched", GIT_COMMITTER_EMAIL="other@example.com")
    jj_moves_to("Mine")
    assert made() == ["Mine"]


def test_a_subject_is_whole_in_whatever_encoding_git_prints_logs(repo):
    git(repo, "config", "i18n.logOutputEncoding", "ISO-8859-1")
    made = watch(repo)
    commit(repo, "Größe ändern")
    assert made() == ["Größe ändern"]


def test_a_folder_that_git_refuses_gives_gits_own_reason(repo, monkeypatch):
    assert asyncio.run(why_refused(repo)) is None
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.chdir(repo)
    with pytest.raises(PairError, match="dubious ownership"):
        asyncio.run(worktrees.head(repo))
    assert doctor.check_git().status == "fail"
    assert "safe.directory" in doctor.check_git().text
