// Written by `pair setup`, and removed by `pair uninstall`. It tells Pair what OpenCode runs and edits.
import { spawnSync } from "node:child_process"

const PAIR = "pair"
const TOOLS = ["bash", "edit", "write", "apply_patch"]

export const Pair = async ({ directory }) => {
  const briefs = new Map()
  // A subagent's work is part of the turn of the session that started it.
  const parents = new Map()

  // It waits, since `opencode run` exits without regard for a plugin's children.
  const tell = (hook_event_name, session, more) => {
    const input = JSON.stringify({ hook_event_name, session_id: parents.get(session) ?? session, cwd: directory, ...more })
    return spawnSync(PAIR, ["agent-hook", "opencode"], { input, encoding: "utf8", timeout: 15000 }).stdout
  }

  return {
    config: async (config) => {
      config.mcp = { pair: { type: "local", command: [PAIR, "mcp"] }, ...config.mcp }
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID)
      if (type === "session.idle" && !parents.has(properties.sessionID)) tell("stop", properties.sessionID)
    },
    "chat.message": async ({ sessionID }) => {
      if (!briefs.has(sessionID)) {
        briefs.set(sessionID, JSON.parse(tell("start", sessionID) || "{}").hookSpecificOutput?.additionalContext)
      }
      tell("prompt", sessionID)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID))
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (TOOLS.includes(tool)) tell("before", sessionID, { tool_name: tool, tool_input: args })
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (TOOLS.includes(tool)) tell("after", sessionID, { tool_name: tool, tool_input: args, tool_response: result?.metadata })
    },
  }
}
