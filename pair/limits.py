"""Sizes past which Pair refuses or clips its input. docs/reference/limits.md lists them for users."""

SOCKET_MESSAGE_BYTES = 4 * 1024 * 1024
CHAT_LINE_CHARS = 100_000
RUN_OUTPUT_HEAD_BYTES = 128 * 1024
RUN_OUTPUT_TAIL_BYTES = 384 * 1024
COMMAND_CHARS = 4_000
BUFFER_BYTES = 512 * 1024
BUFFERS_PER_PROJECT = 100
CHANGE_LINES = 4_000
GEN_FILES = 40
GEN_SECONDS = 10 * 60
APPROVAL_SECONDS = 120
ANSWER_ROUNDS = 10
CLIENT_BACKLOG_BYTES = 8 * 1024 * 1024
CONFIG_BYTES = 256 * 1024
PROMISE_CHARS = 500
OPEN_PROMISES = 200
CALENDAR_BYTES = 32 * 1024 * 1024
CALENDAR_FILES = 20_000
# Of one event, in the six weeks or so that are read.
CALENDAR_INSTANCES = 500
# For one file, and for all of them.
CALENDAR_SECONDS = 15
CALENDARS_SECONDS = 90
REPLAY_BYTES = 32 * 1024 * 1024
TRANSCRIPT_BYTES = 4 * 1024 * 1024
MEETING_FINDINGS = 50
# A model gets this many of its own timeouts for one meeting.
MEETING_MODEL_WAITS = 5
# A spoken question; the microphone in a meeting, or transcribing one recording.
QUESTION_SECONDS = 60
RECORDING_SECONDS = 12 * 3600
# The microphone's audio that the model has not come to: 35 minutes at 16 kHz.
WAITING_AUDIO_BYTES = 64 * 1024 * 1024
SPOKEN_CHARS = 20_000
HISTORY_COMMITS = 100_000
AGENT_PAYLOAD_BYTES = 32 * 1024 * 1024
# The files of one tool's call.
AGENT_EDITS = 200
AGENT_BRIEF_CHARS = 1_500
AGENT_MARK_DAYS = 14

# An agent's transcript: a line of it, and what recall keeps of one turn.
TRANSCRIPT_LINE_BYTES = 32 * 1024 * 1024
TRANSCRIPT_TURN_CHARS = 4000
