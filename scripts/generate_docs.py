"""Writing the reference pages from the tables that run: `python -m scripts.generate_docs [--check]`."""

import hashlib
import inspect
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from pair import limits
from pair.config import Config, DriveConfig, ModelConfig, Prices, RecallConfig, VoiceConfig
from pair.daemon.features import FEATURES
from pair.engine.contract.triggers import Trigger
from pair.engine.lifecycle import Lifecycle
from pair.ui import cli
from scripts.documented_limits import LIMITS

ROOT = Path(__file__).resolve().parent.parent
_STATES = "docs/states"
_VIM_HELP = "nvim/doc/pair.txt"
_NOTICE = "<!-- Written by `python -m scripts.generate_docs`. Change the code that it describes, not this page. -->"

Machine = Lifecycle[Any]


def _page(*blocks: str) -> str:
    return "\n\n".join(filter(None, (_NOTICE, *blocks))) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(_cell(text) for text in line)} |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _code(*names: str) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _name(function: Callable[..., object] | None) -> str:
    return _code(function.__name__) if function else ""


def _arrows(machine: Machine) -> list[tuple[str, str, list[str]]]:
    """One for each pair of states. Edges that stay in their state are left to the table."""
    labels: dict[tuple[str, str], list[str]] = {}
    for edge in machine.edges:
        label = f"{edge.trigger} [{edge.guard.__name__}]" if edge.guard else edge.trigger
        for source in edge.sources if edge.dest else ():
            labels.setdefault((source, str(edge.dest)), []).append(label)
    return [(source, dest, names) for (source, dest), names in labels.items()]


def _mermaid(machine: Machine) -> str:
    arrows = (f"{source} --> {dest}: {', '.join(labels)}" for source, dest, labels in _arrows(machine))
    return "\n    ".join(["stateDiagram-v2", f"[*] --> {next(iter(machine.states))}", *arrows])


def _dot(machine: Machine) -> str:
    left = {source for source, _, _ in _arrows(machine)}
    lines = [
        'graph [bgcolor=white, pad=0.2, nodesep=0.5]; edge [fontname=Helvetica, fontsize=10, color="#57606a"]',
        'node [fontname=Helvetica, shape=box, style="rounded,filled", fillcolor="#ddf4ff"]',
        f'"" [shape=point, fillcolor=black]; "" -> "{next(iter(machine.states))}"',
        *(f'"{state}" [peripheries={1 if state in left else 2}]' for state in machine.states),
    ]
    for source, dest, labels in _arrows(machine):
        label = json.dumps("\n".join(f" {name} " for name in labels))
        lines.append(f'"{source}" -> "{dest}" [label={label}]')
    return "\n".join([f'digraph "{machine.name}" {{', *lines, "}"])


def _machine_page(machine: Machine) -> str:
    # A table is data and knows no module, so its module is the one that holds it.
    modules = (module for name, module in sorted(sys.modules.items()) if name.startswith("pair.machines."))
    holders = [module for module in modules if any(value is machine for value in vars(module).values())]
    module = max(holders, key=lambda holder: f"`{machine.name}`" in (holder.__doc__ or "").partition("\n")[0])
    source = f"{module.__name__.replace('.', '/')}.py"
    edges = (
        (
            _code(*edge.sources),
            _code(edge.trigger),
            _name(edge.guard),
            _code(edge.dest) if edge.dest else "stays",
            _code(edge.then) if edge.then else "",
        )
        for edge in machine.edges
    )
    timeouts = [(_code(*due.sources), _code(due.trigger), inspect.getdoc(due.due) or "") for due in machine.timeouts]
    return _page(
        f"# {machine.name}",
        (inspect.getdoc(module) or "").replace("Invariants:\n", "Invariants:\n\n"),
        f"The table is in [{source}](../../{source}).",
        f"![The states of {machine.name}]({machine.name}.svg)",
        f"<details><summary>As Mermaid</summary>\n\n```mermaid\n{_mermaid(machine)}\n```\n\n</details>",
        "## States",
        _table(("State", "Meaning"), ((_code(state), meaning) for state, meaning in machine.states.items())),
        "## Transitions",
        _table(("From", "Trigger", "Guard", "To", "Then"), edges),
        "## Timeouts",
        _table(("In", "Trigger", "When"), timeouts) if timeouts else "None.",
    )


