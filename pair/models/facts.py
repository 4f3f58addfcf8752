"""The fact sheet: all that a debrief may say, each fact with an id and marked done, open or context."""

from typing import Literal, Self

from pydantic import BaseModel

from pair.models.code_change import CodeChange
from pair.place import Place

Standing = Literal["done", "open", "context"]

Kind = Literal[
    "step_done",
    "test_fixed",
    "command_fixed",
    "number",
    "commit",
    "change_kept",
    "race",
    "test_red",
    "command_red",
    "command_unrun",
    "test_unrun",
    "test_skipped",
    "test_removed",
    "test_missing",
    "test_elsewhere",
    "step_open",
    "goal",
    "changed",
    "status",
    "ran",
    "asked",
    "searched",
    "cursor",
    "changes_read",
    "change",
    "by_product",
    "fix",
    "last_edit",
    "conflict",
    "unfinished",
    "loose_end",
    "loose_end_closed",
    "untested",
    "decision",
    "finding",
]

# `DONE` and `OPEN` have the weightiest first.
DONE: tuple[Kind, ...] = (
    *("change", "test_fixed", "race", "step_done", "loose_end_closed", "command_fixed", "number", "commit"),
    *("decision", "finding", "change_kept"),
)
# What failed, and is now neither known to fail here nor to pass.
_UNSETTLED_TESTS: tuple[Kind, ...] = ("test_unrun", "test_skipped", "test_removed", "test_missing", "test_elsewhere")
UNSETTLED: tuple[Kind, ...] = ("command_unrun", *_UNSETTLED_TESTS)
TESTS: tuple[Kind, ...] = ("test_fixed", "test_red", *_UNSETTLED_TESTS)
LOOSE_ENDS: tuple[Kind, ...] = ("conflict", "unfinished", "loose_end")
OPEN: tuple[Kind, ...] = (
    *("test_red", "command_red", "conflict", "unfinished", *UNSETTLED, "untested", "loose_end", "step_open"),
)


class Fact(BaseModel, frozen=True):
    """One thing that code has established. What `subject` and `detail` hold depends on the kind:

    | kind | subject | detail |
    | --- | --- | --- |
    | step_done, step_open | the step | |
    | test_… | the test's short name | its full id, as the runner printed it |
    | command_… | the command | |
    | number | what moved, in words: `p95 went from 38 ms to 21 ms` | the command |
    | commit | its subject line | its short hash |
    | change_kept | a file with a change of Pair's that the user took and kept | what the change was for |
    | race | the goal that a race met | |
    | goal | the goal | |
    | changed | a file edited in the session | `uncommitted`, `unsaved`, `discarded`, or empty when all is committed |
    | status | a line of `git status --short` | |
    | ran | a command | `passed`, `failed`, or empty when it was interrupted or showed no result |
    | asked | the user's question | |
    | searched | empty: the user searched in the editor | |
    | cursor | the code on the cursor's line, or empty | |
    | changes_read | empty: the code's changes were read, so the `change` facts are all that stand | |
    | change | the name of what changed, or the file. `change` has the rest. | |
    | by_product | an uncommitted file that a tool wrote, such as a binary or a lock file, with its `change` | |
    | fix | what changed before a red test passed, or empty if nothing did | the test's full id, or the command |
    | last_edit | the definition that was last edited, or empty | |
    | conflict | a merge or the like that is under way, or a file | its kind |
    | unfinished, loose_end, loose_end_closed | the definition or the file | the kind of loose end |
    | untested | the weightiest thing that changed since the tests last ran | |
    | decision | the decision | |
    | finding | what an investigation found | the test or the command |
    """

    # Given by the sheet.
    id: str = ""
    kind: Kind
    subject: str
    detail: str = ""
    place: Place | None = None
    # How many more of its kind there are, that Pair has no name for.
    unnamed: int = 0
    change: CodeChange | None = None
    # For a fact that its feature words: its clause in a note, and the first step that it asks for, if any.
    text: str = ""
    step: str = ""
    # The coding agent that made the change or the run, and whether lines of that change are not the user's yet.
    author: str = ""
    is_unread: bool = False
    # What the debrief adds to its clause, from other facts.
    ending: str = ""

    @classmethod
    def of_change(cls, change: CodeChange, kind: Kind = "change") -> Self:
        return cls(kind=kind, subject=change.label, place=Place(change.file, change.line), change=change)

    @property
    def standing(self) -> Standing:
        return "done" if self.kind in DONE else "open" if self.kind in OPEN else "context"


class FactSheet(BaseModel, frozen=True):
    """Within a kind, facts stand in order of weight: the latest commit first, the next step first."""

    project: str
    facts: tuple[Fact, ...]

    def of(self, *kinds: Kind) -> list[Fact]:
        return [fact for kind in kinds for fact in self.facts if fact.kind == kind]

    def standing(self, standing: Standing) -> list[Fact]:
        return [fact for fact in self.facts if fact.standing == standing]
