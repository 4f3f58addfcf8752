"""The public surface, taken from the running product: a name for each thing that others may rely on, with its types."""

import asyncio
import contextlib
import io
import json
import re
import subprocess
import sys
from collections import defaultdict

import click
import pytest
import time_machine
from pydantic import TypeAdapter

from pair import paths
from pair.config import Config
from pair.daemon import client, protocol
from pair.daemon.features import FEATURES
from pair.daemon.service import Service
from pair.errors import PairError
from pair.replay import script
from pair.replay.clients import ScriptedClient
from pair.ui import cli, mcp
from tests.support.neovim import nvim_command
from tests.support.story import Story, pytest_output

# What others give to Pair may come to take more types. What they get from it may not.
INPUTS = ("command", "config", "mcp", "replay", "to daemon")
REQUIRED = "required"

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?([-+]\d\d:\d\d)?")
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
# Objects whose keys are data.
_BY_NAME = ("triggers", "sorts")
_NEOVIM = """
local found = {}
for name, value in pairs(require("pair")) do found["require('pair')." .. name] = type(value) end
for name, value in pairs(require("pair.options").DEFAULTS) do found["option " .. name] = tostring(value) end
for _, name in ipairs(require("pair.command").complete("", "Pair ")) do found[":Pair " .. name] = "" end
require("pair.show.panel").show({ text = "A line." })
require("pair.show.panel").enter()
found["filetype " .. vim.bo.filetype] = ""
for _, map in ipairs(vim.list_extend(vim.api.nvim_get_keymap("n"), vim.api.nvim_buf_get_keymap(0, "n"))) do
  if map.lhs:find("<Plug>(pair", 1, true) then found[map.lhs] = "" end
end
for name in pairs(vim.api.nvim_get_hl(0, {})) do
  if name:find("^Pair") then found["highlight " .. name] = "" end
end
io.write(vim.json.encode(found))
"""


