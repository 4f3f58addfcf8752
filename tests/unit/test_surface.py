"""The public surface, as a snapshot. A line may be added; one that changes or goes breaks somebody's program."""

import typing

import click
from pydantic.alias_generators import to_camel

from pair.config import Config
from pair.daemon import protocol
from pair.daemon.wiring import ROUTES
from pair.replay import script
from pair.ui.cli import root


def command_lines(command, path):
    options = [
        "/".join(parameter.opts) if isinstance(parameter, click.Option) else parameter.name.upper()
        for parameter in command.params
    ]
    yield " ".join([path, *options])
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in sorted(command.list_commands(context)):
            yield from command_lines(command.get_command(context, name), f"{path} {name}")


def config_keys(section, prefix=""):
    for name, field in section.model_fields.items():
        yield prefix + to_camel(name)
        for inner in (field.annotation, *typing.get_args(field.annotation)):
            if hasattr(inner, "model_fields"):
                yield from config_keys(inner, f"{prefix}{to_camel(name)}.")


def shapes(union, tag):
    """Each kind with its fields. A star marks one that must be given."""
    for shape in typing.get_args(union):
        fields = [name + "*" * field.is_required() for name, field in shape.model_fields.items() if name != tag]
        yield from (" ".join([kind, *fields]) for kind in typing.get_args(shape.model_fields[tag].annotation))


def test_the_public_surface(snapshot):
    sections = {
        "command line": command_lines(root, "pair"),
        "chat": (f"/{command.usage}" for command in ROUTES.commands.values()),
        "config": config_keys(Config),
        "protocol, from clients": shapes(protocol.Message, "type"),
        "replay": shapes(script.Step, "do"),
    }

    assert "\n".join(f"{title}: {line}" for title, lines in sections.items() for line in sorted(lines)) == snapshot
