"""What `/help` shows: the commands of a normal day, and then the others by purpose."""

from collections.abc import Collection

from pair.engine.routes import Command

_DAILY = {
    "goal TEXT": "say what you are doing",
    "plan A; B": "set the steps",
    "note TEXT": "keep a thought",
    "now": "see where things stand",
    "first STEP": "say what comes next",
    "end": "stop, and get the note",
    "last": "read the last note",
    "recall WORDS": "search earlier sessions",
}
_PURPOSES = {
    "Sessions": "resume back jump new debrief today",
    "Failures": "test runs rerun quickfix fixed investigate",
    "Asking": "ask listen scout navigate context stop retry clear yes no",
    "Models": "model usage",
    "Writing code": "gen drive try accept keep dismiss undo review own leftover",
    "Agents": "handoff",
    "Memory": "memory history decide reject constraint convention question close correct source proposal forget",
    "Agenda": "promise meeting",
    "Background": "working move routine race approve cancel",
    "Remarks": "remarks why useful noise level mute unmute tuning stats",
    "Neovim": "panel start",
}
_NEED_A_MODEL = frozenset({"ask", "scout", "navigate", "context", "retry", "gen", "drive"})


def overview(names: Collection[str], prefix: str) -> str:
    width = max(map(len, _DAILY))
    lines = ["A normal day:", *(f"  {prefix}{usage:{width}}  {does}" for usage, does in _DAILY.items()), ""]
    groups = {title: [name for name in listed.split() if name in names] for title, listed in _PURPOSES.items()}
    shown = {"help", *(usage.split()[0] for usage in _DAILY), *(name for group in groups.values() for name in group)}
    groups["Other"] = sorted(set(names) - shown)
    # `:Pair ` before each of fifty names would bury them.
    mark = prefix if prefix == "/" else ""
    for title, group in groups.items():
        if group:
            listed = (f"{mark}{name}*" if name in _NEED_A_MODEL else f"{mark}{name}" for name in group)
            lines.append(f"{title}: {' '.join(listed)}")
    return "\n".join([*lines, "", f"* needs a model. {prefix}help NAME explains one."])


def explained(command: Command, prefix: str) -> str:
    needs = " It needs a model." if command.name in _NEED_A_MODEL else ""
    return f"{prefix}{command.usage}\n    {command.help}{needs}"
