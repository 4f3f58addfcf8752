"""What an agent's hook reports, besides its runs."""

from datetime import datetime

from pair.events import InProject
from pair.features.agents.edits import FileEdit


class BriefWanted(InProject):
    """An agent starts, and its hook waits for the brief."""


class AboutAgent(InProject):
    agent: str
    key: str


class AgentHeard(AboutAgent):
    """It has a request, or calls a tool."""


class AgentEdited(AgentHeard):
    edit: FileEdit
    # For a shell command's edit: when that began. Only the time ties the edit to the agent.
    since: datetime | None = None


class AgentStopped(AboutAgent):
    pass
