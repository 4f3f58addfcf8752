"""What a script could have Pair do beyond its scratch folders, found before it is played."""

import re
import shlex
from collections.abc import Iterator

from pair.config import Config, ModelConfig
from pair.replay.script import Script, Words

# Wider than the chat's own reading of a command. `/move` can stand for any of the others.
_STARTS_PROGRAMS = re.compile(
    r"(?:\W*/|\W*pair\b)\W*(?:race|investigate|rerun|test|move|routine\s+run|(?:meeting\s+)?listen|approve)\b", re.I
)


def outside_effects(script: Script, config: Config) -> list[str]:
    """A line for each program that it may start and each server that it may call. An ordinary script has none."""
    typed = (
        f"line {number} may run commands from the script: {step.text}"
        for number, step in script.steps
        if isinstance(step, Words) and _STARTS_PROGRAMS.match(step.text)
    )
    # A line end or an escape sequence must not hide the rest of a command.
    lines = (*_of_config(config), *typed)
    return [line if line.isprintable() else repr(line) for line in lines]


def _of_config(config: Config) -> Iterator[str]:
    for command in config.test_on_save.values():
        yield f'"testOnSave" runs: {command}'
    if config.board not in (None, Config().board):
        yield f'"board" runs: {config.board}'
    for name, racer in config.racers.items():
        yield f'the racer "{name}" runs: {shlex.join([*(racer.command or [racer.agent or ""]), *racer.args])}'
        if isinstance(racer.model, ModelConfig):
            yield f'the racer "{name}" {_calls(racer.model)}'
    models = {"model": config.model, "watcherModel": config.watcher_model, "decisionModel": config.decision_model}
    for key, model in models.items():
        if model:
            yield f'"{key}" {_calls(model)}' + (", and may run commands that it asks for" if key == "model" else "")
    for name, model in config.models.items():
        yield f'the model "{name}" {_calls(model)}, and may run commands that it asks for'
    for key, line in {"record": config.voice.record, "speak": config.voice.speak}.items():
        if line:
            yield f'"voice.{key}" runs: {line}'
    if config.recall.meaning:
        yield '"recall" downloads an embedding model'


def _calls(model: ModelConfig) -> str:
    keys = filter(None, [model.api_key_env and f"${model.api_key_env}", model.api_key_file])
    return f"calls {model.base_url or model.api}" + "".join(f", with the key in {key}" for key in keys)