def pair(*arguments, given=""):
    """Runs the command in this process. Returns its exit code and what it printed."""
    printed = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as left:
        patch.setattr(sys, "argv", ["pair", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        patch.setattr(sys, "stdout", printed)
        cli.main()
    printed.seek(0)
    return left.value.code or 0, printed.read()


@contextlib.contextmanager
def where_it_ended(story, played):
    """In the story's project, with its data, at the time of its last line."""
    with pytest.MonkeyPatch.context() as patch, time_machine.travel(story.now.astimezone(), tick=False):
        patch.setenv("PAIR_HOME", str(played.player.data))
        patch.chdir(played.player.root)
        yield


def text_of(surface):
    return "".join(f"{name}\t{' '.join(sorted(types))}".rstrip() + "\n" for name, types in sorted(surface.items()))


def parsed(text):
    return {name: set(types.split()) for name, _, types in (line.partition("\t") for line in text.splitlines())}


def breaks(old, new):
    """What a program that was written for `old` would miss in `new`."""
    found = [f"{name} is gone" for name in old.keys() - new.keys()]
    for name, types in new.items():
        was, owner = old.get(name), re.sub(r"[ .][^ .]+$", "", name)
        if REQUIRED in types and (REQUIRED not in was if name in old else owner in old):
            found.append(f"{name} is now required")
        elif was and (was - types - {REQUIRED} or (types - was and not name.startswith(INPUTS))):
            found.append(f"{name} was {' '.join(sorted(was))}, and is {' '.join(sorted(types)) or 'never given'}")
    return sorted(found)


def surface_after(story, played):
    """`story` is the week. This starts a daemon in the caller's PAIR_HOME."""
    surface = _Surface()
    surface.declared()
    surface.in_neovim()
    for message in (message for opened in played.player.clients for message in opened.received):
        surface.message(message)
    with where_it_ended(story, played):
        surface.read_back(played.player.root)
        for message in asyncio.run(_asked_directly(played.player.root)):
            surface.message(message)
    with contextlib.chdir(played.player.root):
        surface.from_nothing(story.scratch)
    return dict(surface)


class _Surface(defaultdict):
    def __init__(self):
        super().__init__(set)

    def declared(self):
        self._command(cli.root, "command pair")
        for command in FEATURES.routes.commands.values():
            for word in {"", *re.findall(r"(?<![\w-])-*[a-z]+", command.arguments), *command.choices}:
                self[f"chat /{command.name} {word}".rstrip()] |= set()
        self |= {f"trigger {name}": set() for name in FEATURES.triggers}
        self |= {f"state {machine.name} {state}": set() for machine in FEATURES.machines for state in machine.states}
        self._schema("config", Config.model_json_schema())
        self._schema("replay header", script.Header.model_json_schema())
        for title, union, tag in (("to daemon", protocol.Message, "type"), ("replay", script.Step, "do")):
            for shape in union.__args__:
                schema = TypeAdapter(shape).json_schema()
                kinds = schema["properties"].pop(tag)
                for kind in kinds.get("enum") or [kinds["const"]]:
                    self._schema(f"{title} {kind}", schema)
        for tool in asyncio.run(mcp.server().list_tools()):
            self._schema(f"mcp {tool.name}", tool.input_schema)

    def in_neovim(self):
        argv = nvim_command("--headless", "-c", f"lua {' '.join(_NEOVIM.split())}", "-c", "qall!")
        ran = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60)
        assert ran.stderr == ""
        self |= {f"neovim {name}": set(value.split()) for name, value in json.loads(ran.stdout).items()}

    def read_back(self, root):
        paths.config_file().write_text(json.dumps({"board": None, "calendars": [str(root / "team.ics")]}))
        for command in ("last", "now", "working", "memory", "today", "states", "race status", "meeting brief"):
            self._json(command)
        self._json("memory projects")
        self._json("sessions")
        self._json("standup", "--days", 3650)
        self._json("meeting", "--days", 2)
        self._json("stats", "--project")
        for words in ("queue", "tokens", "Redis"):
            self._json("recall", words, "--limit", 100)
        self._json("inspect-run", "--command", "pytest", "--exit", 1, given=pytest_output(["test_backoff"]))
        for line in pair("memory", "export", "--all")[1].splitlines():
            self._shape("export", json.loads(line))

    def from_nothing(self, scratch):
        day = Story(scratch).open("chat").say("/promise")
        (scratch / "day.jsonl").write_text(day.text)
        self._json("replay", scratch / "day.jsonl")
        self._json("doctor")
        self._exit("no note", "last")
        self._exit("no match", "recall", "queue")
        self._exit("a wrong option", "last", "--no-such-option")
        self._exit("bad input", "replay", "talk.txt")
        self._exit("no daemon", "daemon", "status")
        for case, command in (("its command's", ["sh", "-c", "exit 7"]), ("no such program", ["./missing"])):
            ran = subprocess.run([sys.executable, "-m", "pair", "run", "--", *command], capture_output=True)
            self[f"exit pair run, {case}"].add(str(ran.returncode))
        self._json("daemon start")
        self._json("daemon status")
        self._json("meeting notes", "talk.txt")
        client.stop()

    def message(self, message):
        # Through JSON, as the socket would carry it.
        fields = json.loads(json.dumps(message))
        self._shape(f"from daemon {fields.pop('type')}", fields)

    def _json(self, command, *arguments, given=""):
        code, printed = pair(*command.split(), *arguments, "--json", given=given)
        assert code == 0 and printed, command
        for line in printed.splitlines():
            self._shape(f"json pair {command}", json.loads(line))

    def _exit(self, case, *arguments):
        with contextlib.redirect_stderr(io.StringIO()):
            self[f"exit pair {arguments[0]}, {case}"].add(str(pair(*arguments)[0]))

    def _shape(self, name, value):
        """`null` has no type: any field may hold it."""
        time = isinstance(value, str) and _TIME.fullmatch(value)
        kind = ("time" if time[1] else "local-time") if time else _JSON_TYPES.get(type(value))
        self[name] |= {kind} - {None}
        for item in value if isinstance(value, list) else ():
            self._shape(f"{name}[]", item)
        for key, item in value.items() if isinstance(value, dict) else ():
            self._shape(f"{name}.{'*' if name.endswith(_BY_NAME) else key}", item)

    def _schema(self, name, schema, known=None):
        known = known or schema.get("$defs", {})
        schema = known[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        values = schema.get("enum", [schema["const"]] if "const" in schema else [])
        self[name] |= {*map(json.dumps, values)} or {schema.get("type")} - {None}
        for choice in schema.get("anyOf", ()):
            self._schema(name, choice, known)
        for key, inner in schema.get("properties", {}).items():
            self._schema(f"{name}.{key}", inner, known)
            self[f"{name}.{key}"] |= {REQUIRED} if key in schema.get("required", ()) else set()
        for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
            if isinstance(schema.get(key), dict):
                self._schema(name + suffix, schema[key], known)

    def _command(self, command, name):
        self[name] |= set()
        for parameter in command.params:
            is_option = isinstance(parameter, click.Option)
            kinds = {*map(json.dumps, getattr(parameter.type, "choices", ()))} or {parameter.type.name.split()[0]}
            # A path that may be `-` takes all that a file does.
            kinds |= {"filename"} if kinds == {"path"} and parameter.type.allow_dash else set()
            for spelling in parameter.opts if is_option else [parameter.name.upper()]:
                self[f"{name} {spelling}"] = kinds | ({REQUIRED} if parameter.required else set())
        context = click.Context(command)
        for child in command.list_commands(context) if isinstance(command, click.Group) else ():
            self._command(command.get_command(context, child), f"{name} {child}")


async def _asked_directly(root):
    """The messages that a replay's clients never ask for."""
    service = Service(paths.data_folder(), paths.config_file())
    service.start(heartbeat=False)
    chat = ScriptedClient("chat", root, lambda *_: None)
    await chat.connect(service.gateway)
    await chat.send("view", name="now", id=1)
    with contextlib.suppress(PairError):
        await chat.send("no-such-type", id=2)
    await service.runner.drain()
    script = ScriptedClient("cli", root, lambda *_: None)
    await script.connect(service.gateway)
    await script.send("command", text="meeting notes talk.wav", id=1)
    await service.runner.drain()
    await service.close()
    return [*chat.received, *(message for message in script.received if message["type"] == "progress")]
