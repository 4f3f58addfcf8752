import os

import pytest

from pair.privacy.private import is_private, read_text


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
