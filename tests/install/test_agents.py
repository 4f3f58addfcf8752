import json
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from pair import paths
from pair.agents import AGENTS
from pair.errors import PairError
from pair.install import agents, doctor, json_text, program
from pair.ui.cli import root

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint.sh"}]}
SETTINGS = {"model": "é", "hooks": {"PostToolUse": [THEIRS], "Stop": []}, "mcpServers": {"other": {"command": "x"}}}
JSON_FILES = [".claude/settings.json", ".claude.json", ".codex/hooks.json", ".gemini/settings.json"]


@pytest.fixture(autouse=True)
def all_installed(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    for agent in AGENTS.values():
        agent.hooks_file().parent.mkdir(parents=True)


def pair(command):
    options = ["--no-model"] if command == "setup" else []
    return CliRunner().invoke(root, [command, "--yes", *options], catch_exceptions=False).output


def tree():
    return {
        path: path.readlink() if path.is_symlink() else (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in Path.home().rglob("*")
    }


def settings(name):
    return json_text.parsed((Path.home() / name).read_bytes().decode())


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "{}",
        "{ }\n",
        "// mine",
        "{\n  // nothing yet\n}\n",
        '{"hooks": {\n}, "mcpServers": {}}',
        json.dumps(SETTINGS, separators=(",", ":")),
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n"),
        '{ /* "hooks": { */\n  "url": "http://a/*b*/" // last, for now }\n}\n// end\n',
    ],
)
def test_twice_is_once_and_uninstall_gives_every_byte_back(text):
    for name in JSON_FILES if text is not None else ():
        (Path.home() / name).write_bytes(text.encode())
    before = tree()

    said, once = pair("setup"), tree()
    pair("setup")

    assert f"+++ {Path.home()}/.claude/settings.json" in said
    assert tree() == once
    assert settings(".claude.json")["mcpServers"]["pair"] == {"command": str(program.path()), "args": ["mcp"]}
    assert "agent-hook gemini" in settings(".gemini/settings.json")["hooks"]["AfterTool"][-1]["hooks"][0]["command"]
    if text and "lint.sh" in text:
        assert settings(".codex/hooks.json")["hooks"]["PostToolUse"][0] == THEIRS
    pair("uninstall")
    assert tree() == before


@pytest.mark.parametrize(
    "text", ["", 'model = "x"', "# mine\r\n[mcp_servers.other]\r\ncommand = 'x'\r\n\r\n", "\ufeffa = 1\n"]
)
def test_codexs_toml_through_a_link(text):
    real, file = Path.home() / "dotfiles.toml", Path.home() / ".codex/config.toml"
    real.write_bytes(text.encode())
    real.chmod(0o640)
    file.symlink_to(real)
    before = tree()

    pair("setup")
    assert tomllib.loads(file.read_text(encoding="utf-8-sig"))["mcp_servers"]["pair"]["args"] == ["mcp"]
    pair("uninstall")

    assert tree() == before


def test_what_was_added_or_rewritten_since_stays():
    pair("setup")
    rewritten = settings(".claude/settings.json") | {"theme": "dark"}
    rewritten["hooks"]["PostToolUse"].append(THEIRS)
    (Path.home() / ".claude/settings.json").write_text(json.dumps(rewritten, indent=2, sort_keys=True))
    with (Path.home() / ".codex/config.toml").open("a") as file:
        file.write("\n[projects.a]\ntrusted = true\n")

    pair("uninstall")

    assert settings(".claude/settings.json") == {"hooks": {"PostToolUse": [THEIRS]}, "theme": "dark"}
    assert tomllib.loads((Path.home() / ".codex/config.toml").read_text()) == {"projects": {"a": {"trusted": True}}}


def test_the_users_own_entries_for_pair_stay():
    own = {"mcpServers": {"pair": {"command": "pair", "args": ["mcp"]}}}
    own["hooks"] = {"AfterTool": [{"hooks": [{"type": "command", "command": "pair agent-hook gemini"}]}]}
    (Path.home() / ".gemini/settings.json").write_text(json.dumps(own))
    before = tree()

    pair("setup")
    assert settings(".gemini/settings.json")["hooks"]["AfterTool"] == own["hooks"]["AfterTool"]
    pair("uninstall")

    assert tree() == before


def test_a_program_that_has_moved_is_noticed_and_put_right(tmp_path, monkeypatch):
    before, old = tree(), tmp_path / "my tools/pair"
    old.parent.mkdir()
    shutil.copy(program.path(), old)
    with monkeypatch.context() as patch:
        patch.setattr(program, "path", lambda: old)
        pair("setup")
    old.unlink()

    assert {agents.check(agent).mend for agent in AGENTS.values()} == {"Run `pair setup`."}
    pair("setup")
    assert not any(b"my tools" in file.read_bytes() for agent in AGENTS.values() for file in agents.files_of(agent))
    pair("uninstall")
    assert tree() == before


def test_the_hooks_go_without_the_receipt_too():
    pair("setup")
    (paths.data_folder() / "setup.json").unlink()
    pair("uninstall")

    assert settings(".claude/settings.json") == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1,\n}', "line 3"), ("[]", "it should be an object"), ('{"hooks": null}', "hooks should be")],
)
def test_a_broken_file_is_named_and_left(text, cause):
    (Path.home() / ".claude/settings.json").write_text(text)

    with pytest.raises(PairError, match=rf"settings\.json is left as it is.*{cause}"):
        pair("setup")

    assert (Path.home() / ".claude/settings.json").read_text() == text
    assert agents.check(AGENTS["gemini"]).status == "ok"


def test_doctor_asks_for_setup_and_then_for_codexs_trust():
    assert doctor.check_agents().mend == "Run `pair setup`."
    pair("setup")
    assert doctor.check_agents().text.startswith("Codex: The hook is in")
    with (Path.home() / ".codex/config.toml").open("a") as file:
        file.write(f'[hooks.state."{Path.home()}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:0"\n')
    assert doctor.check_agents().status == "ok"


def test_a_key_beside_the_change_is_kept_but_not_shown():
    key = "sk-ant-api03-" + "m4deUpForThisTest0" * 2
    (Path.home() / ".claude.json").write_text(json.dumps({"primaryApiKey": key}, indent=2))

    said = pair("setup")

    assert "primaryApiKey" in said
    assert key not in said
    assert settings(".claude.json")["primaryApiKey"] == key
