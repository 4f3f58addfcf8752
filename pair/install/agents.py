"""Pair's hook and MCP server in the user-level settings of coding agents."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from pair.agents import AGENTS
from pair.agents.agent import Agent
from pair.errors import PairError
from pair.install import changes, json_text, program
from pair.install.changes import TextChange
from pair.install.finding import Finding, ok, warn
from pair.install.receipt import AgentFile, Receipt

_TIMEOUT_SECONDS = 15
_SERVER = ("mcpServers", "pair")
_TABLE = re.compile(
    r"(?:\r?\n)?\[mcp_servers\.pair\]  # added by `pair setup`\r?\n(?:(?:command|args|env_vars) = .*\n){3}"
)
_PLUGIN_MARK = "// Written by `pair setup`"


def installed() -> list[Agent]:
    """Some are started through an alias, so a folder of settings counts too."""
    return [agent for agent in AGENTS.values() if shutil.which(agent.name) or agent.hooks_file().parent.is_dir()]


def files_of(agent: Agent) -> list[Path]:
    return list(dict.fromkeys(file() for file in (agent.hooks_file, agent.servers_file) if file))


def adding(agent: Agent, file: Path, record: AgentFile) -> TextChange:
    """The change that gives one of the agent's files what it lacks. `record` learns what it takes to undo that."""
    old = changes.read(file)
    with _explained(file):
        if file.suffix == ".js":
            return TextChange(file, old, _plugin(file, old))
        if file.suffix == ".toml":
            return TextChange(file, old, _with_table(old or ""))
        text = old or ""
        if json_text.parsed(text) is None:
            record.root = (changes.newline(text) if text.strip("\ufeff") else "") + "{}" + changes.newline(text)
            text += record.root
        if file == agent.hooks_file():
            text = _with_hooks(agent, text, record)
        if agent.servers_file and file == agent.servers_file():
            text = _with_server(text, record)
        return TextChange(file, old, text)


def removing(file: Path, record: AgentFile, was_created: bool) -> TextChange | None:
    old = changes.read(file)
    if not old or "pair" not in old:
        return None
    with _explained(file):
        if file.suffix == ".js":
            return TextChange(file, old, None) if old.startswith(_PLUGIN_MARK) else None
        new = _without_table(old) if file.suffix == ".toml" else _without_entries(old, record)
    return None if new == old else TextChange(file, old, None if was_created and not new else new)


def check(agent: Agent) -> Finding:
    records = Receipt.load().agent_files
    try:
        wanted = [adding(agent, file, records.get(file, AgentFile())) for file in files_of(agent)]
    except PairError as error:
        return warn(str(error), "Mend the file.")
    lacking = [change.path for change in wanted if change.new != change.old]
    if lacking:
        return warn(
            f"Pair's entries in {' and '.join(map(str, lacking))} are missing or out of date.", "Run `pair setup`."
        )
    file = agent.hooks_file()
    settings = json_text.parsed(changes.read(file) or "") if file.suffix == ".json" else None
    if _get(settings, "disableAllHooks") or _get(settings, "hooksConfig", "enabled") is False:
        return warn(f"{file} turns all hooks off.", "Turn them on there.")
    servers = files_of(agent)[-1]
    if servers.suffix == ".toml":
        trusted = _get(_toml(changes.read(servers) or ""), "hooks", "state") or {}
        if not any(key.startswith(str(file)) for key in trusted):
            return warn(f"The hook is in {file}, but is not trusted yet.", agent.after_setup)
    return ok("It is set up.")


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise PairError(f"{file} is left as it is, since Pair cannot read it: {error}.") from error


def _get(value: Any, *keys: str | int) -> Any:
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _plugin(file: Path, old: str | None) -> str:
    if old and not old.startswith(_PLUGIN_MARK):
        raise PairError(f"{file} is not Pair's, so it is left as it is.")
    source = files("pair.agents").joinpath("opencode.js").read_text(encoding="utf-8")
    return source.replace('PAIR = "pair"', f"PAIR = {json.dumps(str(program.path()))}")


def _toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _with_table(text: str) -> str:
    server = _get(_toml(text), "mcp_servers", "pair")
    if server is not None and (_runs(_get(server, "command")) or not _TABLE.search(text)):
        return text
    text, ending = _without_table(text), changes.newline(text)
    lines = [
        *([""] if text else []),
        "[mcp_servers.pair]  # added by `pair setup`",
        f"command = {json.dumps(str(program.path()), ensure_ascii=False)}",
        'args = ["mcp"]',
        # Codex gives a server only the variables that it asks for.
        'env_vars = ["PAIR_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]',
    ]
    new = text + ending.join(lines) + ending
    # An inline `mcp_servers = {…}` allows no table beside it.
    _toml(new)
    return new


