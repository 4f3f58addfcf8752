"""The config file: its keys, and reading it with errors that name a line."""

import difflib
import ipaddress
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

import json5
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic.alias_generators import to_camel

from pair import limits
from pair.errors import PairError

Agent = Literal["claude", "codex", "aider", "pair"]
Level = Literal["quiet", "normal", "chatty"]
# What `/model` calls the config's `model`.
DEFAULT_MODEL = "default"
DEFAULT_SPEECH_MODEL = "Systran/faster-whisper-small.en"
_HOSTED_WINDOW = 128_000
_BEFORE_ANY_COMMENT = r"^(?:[^/\n]|/(?![/*])|(?<=:)//)*?"

_ADDRESS = re.compile(r"https?://|localhost\b|\d+(\.\d+){3}\b|[\w.-]+:\d{2,5}(/|$)", re.IGNORECASE)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


class _Section(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, frozen=True, allow_inf_nan=False)


class Prices(_Section):
    input: float = Field(ge=0, description="A million tokens of prompt.")
    output: float = Field(ge=0, description="A million tokens of reply or reasoning.")
    cached_input: float | None = Field(None, ge=0, description="A million read from the cache. Left out: as `input`.")
    cache_write: float | None = Field(None, ge=0, description="A million written to the cache. Left out: as `input`.")


class ModelConfig(_Section):
    api: Literal["openai", "anthropic"] = Field("openai", description="The kind of server.")
    base_url: str | None = Field(None, description="The server's address. Without it, the provider's own.")
    model: str = Field(min_length=1, description="The model's name on that server.")
    api_key_env: str | None = Field(None, description="The environment variable that holds the key.")
    api_key_file: str | None = Field(None, description="A file that holds the key.")
    context_window: int = Field(
        4096,
        ge=512,
        description="The tokens of one request. Left out: what the server says, or 128,000 at a remote `https://` one.",
    )
    timeout_seconds: float = Field(120, gt=0, description="The longest that Pair waits for one reply.")
    prices: Prices | None = Field(None, description="What the model costs, in any one currency.")

    def model_post_init(self, context: Any) -> None:
        # A malformed address is reported at the first call.
        with suppress(ValueError):
            address = urlsplit(self.base_url or "https://provider")
            if not self.has_set_window and address.scheme == "https" and not is_loopback(address.hostname or ""):
                self.__dict__["context_window"] = _HOSTED_WINDOW

    @property
    def has_set_window(self) -> bool:
        return "context_window" in self.model_fields_set

    def with_window(self, tokens: int | None) -> Self:
        """The model with the window that its server told of. One that the user set stands."""
        if tokens is None or self.has_set_window:
            return self
        sized = self.model_copy(update={"context_window": tokens})
        sized.model_fields_set.discard("context_window")
        return sized

    @property
    def identity(self) -> str:
        """What tells one model from another, with no password that its address may hold."""
        return f"{self.model} at {re.sub(r'//[^/]*@', '//', self.base_url or self.api).rstrip('/')}"

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"https?://[^/\s]", url):
            raise ValueError("it should start with http:// or https://")
        return url


class RecallConfig(_Section):
    meaning: bool = Field(False, description="Whether a local embedding model joins the ranking.")


class DriveConfig(_Section):
    edits: int = Field(40, ge=1, le=1000, description="The edits that one `/drive` may make.")
    rounds: int = Field(60, ge=1, le=1000, description="Its replies that may call tools.")
    commands: int = Field(12, ge=0, le=100, description="The commands that it may run.")
    reply_tokens: int = Field(4000, ge=100, description="One reply with its edits: a sixth of the window at most.")


class VoiceConfig(_Section):
    model: str = Field(DEFAULT_SPEECH_MODEL, description="A Whisper model in CTranslate2's format: hub name or folder.")
    language: str | None = Field("en", description="The code of the spoken language. `null`: the model guesses.")
    record: str | None = Field(
        None, description="A command that writes the microphone's audio. Left out: the system's."
    )
    speak: str | None = Field(None, description="A command that reads its input aloud. It is given each answer.")

    @field_validator("model")
    @classmethod
    def _is_name_or_folder(cls, written: str) -> str:
        model = os.path.expanduser(written)  # noqa: PTH111
        if not re.fullmatch(r"/[^\0]*|\w[\w.-]*(/\w[\w.-]*)?", model):
            raise ValueError("it should be a hub's name, or a folder that starts with / or ~")
        return model


