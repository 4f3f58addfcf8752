"""Who races, and how each is started."""

import hashlib
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from pair.config import Agent, Config, ModelConfig, RacerConfig
from pair.errors import PairError
from pair.features.races.protected import Protection
from pair.models.race_terms import Terms
from pair.privacy.cleaning import cleaned
from pair.readers.command import simple_commands

ENTRY_VARIABLE = "PAIR_RACER"
PYTHON_VARIABLES = ("PYTHONPATH", "PYTHONHOME")


class Entry(BaseModel):
    """What the `pair` racer is told besides the brief."""

    model: ModelConfig
    check: str
    seconds: float
    private: tuple[str, ...]
    protection: Protection
    # The user's values, for the check.
    python_variables: dict[str, str | None]


@dataclass(frozen=True)
class Racer:
    name: str
    config: RacerConfig
    # The `pair` agent's model, with its server.
    model: ModelConfig | None = None

    @property
    def label(self) -> str:
        """What it is, as the user is asked to agree to it."""
        agent, model = self.config.agent, self.model.identity if self.model else self.config.model
        if agent:
            words = f"{agent}, {model or 'with its own default model'}"
            words += f", with `{shlex.join(self.config.args)}`" if self.config.args else ""
        else:
            words = f"`{shlex.join(self.config.command)}`" + (f", {model}" if model else "")
        return cleaned(words)

    @property
    def fingerprint(self) -> str:
        """A hash of its config, which tells two racers apart, and a changed one from the one that was agreed to."""
        model = self.model.identity if self.model else self.config.model if self.config.agent else ""
        return hashlib.sha256(
            ascii((self.config.agent, model or "", self.config.command, self.config.args)).encode()
        ).hexdigest()[:16]

    def argv(self, folder: Path, brief: Path, terms: Terms) -> list[str]:
        """The command line that starts it. Every racer also gets the brief on standard input."""
        model, more = self.config.model, self.config.args

        def with_model(option: str) -> list[str]:
            return [option, model] if model and isinstance(model, str) else []

        match self.config.agent:
            case "claude":
                allowed = "--allowedTools", *_claude_rules(terms), "--permission-mode", "acceptEdits"
                return ["claude", "-p", *with_model("--model"), *allowed, *more]
            case "codex":
                return ["codex", "exec", "-s", "workspace-write", *with_model("-m"), "-C", str(folder), *more, "-"]
            case "aider":
                quiet = "--yes-always", "--no-auto-commits", "--no-gitignore", "--no-check-update", "--no-analytics"
                offline = "--no-detect-urls", "--disable-playwright"
                files = "--message-file", str(brief), "--aiderignore", str(ignore_file_beside(brief))
                return ["aider", *files, *quiet, *offline, *with_model("--model"), *more]
            case "pair":
                return [sys.executable, "-P", "-m", "pair.features.races.own_racer"]
        program, *arguments = self.config.command
        return [str(Path.home() / program[2:]) if program.startswith("~/") else program, *arguments, *more]


def ignore_file_beside(brief: Path) -> Path:
    """Where aider is told which files to leave alone."""
    return brief.with_suffix(".ignore")


def _claude_rules(terms: Terms) -> list[str]:
    """They let it run the check and the guard. It asks of each command in a line separately."""
    lines = filter(None, (terms.check, terms.guard))
    commands = dict.fromkeys(command for line in lines for command in (line, *simple_commands(line)))
    return ["Bash({})".format(re.sub(r"([\\()])", r"\\\1", command)) for command in commands]


def line_up(config: Config, names: tuple[str, ...]) -> tuple[Racer, ...]:
    """Raises PairError for two that may not race."""
    first, second = (racer_named(config, name) for name in names)
    if first.fingerprint == second.fingerprint:
        raise PairError(f"{first.name} and {second.name} are the same racer ({first.label}). Race two that differ.")
    return first, second


def racer_named(config: Config, name: str) -> Racer:
    """An agent's own name stands for that agent with its default model, unless the config gives it a meaning."""
    if name not in config.racers and name not in get_args(Agent):
        known = ", ".join(dict.fromkeys([*config.racers, "claude", "codex", "aider"]))
        shown = cleaned(name)[:40]
        raise PairError(f'There is no racer "{shown}". Use one of {known}, or add it to "racers" in the config.')
    entry = config.racers.get(name) or RacerConfig.model_validate({"agent": name})
    model = _served(config, name, entry.model) if entry.agent == "pair" else None
    model_name = model.model if model else entry.model
    if config.model and isinstance(model_name, str) and _bare(model_name) == _bare(config.model.model):
        raise PairError(f"{name}'s model, {model_name}, is the Partner's, which writes the briefs. Give it another.")
    return Racer(name, entry, model)


def _served(config: Config, name: str, model: str | ModelConfig | None) -> ModelConfig:
    """A bare name is that of a model in the config, or else of one on the Partner's server."""
    if isinstance(model, ModelConfig):
        return model
    configured = [one for one in (config.model, config.watcher, config.decision_model) if one]
    if not configured:
        raise PairError(f'{name} needs a "model" with its server: {{"baseUrl": "…", "model": "…"}}.')
    renamed = configured[0].model_copy(update={"model": model} if model else {})
    return next((one for one in configured if one.model == model), renamed)


def _bare(model: str) -> str:
    """aider writes `ollama_chat/qwen3` for what Ollama calls `qwen3:latest`."""
    return model.strip().lower().rpartition("/")[2].removesuffix(":latest")
