"""Gemini CLI."""

import re
from pathlib import Path

from pair.agents.agent import INTERRUPTED, Agent, Call, Edit, Payload, folder_from

_TRAILER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")


def _shell(payload: Payload) -> Call:
    return shell_call(payload["tool_input"], payload.get("tool_response", {}).get("llmContent", ""))


def shell_call(given: Payload, told: str) -> Call:
    """The model is told `Output: …`, and under it a few labelled lines. An exit code of 0 is left out."""
    call = Call(given["command"], given.get("dir_path") or ".")
    told = told.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not told.startswith("Output: "):
        # It has yet to run, was refused or cancelled, or goes on in the background.
        return call
    lines, labelled = told.removeprefix("Output: ").split("\n"), dict[str, str]()
    while lines[1:] and (found := _TRAILER.fullmatch(lines[-1])) and found[1] not in labelled:
        labelled[found[1]] = found[2]
        lines.pop()
    code = INTERRUPTED if "Signal" in labelled else int(labelled.get("Exit Code", 0))
    return call._replace(exit=code, output="\n".join(lines))


def _edit(payload: Payload) -> Call:
    given, response = payload["tool_input"], payload.get("tool_response", {})
    if response.get("error"):
        return Call()
    shown = response.get("returnDisplay")
    original = shown.get("originalContent") if isinstance(shown, dict) else None
    replaced = [(given["old_string"], given["new_string"])] if "old_string" in given else []
    return Call(edits=[Edit(given["file_path"], original, replaced)])


def _settings() -> Path:
    return folder_from("GEMINI_CLI_HOME", ".") / ".gemini/settings.json"


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    stages={
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
        "AfterAgent": "stop",
        "SessionEnd": "stop",
    },
    tools={"run_shell_command": _shell, "replace": _edit, "write_file": _edit},
    hooks_file=_settings,
    servers_file=_settings,
    timeout_unit=1000,
)