class RacerConfig(_Section):
    agent: Agent | None = Field(None, description="`claude`, `codex`, `aider`, or `pair` for Pair's own tool loop.")
    model: ModelConfig | str | None = Field(
        None, description="The agent's model; without it, its default. For `pair`, also a whole model as in `model`."
    )
    command: tuple[str, ...] = Field((), description="In place of an agent: a program and its arguments.")
    args: tuple[str, ...] = Field((), description="More arguments for the agent's program.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.agent) == bool(self.command):
            raise ValueError('it should have either "agent" or "command"')
        if isinstance(self.model, ModelConfig) and self.agent != "pair":
            raise ValueError('its "model" should be a name')
        return self


class Config(_Section):
    model: ModelConfig | None = Field(None, description="The Partner, which writes words. With `null`, rules alone.")
    models: dict[str, ModelConfig] = Field({}, description="Name → another Partner, which `/model NAME` switches to.")
    watcher_model: ModelConfig | None = Field(None, description="Scores moments. Left out: as `model`. `null`: none.")
    decision_model: ModelConfig | None = Field(None, description="Sorts moments ahead of the Watcher.")
    unasked_tokens_per_day: int | None = Field(
        1_000_000, ge=0, description="The tokens that calls you did not ask for may use. `null`: no limit."
    )
    level: Level = Field("normal", description="How much Pair speaks unasked: `quiet`, `normal` or `chatty`.")
    auto_tune: bool = Field(True, description="Whether verdicts move the bars and the budget.")
    plan: bool = Field(True, description="Whether Pair proposes steps.")
    board: str | None = Field("shepherdr", description="The board's program. `null` turns the board off.")
    idle_minutes: float = Field(45, gt=0, le=10_080, description="A session ends this long after its last activity.")
    pick_up_after_minutes: float = Field(
        30, ge=0, le=525_600, description="A Neovim opened this long after a noted session picks it up."
    )
    session_roots: tuple[str, ...] = Field((), description="Folders that are projects of their own.")
    private: tuple[str, ...] = Field((), description="Paths and gitignore-style patterns that Pair never reads.")
    test_on_save: dict[str, str] = Field(
        {},
        description="Project folder → the command to run on each save. `{tests}` is those touched.",
    )
    recall: RecallConfig = Field(RecallConfig(), description='`{"meaning": true}` also searches by meaning.')
    try_changes: bool | Literal["ask"] = Field(
        "ask", description="Whether your tests run on a model's changes. With `true`, before you have read them."
    )
    drive: DriveConfig = Field(DriveConfig(), description="The bounds of `/drive`.")
    racers: dict[str, RacerConfig] = Field({}, description="Name → a coding agent that `pair race` may start.")
    calendars: tuple[str, ...] = Field((), description="Local `.ics` files, or folders of them, with your meetings.")
    voice: VoiceConfig = Field(VoiceConfig(), description="Asking aloud, and meeting audio.")

    @field_validator("models")
    @classmethod
    def _names_can_be_typed(cls, models: dict[str, ModelConfig]) -> dict[str, ModelConfig]:
        for name in models:
            if not re.fullmatch(r"[\w.:/-]+", name) or name == DEFAULT_MODEL:
                raise ValueError(f'each name should be one word, and "{DEFAULT_MODEL}" is that of "model"')
        return models

    @field_validator("calendars")
    @classmethod
    def _full_paths(cls, written: tuple[str, ...]) -> tuple[str, ...]:
        full = tuple(os.path.expanduser(path) for path in written)  # noqa: PTH111
        for path in full:
            if not path.startswith("/") or "\0" in path:
                raise ValueError("each is a local path that starts with / or ~ (Pair downloads no calendar)")
        return full

    @field_validator("test_on_save")
    @classmethod
    def _real_folders(cls, commands: dict[str, str]) -> dict[str, str]:
        """Spelled as projects are, so that `~`, a symlink or a closing slash makes no difference."""
        folders = {os.path.expanduser(folder): command for folder, command in commands.items()}  # noqa: PTH111
        for folder in folders:
            if not folder.startswith("/"):
                raise ValueError(f'the folder "{folder}" should start with / or ~')
        return {os.path.realpath(folder): command for folder, command in folders.items() if command.strip()}

    @property
    def watcher(self) -> ModelConfig | None:
        """Unset means the Partner's model; an explicit `null` means none."""
        return self.watcher_model if "watcher_model" in self.model_fields_set else self.model

    def with_models(self, chosen: str, windows: Mapping[str, int]) -> Self:
        """The config with the `chosen` one of `models` as its Partner, and the `windows` by each model's identity."""
        partner = self.models.get(chosen, self.model)
        return self.model_copy(update={"model": partner and partner.with_window(windows.get(partner.identity))})


class Loaded(NamedTuple):
    config: Config
    warnings: list[str]


_SECTIONS: dict[str, type[_Section]] = {
    **dict.fromkeys(("model", "watcherModel", "decisionModel"), ModelConfig),
    "prices": Prices,
    "recall": RecallConfig,
    "drive": DriveConfig,
    "voice": VoiceConfig,
}
_NAMED_SECTIONS: dict[str, type[_Section]] = {"racers": RacerConfig, "models": ModelConfig}


def load(file: Path) -> Loaded:
    """Read `file`. A missing or empty one gives the defaults, and a broken one a PairError."""
    try:
        with file.open("rb") as stream:
            raw = stream.read(limits.CONFIG_BYTES + 1)
    except FileNotFoundError:
        return Loaded(Config(), [])
    except OSError as error:
        raise PairError(f"Cannot read {file}: {error.strerror}.") from error
    if len(raw) > limits.CONFIG_BYTES:
        raise PairError(f"{file} is larger than {limits.CONFIG_BYTES // 1024} KB.")
    text = _decode(raw, file)
    data, repeated = _parse(text, file)
    config, warnings = validate(data, str(file), text)
    twice = [f'{file}: "{key}" is written more than once, and only the last counts.' for key in repeated]
    return Loaded(config, warnings + twice)


def validate(data: object, origin: str, text: str = "") -> Loaded:
    """Check parsed config. `text` is its source, for line numbers."""
    if not isinstance(data, dict):
        raise PairError(f"{origin}, line 1: the config should be an object, in braces.")
    try:
        config = Config.model_validate(data, by_name=False)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [part for part in first["loc"] if isinstance(part, str) and part != ModelConfig.__name__]
        reason = first["msg"].removeprefix("Value error, ").split(" or instance of ")[0]
        reason = reason.replace("a valid tuple", "a list").replace("a valid dictionary", "an object")
        raise PairError(f'{_place(origin, text, keys)}: "{".".join(keys)}": {reason}.') from error
    return Loaded(config, list(_unknown_keys(data, Config, [], origin, text)))


def _decode(raw: bytes, file: Path) -> str:
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise PairError(f"{file}, line {line}: this is not UTF-8 text.") from error
    return re.sub(r"\r\n?", "\n", text)


def _parse(text: str, file: Path) -> tuple[object, list[str]]:
    """The data, and the keys that an object has more than once."""
    repeated: list[str] = []

    def build(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
        listed = list(pairs)
        repeated.extend(key for key, count in Counter(key for key, _ in listed).items() if count > 1)
        return dict(listed)

    if not re.sub(r"//.*|/\*(?s:.*?)\*/", "", text).strip():
        return {}, []
    try:
        # json5 leaves `\ud83d\ude00` as two halves, which json joins.
        data = json.loads(json.dumps(json5.loads(text, object_pairs_hook=build)))
        json.dumps(data, ensure_ascii=False).encode()
        return data, repeated
    except UnicodeEncodeError as error:
        raise PairError(f"{file} has a \\u escape that is half of a character.") from error
    except RecursionError as error:
        raise PairError(f"{file} is nested too deeply.") from error
    except ValueError as error:
        found = re.match(r"<string>:(\d+) (.*)", str(error), re.DOTALL)
        where, what = (f", line {found[1]}", found[2]) if found else ("", str(error))
        # json5 blames the character after these.
        line = "".join(text.split("\n")[int(found[1]) - 1 :][:1]).lstrip() if found else ""
        if line.startswith("#"):
            what = "a comment starts with //, not #"
        elif re.search(r"(^|[:,\[{]\s*)[“”„‘’]", line):
            what = f'{what}. Quotes should be straight ("), not curly'
        raise PairError(f"{file}{where}: {' '.join(what.split())}.") from error


def _unknown_keys(
    data: dict[str, Any], section: type[_Section], parents: list[str], origin: str, text: str
) -> Iterator[str]:
    known = [to_camel(name) for name in section.model_fields]
    for key, value in data.items():
        if key not in known:
            unknown = f'{_place(origin, text, [*parents, key])}: unknown key "{key}".'
            if section is ModelConfig and not data.get("baseUrl") and _ADDRESS.match(str(value).strip()):
                # Left out, it would send what was meant for that server to the provider's.
                raise PairError(f'{unknown} The key for a server\'s address is "baseUrl".')
            yield f'{unknown} The nearest is "{difflib.get_close_matches(key, known, n=1, cutoff=0)[0]}".'
        elif key in _SECTIONS and isinstance(value, dict):
            yield from _unknown_keys(value, _SECTIONS[key], [*parents, key], origin, text)
        elif not parents and key in _NAMED_SECTIONS:
            for name, entry in value.items():
                yield from _unknown_keys(entry, _NAMED_SECTIONS[key], [key, name], origin, text)


def _place(origin: str, text: str, keys: list[str]) -> str:
    """`origin` with the line of the innermost of the nested `keys` that the text has."""
    offset = 0
    for key in keys:
        named = re.compile(rf"""{_BEFORE_ANY_COMMENT}["']?\b{re.escape(key)}["']?\s*:""", re.MULTILINE)
        if found := named.search(text, text.rfind("\n", 0, offset) + 1):
            offset = max(offset, found.end())
    line = text.count("\n", 0, offset) + 1
    return f"{origin}, line {line}" if offset else origin