def _machine_index() -> str:
    return _page(
        "# State machines",
        "Each lifecycle in Pair is a table, and these pages are drawn from the tables that run. A row starts in its\n"
        "machine's first state. Of a trigger's transitions, the first whose guard holds is taken; with none, nothing\n"
        "happens. A row's deadline is the earliest timeout of its state. A double border marks a final state.",
        "`pair states` shows where the project's machines are now, and how they got there.",
        _table(
            ("Machine", "States"),
            ((f"[{machine.name}]({machine.name}.md)", _code(*machine.states)) for machine in FEATURES.machines),
        ),
    )


def _command_line(command: click.Command, context: click.Context) -> Iterator[str]:
    pieces = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    yield f"### {context.command_path}"
    yield f"    {' '.join([context.command_path, *pieces])}" if pieces else ""
    yield inspect.cleandoc(command.help or "").partition("\f")[0].replace("\b\n", "").strip()
    records = (option.get_help_record(context) for option in command.params if isinstance(option, click.Option))
    options = [(_code(flags), meaning) for flags, meaning in filter(None, records)]
    yield _table(("Option", "Meaning"), options) if options else ""
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            if child and not child.hidden:
                yield from _command_line(child, click.Context(child, context, name))


def _commands_page() -> str:
    return _page(
        "# Commands",
        "## In the chat and in Neovim",
        "`/name` in the chat is `:Pair name` in Neovim. Letter case and stray spaces do not matter.",
        _table(
            ("Command", "Does"),
            ((_code(f"/{command.usage}"), command.help) for _, command in sorted(FEATURES.routes.commands.items())),
        ),
        "## On the command line",
        "Every command takes `--help` and acts on the project of the current folder. An error is one line on stderr\n"
        "and a non-zero exit.",
        *_command_line(cli.root, click.Context(cli.root, info_name="pair")),
    )


def _keys(section: type[BaseModel]) -> str:
    def default(value: object) -> str:
        return _code(json.dumps(value.model_dump(by_alias=True) if isinstance(value, BaseModel) else value))

    return _table(
        ("Key", "Default", "Meaning"),
        (
            (_code(key.alias or name), "required" if key.is_required() else default(key.default), key.description or "")
            for name, key in section.model_fields.items()
        ),
    )


def _config_page() -> str:
    example = """\
        {
          // A local Ollama.
          "model": {"baseUrl": "http://127.0.0.1:11434/v1", "model": "NAME"},
          "private": ["customers/"],
          "testOnSave": {"~/src/hookd": "pytest -q"},
        }"""
    return _page(
        "# Config",
        "The file is `$XDG_CONFIG_HOME/pair/config.json`, by default `~/.config/pair/config.json`. With\n"
        "`PAIR_HOME=DIR` it is `DIR/config.json`. It is optional, as is every key. Nothing in a repository\n"
        "configures Pair.",
        textwrap.indent(textwrap.dedent(example), "    "),
        "It is JSON that allows comments, trailing commas, a BOM and CRLF, of at most "
        f"{limits.CONFIG_BYTES // 1024} KB, and is reloaded on save.\n"
        "A broken file is reported with its line, and the last good config stays, also over a restart. An unknown key\n"
        "is reported with the nearest known one, and the rest of the file holds. Pair stores no secret, so a model, "
        "racer or\ncommand that has one written in it is off after such a restart, until the file is mended.",
        "A key that is written twice is reported, and the last counts. A model whose address is under another key "
        "than\n`baseUrl` counts as a broken file, since its requests would go to the provider.",
        "## Keys",
        _keys(Config),
        "## model, models, watcherModel, decisionModel",
        _keys(ModelConfig),
        '`api` is `"openai"` or `"anthropic"`. `timeoutSeconds` includes the retries of a call.\n'
        "[Asking a model](../guide/models.md#set-one-up) has examples.",
        "## prices",
        _keys(Prices),
        "## drive",
        _keys(DriveConfig),
        "## recall",
        _keys(RecallConfig),
        "## voice",
        _keys(VoiceConfig),
    )


