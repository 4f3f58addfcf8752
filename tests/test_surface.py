"""The public surface. An addition shows in the snapshot, and no snapshot excuses the loss of what a release had."""

import re
from pathlib import Path

import pytest

import pair
from tests.support.surface import breaks, parsed, surface_after, text_of
from tests.support.week import WeekModel, week

CHECKOUT = Path(__file__).parents[1]
RELEASED = sorted(CHECKOUT.glob("tests/fixtures/*/surface.txt"))
PROTOCOL_PAGE = (CHECKOUT / "docs/reference/protocol.md").read_text()


def message_types(surface, direction):
    """Each type, with its fields."""
    named = [name.removeprefix(direction).strip().split(".") for name in surface if name.startswith(direction)]
    return {kind: {path[1].strip("[]") for path in named if path[0] == kind and path[1:]} for kind, *_ in named}


def documented(direction):
    """The same, from that half of the page: a type's fields are in its row, or in a table of their own."""
    found, fields_of = {}, None
    for row in PROTOCOL_PAGE.partition(f"## {direction}\n")[2].partition("\n## ")[0].split("\n"):
        cells = [re.findall(r"`(\w+)`", cell) for cell in row.split("|")[1:3]]
        if row.startswith(("| Type", "| Field of")):
            fields_of = next(iter(cells[0]), None)
        elif cells and fields_of:
            found.setdefault(fields_of, set()).update(cells[0])
        elif cells:
            found |= {kind: set(cells[1]) for kind in cells[0]}
    return found


def types_in_the_source():
    for file in Path(pair.__file__).parent.rglob("*.py"):
        yield from re.findall(r'turn\.send\(\s*[\w.]+,\s*"(\w+)"', file.read_text())


# One test, since taking the surface costs seconds.
@pytest.mark.neovim
def test_the_public_surface(tmp_path, snapshot):
    with WeekModel() as model:
        story = week(tmp_path, model)
        surface = surface_after(story, story.play())

    assert RELEASED
    for file in RELEASED:
        assert breaks(parsed(file.read_text()), surface) == [], f"this breaks what {file.parent.name} offered"

    with_json = {name.removeprefix("command ").removesuffix(" --json") for name in surface if name.endswith(" --json")}
    assert {command for command in with_json if f"json {command}" not in surface} == set(), "run it in surface.py"
    sent = message_types(surface, "from daemon")
    assert set(types_in_the_source()) - sent.keys() == set(), "have week.py cause it"

    assert documented("Daemon to client") == sent
    heard = {kind: fields - {"id"} for kind, fields in message_types(surface, "to daemon").items()}
    # A `line` shares the model of a `command`, and has no use for the rest.
    assert documented("Client to daemon") == heard | {"line": {"text"}}

    assert text_of(surface) == snapshot


OLD = 'command pair a\ncommand pair a N\trequired\nconfig.b\t"x" "y"\njson pair a.c\tnumber\njson pair a.d\n'


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("json pair a.d\n", "", ["json pair a.d is gone"]),
        ("number", "string", ["json pair a.c was number, and is string"]),
        ("number", "number string", ["json pair a.c was number, and is number string"]),
        ('"x" "y"', '"x"', ['config.b was "x" "y", and is "x"']),
        ('"x" "y"', '"x" "y" required', ["config.b is now required"]),
        ("config", "command pair a --e\trequired\nconfig", ["command pair a --e is now required"]),
        ("config", "command pair f\ncommand pair f N\trequired\nconfig", []),
        ("\trequired", "", []),
        ('"x" "y"', '"x" "y" "z"', []),
        ("a.d\n", "a.d\tstring\njson pair a.e\tnumber\n", []),
    ],
)
def test_a_break_is_told_from_an_addition(old, new, found):
    assert breaks(parsed(OLD), parsed(OLD.replace(old, new))) == found