def _without_table(text: str) -> str:
    """If the user has added to the table, it is theirs: what is left would fall into the table above."""
    found = _TABLE.search(text)
    if found is None or len(_toml(text)["mcp_servers"]["pair"]) != 3:
        return text
    before, after = text[: found.start()], text[found.end() :]
    return before + (changes.newline(text) if after and before and not before.endswith("\n") else "") + after


def _runs(command: object) -> bool:
    return isinstance(command, str) and shutil.which(command) is not None


def _hooks_in(text: str) -> list[tuple[tuple[str | int, ...], str]]:
    """Where Pair's hooks are, each with its command."""

    def listed(value: object) -> list[object]:
        return value if isinstance(value, list) else []

    events = _get(json_text.parsed(text), "hooks")
    return [
        (("hooks", event, at, "hooks", within), command)
        for event, groups in (events.items() if isinstance(events, dict) else ())
        for at, group in enumerate(listed(groups))
        for within, hook in enumerate(listed(_get(group, "hooks")))
        if isinstance(command := _get(hook, "command"), str) and re.search(r"\bpair'? agent-hook \w+", command)
    ]


def _is_from_setup(command: str) -> bool:
    return command.endswith(" || true")


def _with_hooks(agent: Agent, text: str, record: AgentFile) -> str:
    # `|| true`, since a Pair that does not know the command would exit 2, which blocks the agent.
    command = f"{shlex.quote(str(program.path()))} agent-hook {agent.name} || true"
    for keys, found in reversed(_hooks_in(text)):
        if _is_from_setup(found) and not _runs(shlex.split(found)[0]):
            text = _without(text, keys, record)
    hooked = {keys[1] for keys, _ in _hooks_in(text)}
    for event, stage in agent.stages.items():
        matcher = {"matcher": f"^({'|'.join(agent.tools)})$"} if stage in ("before", "after") else {}
        # Codex allows a hook 3 s at the end of a session, and warns of one that asks for more.
        seconds = _TIMEOUT_SECONDS if stage == "start" else 3
        hook = {"type": "command", "command": command, "timeout": seconds * agent.timeout_unit}
        if event not in hooked:
            # Last, since Codex knows the hooks that the user trusts by their positions.
            text = _with(text, ("hooks", event), None, {**matcher, "hooks": [hook]}, record)
    return text


def _with_server(text: str, record: AgentFile) -> str:
    server = _get(json_text.parsed(text), *_SERVER)
    if server is not None:
        if _runs(_get(server, "command")) or not record.has_server:
            return text
        text = _without(text, _SERVER, record)
    record.has_server = True
    return _with(text, _SERVER[:1], _SERVER[1], {"command": str(program.path()), "args": ["mcp"]}, record)


def _with(text: str, keys: tuple[str, ...], key: str | None, new: object, record: AgentFile) -> str:
    """Put `new` into the object or the array at `keys`, which is made if need be."""
    settings = json_text.parsed(text)
    holder, kind = _get(settings, *keys), dict if key else list
    if keys and holder is None and not (isinstance(above := _get(settings, *keys[:-1]), dict) and keys[-1] in above):
        return _with(text, keys[:-1], keys[-1], {key: new} if key else [new], record)
    if not isinstance(holder, kind):
        raise ValueError(f"{'.'.join(keys) or 'it'} should be {'an object' if key else 'an array'}")
    if not holder:
        record.empty.setdefault(".".join(keys), "" if (blank := json_text.inside(text, keys)).strip() else blank)
    return json_text.appended(text, keys, key, new)


def _without(text: str, keys: tuple[str | int, ...], record: AgentFile) -> str:
    """Take a value out, and with it what was only there to hold it."""
    holder, name = keys[:-1], ".".join(map(str, keys[:-1]))
    text = json_text.removed(text, keys)
    left = _get(json_text.parsed(text), *holder)
    if left or json_text.inside(text, holder).strip():
        return text
    if name in record.empty or not holder:
        return json_text.with_inside(text, holder, record.empty.get(name, ""))
    # A group of hooks goes with its last hook, whatever its matcher.
    return _without(text, holder[:-1] if len(holder) == 4 else holder, record)


def _without_entries(text: str, record: AgentFile) -> str:
    for keys, command in reversed(_hooks_in(text)):
        if _is_from_setup(command):
            text = _without(text, keys, record)
    if record.has_server and _get(json_text.parsed(text), *_SERVER) is not None:
        text = _without(text, _SERVER, record)
    return text.removesuffix(record.root)
