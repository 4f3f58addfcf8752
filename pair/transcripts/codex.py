"""Codex, whose rollouts are compressed after a week."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from pair.agents.agent import folder_from
from pair.agents.codex import EXITED
from pair.transcripts.format import (
    Format,
    In,
    Item,
    PassedOver,
    Ran,
    Record,
    items_in,
    records_in,
    said,
    texts_of,
    time_of,
)

_NO_TALK = ("compacted", "world_state", "token_usage_record")


def _read(file: Path, root: Path, passed: PassedOver) -> Iterator[Item]:
    commands: dict[str, str] = {}

    def read(record: Record) -> Iterator[Item]:
        kind, payload = record["type"], record["payload"]
        if kind in ("session_meta", "turn_context"):
            yield In(Path(payload["cwd"]))
        elif kind == "event_msg":
            # A command that outlasts its call ends in an event.
            ended = payload.get("item", payload)
            if "exit_code" in ended and (command := commands.pop(ended.get("call_id") or ended["id"], None)):
                yield Ran(time_of(record), command, ended["exit_code"], ended.get("aggregated_output") or "")
        elif kind == "response_item":
            yield from read_item(record, payload)
        elif kind not in _NO_TALK:
            raise KeyError(kind)

    def read_item(record: Record, item: Record) -> Iterator[Item]:
        if item["type"] == "message" and item["role"] in ("user", "assistant"):
            texts = (text for text in texts_of(item["content"]) if not text.startswith("# AGENTS.md instructions"))
            yield said(record, item["role"] == "user", texts)
        elif item["type"] == "local_shell_call" or item.get("name") in ("shell", "shell_command", "exec_command"):
            commands[item["call_id"]] = _command(item.get("action") or json.loads(item["arguments"]))
        elif item["type"] == "function_call_output" and item["call_id"] in commands:
            code, output = _outcome("\n".join(texts_of(item["output"])))
            command = commands[item["call_id"]] if code is None else commands.pop(item["call_id"])
            yield Ran(time_of(record), command, code, output)

    return items_in(records_in(file, passed), read, passed)


def _command(arguments: Record) -> str:
    """It is a line, a program with its arguments, or a shell with a line."""
    command: str | list[str] = arguments.get("cmd") or arguments["command"]
    if isinstance(command, str):
        return command
    return command[2] if command[1:-1] in (["-lc"], ["-c"]) else shlex.join(command)


def _outcome(told: str) -> tuple[int | None, str]:
    if told.startswith('{"'):
        parsed = json.loads(told)
        return int(parsed["metadata"]["exit_code"]), str(parsed["output"])
    found = EXITED.match(told)
    return (int(found[1]), told[found.end() :]) if found else (None, told)


FORMAT = Format(lambda root: folder_from("CODEX_HOME", ".codex"), "rollout-*.jsonl*", _read)
