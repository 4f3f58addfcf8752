"""Claude Code."""

import re

from pair.agents.agent import INTERRUPTED, Agent, Call, Edit, Payload, end_of, folder_from
from pair.limits import RUN_OUTPUT_TAIL_BYTES

# How the text of a command that failed begins.
FAILED = re.compile(r"(?:Error: )?Exit code (\d{1,9})\n?")


def _bash(payload: Payload) -> Call:
    """Only a failure has an exit code. The output of one is cut, and that of a long success is put in a file."""
    response, error = payload.get("tool_response"), payload.get("error", "")
    call = Call(payload["tool_input"]["command"], seconds=payload.get("duration_ms", 0) / 1000)
    if payload.get("is_interrupt") or (response and response.get("interrupted")):
        return call._replace(exit=INTERRUPTED, output="")
    if failed := FAILED.match(error):
        return call._replace(exit=int(failed[1]), output=error[failed.end() :])
    if response is None or response.get("backgroundTaskId") or payload["tool_input"].get("run_in_background"):
        return call
    printed = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
    # Its first line may have been cut in two.
    ending = end_of(response.get("persistedOutputPath", ""), RUN_OUTPUT_TAIL_BYTES).partition("\n")[2]
    # It lets the 1 of `grep` or `diff` pass for a success.
    return call._replace(exit=int("returnCodeInterpretation" in response), output=ending or printed)


def _edit(payload: Payload) -> Call:
    given, response = payload["tool_input"], payload.get("tool_response", {})
    if "error" in payload:
        return Call()
    original = "" if response.get("type") == "create" else response.get("originalFile")
    replaced = [(one["old_string"], one["new_string"]) for one in given.get("edits", [given]) if "old_string" in one]
    return Call(edits=[Edit(given.get("file_path") or given["notebook_path"], original, replaced)])


AGENT = Agent(
    "claude",
    "Claude Code",
    stages={
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
        "Stop": "stop",
        "SessionEnd": "stop",
    },
    tools={"Bash": _bash, "Edit": _edit, "MultiEdit": _edit, "Write": _edit, "NotebookEdit": _edit},
    hooks_file=lambda: folder_from("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
    servers_file=lambda: folder_from("CLAUDE_CONFIG_DIR", ".") / ".claude.json",
)
