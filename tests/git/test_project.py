"""Which project a folder belongs to, and knowing one again."""

import shutil
from pathlib import Path

import pytest

from pair import paths
from pair.errors import PairError
from pair.git.project import identify, relative
from pair.models import database
from pair.models.project import settle_project
from tests.support.repos import git, make_repo


@pytest.fixture
def project_at():
    db = database.writer(paths.database_file())
    yield lambda folder: settle_project(db, identify(folder, ()))
    database.close(db)


def test_a_subfolder_a_symlink_and_a_file_opened_from_outside_lead_to_the_git_root(repo, tmp_path):
    (repo / "src").mkdir()
    (tmp_path / "link").symlink_to(repo / "src")

    assert identify(tmp_path / "link", ()).root == repo
    assert identify(Path.home(), (), repo / "src/new.py").root == repo
    assert identify(repo, (), tmp_path / "elsewhere.txt").root == repo


def test_the_home_folder_and_the_root_are_no_projects_even_with_dotfiles_in_git():
    git(Path.home(), "init", "-q")
    (Path.home() / "notes").mkdir()

    assert identify(Path.home() / "notes", ()).root == Path.home() / "notes"
    for folder in (Path.home(), Path("/")):
        with pytest.raises(PairError, match="no project"):
            identify(folder, ())


def test_the_deepest_session_root_wins(repo):
    for folder in ("apps/web/src", "apps/website"):
        (repo / folder).mkdir(parents=True)
    roots = [f"{repo}/apps/web/", str(repo / "apps")]

    assert identify(repo / "apps/web/src", roots).root == repo / "apps/web"
    assert identify(repo / "apps/website", roots).root == repo / "apps"
    assert identify(repo, roots).root == repo


def test_files_outside_the_project_and_in_git_have_no_name(repo, tmp_path):
    (repo / "out").symlink_to(tmp_path)

    names = [relative(str(repo / file), repo) for file in ("a/../ws.py", "out/x", ".git/COMMIT_EDITMSG")]
    assert names == ["ws.py", None, None]


@pytest.mark.parametrize("files", [{"a.py": ""}, {}], ids=["with a commit", "with none"])
def test_a_repository_that_moved_is_the_same_project(project_at, tmp_path, files):
    root = make_repo(tmp_path / "before", files)
    before = project_at(root).id

    after = project_at(root.rename(tmp_path / "after"))
    assert (after.id, after.name) == (before, "after")


def test_a_copy_is_another_project_until_the_original_is_gone(project_at, repo, tmp_path):
    original = project_at(repo).id
    copy = project_at(shutil.copytree(repo, tmp_path / "copy")).id
    on_another_disk = shutil.copytree(repo, tmp_path / "moved")
    shutil.rmtree(repo)

    assert copy != original
    assert project_at(on_another_disk).id == original


def test_another_repository_in_the_same_folder_inherits_nothing(project_at, repo, tmp_path):
    original = project_at(repo).id
    aside = repo.rename(tmp_path / "aside")

    assert project_at(make_repo(repo, {"other.py": ""})).id != original
    assert project_at(aside).id == original


def test_a_new_repository_that_got_a_deleted_ones_inode_inherits_nothing(project_at, repo, tmp_path):
    original = project_at(repo).id
    stranger = make_repo(tmp_path / "stranger", {"other.py": ""})
    # Keeping the folder stands in for a file system that gives its inode out again, as ext4 does.
    for entry in (repo / ".git").iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    shutil.copytree(stranger / ".git", repo / ".git", dirs_exist_ok=True)

    assert project_at(repo).id != original


def test_a_fresh_clone_is_the_same_project_however_shallow(project_at, repo, tmp_path):
    def cloned(source, *options, folder=tmp_path / "clone"):
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        git(tmp_path, "clone", "-q", *options, f"file://{source}", str(folder))
        return project_at(folder).id

    git(repo, "commit", "-q", "--allow-empty", "-m", "Second")
    original, stranger = cloned(repo, "--depth=1"), make_repo(tmp_path / "stranger", {"other.py": ""})
    git(repo, "commit", "-q", "--allow-empty", "-m", "Third")

    assert [cloned(repo, "--depth=1"), cloned(repo), cloned(repo, "--depth=1")] == [original] * 3
    assert cloned(stranger, "--depth=1") != original
    assert cloned(repo, "--depth=1", folder=tmp_path / "elsewhere") == original


def test_rewriting_the_first_commit_keeps_the_project(project_at, repo):
    original = project_at(repo).id
    git(repo, "commit", "-q", "--amend", "-m", "A better start")

    assert project_at(repo).id == original


def test_a_worktree_is_its_own_project_in_the_same_family(project_at, repo, tmp_path):
    git(repo, "worktree", "add", "-q", str(tmp_path / "linked"))
    linked, main = project_at(tmp_path / "linked"), project_at(repo)
    git(repo, "worktree", "move", str(tmp_path / "linked"), str(tmp_path / "moved"))

    assert (linked.id != main.id, linked.family == main.family) == (True, True)
    assert project_at(tmp_path / "moved").id == linked.id


@pytest.mark.parametrize("name", [".ssh", ".aws/sso", ".kube"])
def test_a_folder_of_credentials_is_no_project(tmp_path, name):
    (tmp_path / name).mkdir(parents=True)
    with pytest.raises(PairError, match="is no project"):
        identify(tmp_path / name, (), tmp_path / name / "config")
