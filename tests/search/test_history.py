"""Git's history in recall: what is found, in what order, after rewriting, and after forgetting."""

import asyncio

import pytest

from pair import paths
from pair.features.recall.jobs import Archive
from pair.models.entry import connection_of
from pair.search import commit_index, deleting, wording
from pair.search.commit_search import commit_named
from tests.support.recalled import NOW
from tests.support.repos import git, make_repo

SECRET = "ghp_" + "m4deUpForThisTest0" * 2
WHY = "Remove Redis from the queue\nOps will not run another server."


class History:
    def __init__(self, project, root):
        self.project, self.root, self._count = project, make_repo(root, {"README": ""}), 0

    def commit(self, message, file="queue.py", date="2026-03-01T12:00:00"):
        self._count += 1
        (self.root / file).parent.mkdir(exist_ok=True)
        (self.root / file).write_text(str(self._count))
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", message.replace("\n", "\n\n", 1), "--date", date)
        return git(self.root, "rev-parse", "HEAD")

    def read(self, root=None):
        self.project.db.commit()
        return sum(commit_index.catch_up(paths.database_file(), self.project.family, root or self.root))


@pytest.fixture
def history(project, tmp_path):
    return History(project, tmp_path / "shop")


def test_the_commit_that_says_why_is_found_by_its_words_its_path_its_author_or_its_hash(history, project):
    history.commit("Add Redis to the queue")
    commit = history.commit(WHY + "\n\nSigned-off-by: Someone <some@example.com>", "jobs/brokerSetup.py")
    history.commit("Fix a typo", "-odd \x01|name.txt")
    assert history.read() == 4

    assert project.find("why did we drop redis?")[0] == WHY
    assert project.find("broker") == project.find(commit[:7]) == project.find("another server") == [WHY]
    assert project.find("odd name") == ["Fix a typo"]
    assert len(project.find(git(history.root, "log", "-1", "--format=%an"))) == 4
    assert project.find("did we try kafka?") == project.find("signed") == []
    assert history.read() == 0


def test_a_revert_is_shown_with_what_it_undid_also_after_a_rebase(history, project):
    base = history.commit("Start", "other.py")
    history.commit("Cache the prices")
    git(history.root, "revert", "--no-edit", "HEAD")
    for _ in range(2):
        history.read()
        undoing, undone = project.hits("cache prices")
        assert f"a revert of {undone.entry.commit[:7]}" in wording.describe(undoing.entry)
        assert f"reverted by {undoing.entry.commit[:7]}: Cache the prices" in wording.describe(undone.entry)
        git(history.root, "-c", "user.name=Rebaser", "rebase", "-qf", f"{base}~", "--reset-author-date")


def test_rewritten_history_leaves_no_doubles(history, project):
    history.commit("Tune the pool")
    history.read()
    git(history.root, "commit", "--amend", "-qm", "Tune the pool size")
    git(history.root, "branch", "backup")
    (history.root / "queue.py").write_text("amended")
    git(history.root, "commit", "--amend", "-qa", "--no-edit")
    history.read()
    assert project.find("pool") == ["Tune the pool size"]


def test_commits_bury_no_decision_and_chat_buries_no_commit(history, project):
    for number in range(6):
        history.commit(f"Redis queue fix {number}")
    history.commit("Switch the queue to SQLite\nOne file is enough.")
    history.read()
    project.know("decision", "no Redis here")
    project.chat("queue work all day", kind="note")
    for number in range(6):
        project.chat(f"is SQLite fast, {number}?")

    assert set(project.find("redis queue")[:2]) == {"no Redis here", "queue work all day"}
    assert project.find("why did we switch to sqlite?")[0].startswith("Switch the queue")
    assert project.find("sqlite")[-1].startswith("Switch the queue")


def test_a_sessions_own_commit_is_shown_once_with_its_body(history, project):
    history.commit(WHY)
    history.read()
    project.chat("Remove Redis from the queue", kind="commit")
    assert project.find("redis") == [WHY]


def test_secrets_are_masked_and_other_packages_stay_out(history, project):
    history.commit(f"Rotate the key\nIt was {SECRET}", "api/key.py")
    history.commit("Rotate the logo", "web/logo.svg")
    history.read(history.root / "api")
    (hit,) = project.hits("rotate")
    assert hit.entry.section == "key.py"
    assert all(SECRET.encode() not in file.read_bytes() for file in paths.data_folder().glob(f"{paths.DATABASE}*"))


def test_what_is_forgotten_leaves_the_file_and_does_not_come_back(history, project):
    commit = history.commit("Mention aardvarks")
    history.commit("Keep it\nWe decided: pay the zebra first.", "a.py")
    history.read()
    deleting.forget_entry(project.db, commit_named(connection_of(project.db), project.family, commit[:8]))
    deleting.forget_entry(project.db, project.know("decision", "Pay the zebra first"))
    git(history.root, "-c", "user.name=Rebaser", "rebase", "-qf", f"{commit}~")
    history.read()
    deleting.scrub(paths.database_file())

    assert project.find("aardvarks") == project.find("zebra") == []
    stored = b"".join(file.read_bytes() for file in paths.data_folder().glob(f"{paths.DATABASE}*"))
    assert b"aardvark" not in stored
    assert b"zebra" not in stored


def test_a_commit_that_is_forgotten_before_it_is_read_stays_out(history, project):
    commit = history.commit("Mention aardvarks")
    commit_index.forget_commits(connection_of(project.db), project.family, {commit: "Mention aardvarks"}, [])
    project.db.commit()
    history.read()
    assert project.find("aardvarks") == []


def test_a_forgotten_project_keeps_its_old_commits_out_until_they_are_asked_for(history, project):
    history.commit("Old pricing")
    history.read()
    deleting.forget_project(project.db, project.family, NOW.replace(month=4))
    history.commit("New pricing", date="2026-05-01T12:00:00")
    history.read()
    assert project.find("pricing") == ["New pricing"]
    commit_index.allow_history(connection_of(project.db), project.family)
    history.read()
    assert len(project.find("pricing")) == 2


def test_a_folder_with_no_history_has_none(history, tmp_path):
    assert history.read(tmp_path) == history.read(make_repo(tmp_path / "empty", {})) == 0


def test_a_question_in_the_first_seconds_waits_for_the_history(history, project):
    history.commit(WHY)
    project.db.commit()
    archive = Archive(0, paths.database_file(), project.family, False, history.root)

    assert "Ops will not run another server" in asyncio.run(archive.recall("why did we drop redis?")).text
