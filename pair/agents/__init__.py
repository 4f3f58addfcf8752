"""The formats of coding agents, one file each. The hook imports them, so they stay on the standard library."""

from pair.agents import claude, codex, gemini, opencode

AGENTS = {agent.name: agent for agent in (claude.AGENT, codex.AGENT, gemini.AGENT, opencode.AGENT)}
