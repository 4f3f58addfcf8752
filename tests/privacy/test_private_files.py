import os
from pathlib import Path

import pytest

from pair.daemon.translate import readable
from pair.jobs.command_output import read_as_event
from pair.privacy.private import is_private, read_text
from pair.workspace.files import Files
from tests.support.repos import git, make_repo


@pytest.mark.parametrize(
    "path",
    [".env", "api/.env.local", ".ENV", "./a/../.envrc", "tls/server.key", "id_ed25519", ".ssh/config", "a/secrets.yml"],
)
def test_built_in_files_are_private_whatever_the_user_says(path):
    assert is_private(path, ())
    assert is_private(path, ("!*", f"!{path}"))


@pytest.mark.parametrize(
    "path", ["env.py", "src/secrets.py", "credentials/store.py", "keys.lua", "docs/environment.md"]
)
def test_code_about_secrets_is_not_private(path):
    assert not is_private(path, ())


def test_user_patterns_work_as_in_gitignore_and_a_malformed_one_is_skipped():
    patterns = ("notes/", "\\", "!", "*.sql", "!schema.sql")
    paths = ["a/notes/x.md", "dump.sql", "schema.sql", "notes.md"]
    assert [is_private(path, patterns) for path in paths] == [True, True, False, False]


def test_only_ordinary_text_files_of_the_project_are_read(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    files = {"ok.py": b"caf\xe9\n", ".env": b"A=1", "mine.txt": b"x", "binary": b"a\0b", "large": b"x" * 11}
    for name, content in (files | {"../outside": b"x"}).items():
        (root / name).write_bytes(content)
    links = {"to-ok": "ok.py", "to-env": ".env", "to-outside": "../outside", ".env.link": "ok.py", "loop": "loop"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    names = [*files, *links, "pipe", "missing", ".", "../outside", str(tmp_path / "outside"), "nul\0"]
    read = {name: read_text(root, name, ("mine.*",), 10) for name in names}
    assert {name: text for name, text in read.items() if text is not None} == {"ok.py": "caf�\n", "to-ok": "caf�\n"}


FILES = ("b/x.txt", "app/[id]/x.txt", "config/local", "open.txt")


@pytest.fixture
def shop():
    return make_repo(Path.home() / "shop", dict.fromkeys(FILES, "zanzibar\n"))


def closed_in(root, *patterns, files=FILES):
    """The files that are closed, which must be the same to the editor, to a tool and in a command's output."""
    to_editor = [file for file in files if not readable(f"{root}/{file}", root, patterns)]
    assert to_editor == [file for file in files if Files(root, patterns, {}).lines(file) is None]
    ran = {file: read_as_event(1, root, root, f"sh '{file}'", 1, "zanzibar", "", patterns) for file in files}
    assert to_editor == [file for file in files if "zanzibar" not in repr(ran[file])]
    return to_editor


def test_a_path_among_the_patterns_means_what_it_looks_like(shop):
    (Path.home() / "link").symlink_to(shop)
    relative = ["./b/", "./b", "/b/", "b//x.txt", "b/./*", "app/../b/", "../shop/b/", "shop/b/", " b/", "./**/b/"]
    full = [f"{shop}/b/", "~/shop/b/", "~/shop/b/*.txt", "$HOME/shop/b", "~/link/b/", "~/*/b/", "~/**/b/x.txt"]

    for pattern in relative + full:
        assert closed_in(shop, pattern) == ["b/x.txt"], pattern
    assert closed_in(shop, "app/[id]/") == ["app/[id]/x.txt"]
    assert closed_in(shop, "~/shop") == closed_in(shop, "~/") == list(FILES)
    assert closed_in(shop, "./*/x.txt", "~/shop/*.txt", "!./open.txt") == ["b/x.txt"]
    assert closed_in(shop, "~/other/b/", "/elsewhere/b/", f"/{shop.parts[1]}/", f"/{shop.parts[1]}/*", "shop/") == []


def test_a_path_holds_in_a_nested_repository_and_in_a_worktree(shop, tmp_path):
    nested = make_repo(shop / "vendor/e", {"a.txt": "zanzibar", "d/b.txt": "zanzibar"})
    git(shop, "worktree", "add", "-q", str(tmp_path / "linked"))

    for pattern in ("vendor/e/", "vendor/", "/vendor", "e/", "./vendor/*/", "**/e/**", "~/shop/vendor/"):
        assert closed_in(nested, pattern, files=["a.txt", "d/b.txt"]) == ["a.txt", "d/b.txt"], pattern
    assert closed_in(nested, "vendor/e/d/", "vendor/f/", files=["a.txt", "d/b.txt"]) == ["d/b.txt"]
    assert closed_in(tmp_path / "linked", "~/shop/b/") == ["b/x.txt"]


@pytest.mark.parametrize(
    ("link", "target"),
    [(".env", "config/local"), ("app/.env", "../config/local"), (".aws", "config"), ("hr", "config")],
)
def test_what_a_private_link_leads_to_is_private_under_either_name(shop, link, target):
    (shop / link).symlink_to(target)

    assert closed_in(shop, "hr/") == ["config/local"]
