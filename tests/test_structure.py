"""The rules of docs/internals/architecture.md that neither mypy nor import-linter can hold."""

import ast
import importlib
import math
import re
from collections import Counter
from pathlib import Path

import pytest

import pair
from pair import limits, paths
from pair.daemon.client import PROTOCOL
from pair.daemon.features import FEATURES
from pair.engine.feature import Feature, Features
from pair.engine.routes import Routes
from pair.events import Event

PACKAGE = Path(pair.__file__).parent
PLUGIN = paths.nvim_folder() / "lua/pair"
FILES = sorted([*PACKAGE.glob("machines/*.py"), *PACKAGE.glob("features/**/*.py")])
MODULES = {
    file: importlib.import_module(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
    for file in FILES
    if file.stem != "__init__"
}
PARTS = [module.routes for module in MODULES.values() if isinstance(getattr(module, "routes", None), Routes)]
DECIDING = [file for file, module in MODULES.items() if hasattr(module, "routes") or file.parent.name == "machines"]
# The clock, and the disk through `Path` or `open`. Their other ways in are imports, which import-linter forbids.
OUTSIDE = re.compile(
    r"open|(datetime|date)\.(now|today)|.*\.(open|(read|write)_(text|bytes)|exists|is_file|is_dir|stat|resolve|mkdir|unlink)"
)


def outside_calls(source):
    calls = (ast.unparse(node.func) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return list(filter(OUTSIDE.fullmatch, calls))


def state_assignments(source):
    attributes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    return [ast.unparse(node) for node in attributes if node.attr == "state" and isinstance(node.ctx, ast.Store)]


def found_in(files, find):
    return {str(file.relative_to(PACKAGE)): found for file in files if (found := find(file.read_text()))}


def kinds_of(event):
    return {event}.union(*map(kinds_of, event.__subclasses__()))


def test_every_handler_is_wired_once():
    assert Counter(FEATURES.routes.handlers) == Counter(handler for part in PARTS for handler in part.handlers)


def test_every_command_is_wired_and_has_its_name_to_itself():
    assert sorted(FEATURES.routes.commands) == sorted(name for part in PARTS for name in part.commands)


def test_every_machine_is_wired():
    tables = [file.stem for file in MODULES if file.parent.name == "machines"]
    assert sorted(tables) == sorted(table.name for table in FEATURES.machines)


def test_every_feature_is_listed():
    assert sorted(FEATURES.by_name) == sorted(file.parent.name for file in PACKAGE.glob("features/*/feature.py"))


@pytest.mark.parametrize("table", FEATURES.machines, ids=lambda table: table.name)
def test_a_feature_supplies_exactly_the_actions_that_its_table_names(table):
    assert {edge.then for edge in table.edges if edge.then} | set(table.on_exit.values()) == set(table.actions)


@pytest.mark.parametrize("leaf", ["routines", "investigations", "races", "generation"])
def test_nothing_else_imports_a_leaf_feature(leaf):
    rows = leaf.removesuffix("s")
    tables = (f"machines/{machine.name}.py" for machine in FEATURES.by_name[leaf].machines)
    own = (f"features/{leaf}/", *tables, f"models/{rows}", "ui/", "replay/")
    mention = re.compile(rf"pair\.features\.{leaf}\b|pair\.(?:models|machines)\.{rows}\b")
    assert [file for file in found_in(PACKAGE.rglob("*.py"), mention.findall) if not file.startswith(own)] == []


def test_a_feature_comes_after_those_that_it_names():
    listed = {"late": Feature(after=["early"]), "other": Feature(), "early": Feature()}
    assert list(Features(listed).by_name) == ["early", "late", "other"]


def test_every_event_is_heard():
    heard = tuple({kind for kind, _ in FEATURES.routes.handlers})
    own = [kind for kind in kinds_of(Event) if kind.__module__.startswith("pair.")]

    assert [kind for kind in own if not kind.__subclasses__() and not issubclass(kind, heard)] == []


def test_only_a_table_assigns_a_state():
    files = [*FILES, *(file for name in ("engine", "jobs", "models") for file in PACKAGE.glob(f"{name}/**/*.py"))]

    assert found_in(files, state_assignments) == {"engine/lifecycle.py": ["row.state"]}


def test_deciding_code_reads_neither_the_clock_nor_the_disk():
    assert found_in(DECIDING, outside_calls) == {}


@pytest.mark.parametrize("line", ["datetime.now(UTC)", "(root / file).read_text()", "open(file)"])
def test_the_clock_and_the_disk_are_noticed(line):
    assert outside_calls(f"def handle(turn, event):\n    return {line}")


def test_no_two_parts_of_the_plugin_handle_one_type_of_message():
    named = re.compile(r"function (?:M\.)?HANDLERS\.(\w+)|(?<=[{,] )(\w+) = \w+\.\w+")
    lines = [line for file in PLUGIN.rglob("*.lua") for line in file.read_text().splitlines() if "HANDLERS" in line]
    handled = Counter("".join(found) for line in lines for found in named.findall(line))

    assert {"marks", "wrote", "status"} <= handled.keys()
    assert [kind for kind, count in handled.items() if count > 1] == []


def test_the_plugin_has_the_daemons_protocol_and_limits():
    assert f"local PROTOCOL = {PROTOCOL}\n" in (PLUGIN / "link.lua").read_text()
    for name in ("SOCKET_MESSAGE_BYTES", "BUFFER_BYTES"):
        factors = re.search(rf"\b{name} = ([0-9 *]+),", (PLUGIN / "limits.lua").read_text())[1]
        assert math.prod(map(int, factors.split("*"))) == getattr(limits, name)
