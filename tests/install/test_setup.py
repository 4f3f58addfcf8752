import json
import socket
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from pair import config, paths
from pair.errors import PairError
from pair.install import doctor, plugin, servers
from pair.install.changes import TextChange
from pair.ui.cli import root
from tests.support.model_server import ModelServer


@pytest.fixture(autouse=True)
def bash_and_no_usual_servers(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setattr(servers, "USUAL", ())


def pair(*args, typed=""):
    return CliRunner().invoke(root, args, input=typed, catch_exceptions=False).output


def tree():
    """Everything in the user's home: a link's target, or a file's mode and bytes."""
    return {
        path: path.readlink() if path.is_symlink() else (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in Path.home().rglob("*")
    }


def closed_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize("typed", ["", "n\nn\n", "\n\n", "maybe\n"])
def test_nothing_changes_without_a_yes(typed):
    before = tree()

    said = pair("setup", "--no-model", typed=typed)

    assert f"+++ {Path.home()}/.bashrc" in said
    assert f"+link {plugin.link()}" in said
    assert tree() == before


def test_each_change_has_its_own_question():
    pair("setup", "--no-model", typed="n\ny\n")

    assert not plugin.link().exists()
    assert "hook.bash" in (Path.home() / ".bashrc").read_text()


@pytest.mark.parametrize("rc", [None, b"", b"# mine\n", b"alias a=b", b"# caf\xe9\r\nx=1\r\n", b"x=1\r\ny=2"])
def test_twice_is_once_and_uninstall_gives_every_byte_back(rc):
    if rc is not None:
        (Path.home() / ".bashrc").write_bytes(rc)
        (Path.home() / ".bashrc").chmod(0o640)
    before = tree()

    pair("setup", "--yes", "--no-model")
    once = tree()
    assert "[y/N]" not in pair("setup", "--yes", "--no-model")
    assert tree() == once != before
    assert (Path.home() / ".bashrc").read_bytes().startswith(rc or b"")

    assert str(paths.data_folder()) in pair("uninstall", "--yes")
    assert tree() == before


def test_a_symlinked_rc_file_stays_a_link_and_later_lines_survive():
    real = Path.home() / "dotfiles-bashrc"
    real.write_text("first=1")
    (Path.home() / ".bashrc").symlink_to(real.name)
    pair("setup", "--yes", "--no-model")
    real.write_text(real.read_text() + "last=1\n")

    pair("uninstall", "--yes")

    assert (Path.home() / ".bashrc").is_symlink()
    assert real.read_text() == "first=1\nlast=1\n"


def test_the_line_follows_the_data_folder(monkeypatch, tmp_path):
    pair("setup", "--yes", "--no-model")
    monkeypatch.setenv("PAIR_HOME", str(tmp_path / "it's moved"))

    pair("setup", "--yes", "--no-model")

    (line,) = (Path.home() / ".bashrc").read_text().splitlines()
    assert "s moved" in line
    assert doctor.check_shell_hook().status == "ok"


def test_a_hook_that_the_user_wrote_is_neither_doubled_nor_removed():
    rc = Path.home() / ".bashrc"
    rc.write_text('eval "$(pair shell-hook bash)"\n')

    pair("setup", "--yes", "--no-model")
    pair("uninstall", "--yes")

    assert rc.read_text() == 'eval "$(pair shell-hook bash)"\n'


def test_a_declined_uninstall_can_be_finished_later():
    before = tree()
    pair("setup", "--yes", "--no-model")
    installed = tree()

    pair("uninstall")
    assert tree() == installed
    pair("uninstall", "--yes")
    assert tree() == before


@pytest.mark.parametrize(("shell", "file"), [("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")])
def test_other_shells_get_a_line_that_they_can_read(monkeypatch, shell, file):
    monkeypatch.setenv("SHELL", f"/usr/bin/{shell}")

    pair("setup", "--yes", "--no-model")

    assert f"hook.{shell}" in (Path.home() / file).read_text()
    subprocess.run([shell, "-n", Path.home() / file], check=True)


def test_a_read_only_rc_file_is_reported_and_the_rest_is_done():
    (Path.home() / ".bashrc").touch(0o444)

    with ModelServer() as server, pytest.raises(PairError, match="read-only"):
        pair("setup", "--yes", "--server", server.url)

    assert plugin.is_linked()
    assert paths.config_file().exists()


def test_a_file_edited_during_the_question_is_left_alone(tmp_path):
    (tmp_path / "rc").write_text("newer")

    with pytest.raises(PairError, match="changed while"):
        TextChange(tmp_path / "rc", "older", "ours").make()

    assert (tmp_path / "rc").read_text() == "newer"


@pytest.mark.neovim
def test_plain_neovim_has_the_plugin_after_setup():
    pair("setup", "--yes", "--no-model")

    report = "lua io.write(vim.fn.exists(':Pair'), ' ', vim.fn.expand('%:t'))"
    probe = ["nvim", "--headless", "-c", "help pair", "-c", report, "-c", "qall"]
    ran = subprocess.run(probe, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60)

    assert (ran.stdout, ran.stderr.strip()) == ("2 pair.txt", "")


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_the_model_joins_a_config_with_comments_and_leaves_it_again(mark, encoding):
    mine = (mark + '{\r\n  // Shh.\r\n  "level": "quiet",\r\n}\r\n').encode(encoding)
    paths.config_file().write_bytes(mine)
    paths.database_file().write_bytes(b"my notes")

    with ModelServer(model="qwen") as server:
        pair("setup", "--yes", "--server", server.url)

    loaded = config.load(paths.config_file()).config
    assert (loaded.model.base_url, loaded.model.model, loaded.level) == (f"{server.url}/v1", "qwen", "quiet")
    assert "// Shh.\r\n" in paths.config_file().read_bytes().decode(encoding)
    pair("uninstall", "--yes")
    assert paths.config_file().read_bytes() == mine
    assert paths.database_file().read_bytes() == b"my notes"


def test_the_search_offers_local_chat_models_to_choose_from(monkeypatch):
    names = ["nomic-embed-text", "big:120b-cloud", "small", "large"]
    with (
        ModelServer(model=names[0]) as a,
        ModelServer(model=names[1]) as b,
        ModelServer(model=names[2]) as c,
        ModelServer(model=names[3]) as d,
    ):
        monkeypatch.setattr(servers, "USUAL", [f"{url}/v1" for url in (closed_address(), a.url, b.url, c.url, d.url)])
        said = pair("setup", typed="n\nn\n7\n2\ny\n")

    assert [name for name in names if name in said] == ["small", "large"]
    assert json.loads(paths.config_file().read_text()) == {"model": d.config}
    pair("uninstall", "--yes")
    assert not paths.config_file().exists()


def test_a_broken_config_is_named_and_not_touched():
    paths.config_file().write_text('{\n"level": }')

    with ModelServer() as server, pytest.raises(PairError, match="line 2"):
        pair("setup", "--yes", "--server", server.url)

    assert paths.config_file().read_text() == '{\n"level": }'


@pytest.mark.parametrize("address", ["", "ftp://127.0.0.1", "http://", "127.0.0.1:port"])
def test_a_bad_address_is_refused_before_any_change(address):
    with pytest.raises(PairError, match="not a server's address"):
        pair("setup", "--yes", "--server", address)

    assert not plugin.link().exists()


def test_a_named_server_that_is_down_is_an_error():
    with pytest.raises(PairError, match="Nothing answers"):
        pair("setup", "--yes", "--server", closed_address())
