"""Codex."""

import json
import re
from contextlib import suppress

from pair.agents.agent import Agent, Call, Payload, end_of, folder_from
from pair.agents.patch import edits_in

_ROLLOUT_BYTES = 4 * 1024 * 1024
# The lines before the output, in the text that the model is given.
EXITED = re.compile(
    r"(?:(?!Output:).*\n){0,3}?(?:Exit code:|Process exited with code) (-?\d{1,9})\n(?:(?:.*\n){0,3}?Output:\n?)?"
)


def _bash(payload: Payload) -> Call:
    command, output = payload["tool_input"]["command"], payload.get("tool_response")
    return Call(command, output=output, exit=None if output is None else _exit_code(payload))


def _exit_code(payload: Payload) -> int | None:
    """The payload has none. The rollout has it in the call's item or event, or in what the model was told."""
    call = payload.get("tool_use_id")
    for line in reversed(end_of(payload.get("transcript_path") or "", _ROLLOUT_BYTES).split("\n")):
        if call and call in line:
            with suppress(ValueError, KeyError, TypeError):
                record = json.loads(line)["payload"]
                record = record.get("item", record)
                if call in (record.get("id"), record.get("call_id")):
                    told = EXITED.match(record.get("output", ""))
                    return int(told[1] if told else record["exit_code"])
    return None


def _apply_patch(payload: Payload) -> Call:
    ended = EXITED.match(payload.get("tool_response") or "")
    return Call() if ended and int(ended[1]) else Call(edits=edits_in(payload["tool_input"]["command"]))


AGENT = Agent(
    "codex",
    "Codex",
    stages={
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "Stop": "stop",
        "SessionEnd": "stop",
    },
    tools={"Bash": _bash, "apply_patch": _apply_patch},
    hooks_file=lambda: folder_from("CODEX_HOME", ".codex") / "hooks.json",
    servers_file=lambda: folder_from("CODEX_HOME", ".codex") / "config.toml",
    after_setup="Codex runs the hook once you have trusted it, under /hooks.",
)
