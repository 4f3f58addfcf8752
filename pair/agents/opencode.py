"""OpenCode. It has no hooks, so the plugin in opencode.js makes these payloads, and names the MCP server."""

from pair.agents.agent import INTERRUPTED, Agent, Call, Edit, Payload, folder_from
from pair.agents.patch import edits_in


def _bash(payload: Payload) -> Call:
    given, response = payload["tool_input"], payload.get("tool_response")
    call = Call(given["command"], given.get("workdir") or ".")
    if response is None:
        return call
    return call._replace(exit=INTERRUPTED if response["exit"] is None else response["exit"], output=response["output"])


def _edit(payload: Payload) -> Call:
    given, is_new = payload["tool_input"], payload.get("tool_response", {}).get("exists") is False
    replaced = [(given["oldString"], given["newString"])] if "oldString" in given else []
    return Call(edits=[Edit(given["filePath"], "" if is_new else None, replaced)])


def _apply_patch(payload: Payload) -> Call:
    return Call(edits=edits_in(payload["tool_input"]["patchText"]))


AGENT = Agent(
    "opencode",
    "OpenCode",
    stages={"start": "start", "prompt": "prompt", "before": "before", "after": "after", "stop": "stop"},
    tools={"bash": _bash, "edit": _edit, "write": _edit, "apply_patch": _apply_patch},
    hooks_file=lambda: folder_from("XDG_CONFIG_HOME", ".config") / "opencode/plugins/pair.js",
)