def _limits_page() -> str:
    return _page(
        "# Limits",
        "They are set above real use. Past one, Pair refuses with a line that names it, or keeps the part that the\n"
        "table says. [One answer](rules/partner.md#limits-of-one-answer) and [a race](rules/races.md) have their own.",
        *(f"## {heading}\n\n{_table(('What', 'Limit', 'Past it'), rows)}" for heading, rows in LIMITS.items()),
    )


def _trigger_row(trigger: Trigger) -> tuple[str, ...]:
    score = str(trigger.rule_score or "needs a model") if trigger.has_bar else "has no bar"
    timing = "a pause in typing" if trigger.urgent else "a break"
    seconds = int(trigger.lasts.total_seconds())
    lasts = f"{seconds} s" if seconds % 60 else f"{seconds // 60} min"
    return _code(trigger.name), trigger.meaning, score, timing if trigger.spoken else "never: it is only a card", lasts


def _triggers_page() -> str:
    return _page(
        "# Triggers",
        "These are the reasons for which Pair speaks unasked, and the names that `/mute` takes.\n"
        "[Remarks and cards](rules/remarks.md) says exactly when each fires, and how it is scored and timed.",
        _table(
            ("Trigger", "Means that", "Score by rule", "Said at", "Expires after"),
            map(_trigger_row, FEATURES.triggers.values()),
        ),
        "A rule's score rises by one, up to 9, each time its trigger fires again over the same failure.",
        "Proposed steps, a due promise, a task's result, and a meeting's cards and notes do not expire in this way.",
    )


def _vim_help(text: str) -> str:
    entries = (
        f":Pair {command.usage}\n{textwrap.indent(textwrap.fill(command.help, 70), chr(9))}\n"
        for _, command in sorted(FEATURES.routes.commands.items())
    )
    found = re.search(r"^COMMANDS\s+\*pair-commands\*\n(.*?)^====", text, re.MULTILINE | re.DOTALL)
    if found is None:
        raise click.ClickException(f"{_VIM_HELP} has no section *pair-commands* to fill.")
    return "\n".join([text[: found.start(1)], *entries, text[found.end(1) :]])


def _stamp(dot: str) -> str:
    """An SVG differs with the version of dot, so it is checked by the source that it was drawn from."""
    return f"<!-- drawn from {hashlib.sha256(dot.encode()).hexdigest()} -->\n"


def _draw(dot: str) -> str:
    try:
        svg = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, encoding="utf-8", check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise click.ClickException(f"Drawing a diagram needs Graphviz's `dot`: {error}") from error
    return svg[svg.index("<svg") :] + _stamp(dot)


def refresh(root: Path, write: bool) -> list[str]:
    """The files under `root` that are stale, missing or left over. With `write`, they are put right."""

    def read(name: str) -> str:
        return (root / name).read_text(encoding="utf-8") if (root / name).is_file() else ""

    pages = {
        f"{_STATES}/README.md": _machine_index(),
        **{f"{_STATES}/{machine.name}.md": _machine_page(machine) for machine in FEATURES.machines},
        "docs/reference/commands.md": _commands_page(),
        "docs/reference/config.md": _config_page(),
        "docs/reference/limits.md": _limits_page(),
        "docs/reference/triggers.md": _triggers_page(),
        _VIM_HELP: _vim_help(read(_VIM_HELP)),
    }
    diagrams = {f"{_STATES}/{machine.name}.svg": _dot(machine) for machine in FEATURES.machines}
    stale = [name for name, text in pages.items() if read(name) != text]
    stale += [name for name, dot in diagrams.items() if not read(name).endswith(_stamp(dot))]
    present = (f"{_STATES}/{file.name}" for file in sorted((root / _STATES).glob("[!.]*")))
    left_over = [name for name in present if name not in pages | diagrams]
    if write:
        for name in stale:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(pages.get(name) or _draw(diagrams[name]), encoding="utf-8")
        for name in left_over:
            (root / name).unlink()
    return stale + left_over


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and fail if a page is stale, missing or left over.")
def main(check: bool) -> None:
    """Write docs/states/, the generated pages of docs/reference/ and the command list in Neovim's help."""
    names = refresh(ROOT, write=not check)
    if check and names:
        raise click.ClickException(f"Out of date: {', '.join(names)}. Run `python -m scripts.generate_docs`.")
    for name in names:
        click.echo(name)


if __name__ == "__main__":
    main()
