"""The rows of the page of limits, with each figure taken from the constant that enforces it where there is one."""

from pair import limits
from pair.features.goals.board import MAX_PAGES
from pair.features.knowledge.commands import ENTRY_CHARS
from pair.llm.reply_reader import REPLY_CHARS
from pair.machines.task import AT_ONCE
from pair.models.run import KEPT_FAILURES
from pair.readers.report import LINE_CHARS
from pair.search import export_format
from pair.tools import trying
from pair.ui.chat.transcript import MOST_CHARS, MOST_MESSAGES
from pair.workspace.files import CODE_CHARS
from pair.workspace.scratch_copy import COPY_MEGABYTES


def _size(count: int) -> str:
    return f"{count // 2**20} MB" if count >= 2**20 else f"{count // 2**10} KB"


# By the heading of their table: what is limited, the limit, and what happens past it.
LIMITS: dict[str, list[tuple[str, str, str]]] = {
    "The daemon and its files": [
        ("A socket message", f"{_size(limits.SOCKET_MESSAGE_BYTES)}, nested 200 deep", "Refused; the connection stays"),
        (
            "What a client has not yet read",
            _size(limits.CLIENT_BACKLOG_BYTES),
            "Cut off; it catches up on reconnecting",
        ),
        ("The plugin's queue for the daemon", "1,000 messages, 8 MB", "The oldest are dropped, and it says so once"),
        (
            "A watched buffer",
            f"{_size(limits.BUFFER_BYTES)}; {limits.BUFFERS_PER_PROJECT} buffers a project",
            "Edits still count, but the text is not read",
        ),
        ("The config file", _size(limits.CONFIG_BYTES), "Refused; the last good one stands"),
        ("A replay script", _size(limits.REPLAY_BYTES), "Refused"),
        ("The board", f"5 s a call, {MAX_PAGES} pages", "The branch gives the goal"),
        ("The log", "1 MB, and one older file", "Pruned"),
        ("The ledger", "30 days", "Pruned"),
        ("The trace behind `pair states`", "5,000 transitions", "Pruned"),
    ],
    "The chat": [
        ("A line or a paste", f"{limits.CHAT_LINE_CHARS:,} characters", "Refused"),
        ("A goal", "500 characters", "Refused"),
        ("A plan", "12 steps of 200 characters", "Refused"),
        ("Questions waiting", "20", "Refused"),
        ("What a chat is sent as it connects", "500 messages, and the session's opening", "Older ones stay searchable"),
        ("The transcript in the pane", f"{MOST_MESSAGES} messages, or {MOST_CHARS:,} characters", "The oldest go"),
        ("History", "200 lines, from this pane and the session's transcript", "The oldest go"),
        ("A highlighted code block", "20,000 characters", "No colours"),
    ],
    "Runs": [
        (
            "A run's output",
            f"The first {_size(limits.RUN_OUTPUT_HEAD_BYTES)} and the last {_size(limits.RUN_OUTPUT_TAIL_BYTES)}",
            "The middle is not read",
        ),
        ("A line of output", f"{LINE_CHARS:,} characters", "Cut"),
        ("A command line", f"{limits.COMMAND_CHARS:,} characters", "Cut"),
        ("One reading", "1,000 failures and 200 places", "The rest are not listed"),
        ("Failures that a session names of one run", str(KEPT_FAILURES), "The rest are counted as the runner does"),
        ("The search for a bare file name", "60,000 entries", "It is a place only if one file among those fits"),
    ],
    "Coding agents": [
        ("A hook's payload", _size(limits.AGENT_PAYLOAD_BYTES), "Logged and passed over"),
        ("The files of one edit", str(limits.AGENT_EDITS), "The rest are not marked"),
        ("The brief", f"{limits.AGENT_BRIEF_CHARS:,} characters", "What does not fit is counted"),
        ("The marks on an agent's lines", f"{limits.AGENT_MARK_DAYS} days", "They lapse"),
    ],
    "Models and tasks": [
        ("A line of code shown to a model", f"{CODE_CHARS} characters", "Cut"),
        ("A model's reply", f"{REPLY_CHARS:,} characters", "Treated as truncated"),
        (
            "A `/gen` request",
            f"{limits.GEN_FILES} files, {limits.CHANGE_LINES:,} lines, {limits.GEN_SECONDS // 60} minutes",
            "Fails, and changes nothing",
        ),
        (
            "[Trying a change](rules/partner.md#trying-a-change)",
            f"{COPY_MEGABYTES} MB of files; {trying.RUN_SECONDS // 60} minutes a run",
            "It is offered as `not tried`",
        ),
        ("Tasks in a project", f"{AT_ONCE} running, 20 unfinished", "Queued; then refused"),
        ("An investigation's search", "1,000 commits back; 20 minutes or 100 runs", "It reports how far it got"),
        ("One of its runs", "10 minutes; while bisecting, five times the usual run, and at least 30 s", "Stopped"),
        ("Its fix; the whole investigation", "15 minutes; 1 hour", "Stopped"),
    ],
    "Memory": [
        ("A piece of knowledge", f"One paragraph of {ENTRY_CHARS:,} characters", "Refused"),
        ("A query", "2,000 characters and 32 terms", "The rest is not read"),
        (
            "A line of an import",
            f"{export_format.LINE_CHARS:,} characters, nested {export_format.NESTING} deep",
            "The import is refused",
        ),
        ("A line of an agent's transcript", _size(limits.TRANSCRIPT_LINE_BYTES), "Passed over"),
        ("One turn in it", f"{limits.TRANSCRIPT_TURN_CHARS:,} characters", "Cut"),
        ("Git's history", f"The newest {limits.HISTORY_COMMITS:,} commits", "Older ones are not found"),
    ],
    "Promises and meetings": [
        ("Open promises in a project", f"{limits.OPEN_PROMISES}, of {limits.PROMISE_CHARS} characters", "Refused"),
        (
            "A calendar file",
            f"{_size(limits.CALENDAR_BYTES)}, and {limits.CALENDAR_SECONDS} s of processor time",
            "Left out",
        ),
        (
            "All calendars",
            f"{limits.CALENDAR_FILES:,} files, {limits.CALENDARS_SECONDS} s, and 100 meetings in two days",
            "Not all are read",
        ),
        (
            "One event",
            f"{limits.CALENDAR_INSTANCES} instances in the weeks that are read; no rule by the minute or second",
            "Left out",
        ),
        ("A transcript", f"{_size(limits.TRANSCRIPT_BYTES)}, at a path that holds no secret", "Refused"),
        ("One sentence", "4,000 characters are read, and 2,000 kept", "Cut"),
        ("The title and path after `/meeting start`", "1,000 characters", "Refused"),
        ("One meeting's notes", f"{limits.MEETING_FINDINGS} findings", "The rest are left out"),
    ],
    "Speech": [
        ("A spoken question", f"{limits.QUESTION_SECONDS} s, and 3 minutes to transcribe it", "Asked so far; dropped"),
        ("Listening to a meeting, or transcribing a recording", f"{limits.RECORDING_SECONDS // 3600} hours", "Stopped"),
        ("Audio that waits for the model", _size(limits.WAITING_AUDIO_BYTES), "The microphone goes off"),
        ("An answer that is read aloud", f"{limits.SPOKEN_CHARS:,} characters", "Cut"),
    ],
}
