"""The kinds of moment, and what the gate needs to know of each."""

from dataclasses import dataclass
from datetime import timedelta

HIGHEST_RULE_SCORE = 9
ABOUT_A_FAILURE = ("regression", "repeated_error", "failed_command", "edit_while_red", "stall")


@dataclass(frozen=True)
class Trigger:
    name: str
    # What it means, for the Watcher and for `/why`.
    meaning: str
    # None when only a model can score it.
    rule_score: int | None
    # An urgent one needs only a pause in typing, and the others a break.
    urgent: bool
    # How long it competes to be said.
    lasts: timedelta
    # What the user set up themselves has no bar, only the budget.
    has_bar: bool = True
    # Whether what it leads to can be taken back.
    undoable: bool = True
    # Otherwise it only makes a card.
    spoken: bool = True

    def score(self, repeats: int) -> int | None:
        """It rises each time the trigger fires again over one failure, so no bar shuts it off for good."""
        return self.rule_score and min(self.rule_score + repeats, HIGHEST_RULE_SCORE)


def _minutes(count: float) -> timedelta:
    return timedelta(minutes=count)


TRIGGERS = {
    trigger.name: trigger
    for trigger in (
        # It outlasts a spent hour's budget.
        Trigger("regression", "a test fails on save that passed on the save before", 8, True, _minutes(65)),
        Trigger("repeated_error", "the same failure came again", 7, True, _minutes(30)),
        # It is offered 4 s after the failure, and is news until 120 s after.
        Trigger("failed_command", "a command failed while the user looked elsewhere", 6, True, timedelta(seconds=116)),
        Trigger("new_code_diagnostic", "an error stands in code the user has just left", 6, False, _minutes(10)),
        Trigger("edit_while_red", "the user edits a file that the red run does not name", 5, True, _minutes(5)),
        Trigger("stall", "nothing has happened for 90 s after a failure", 4, False, _minutes(10)),
        Trigger("drift", "the user edits a file that may be off the goal", None, False, _minutes(10)),
        Trigger("routine", "the user ran the same commands in three sessions", 6, False, _minutes(65)),
        Trigger("plan", "the steps were proposed, or one is done", None, False, _minutes(30), has_bar=False),
        Trigger("proposal", "another agent proposes an entry", None, False, _minutes(60), has_bar=False),
        Trigger("promise", "a promise is due, or Pair found one", None, False, _minutes(30), has_bar=False),
        Trigger("meeting", "a meeting has its brief, a card or its notes", None, False, _minutes(15), has_bar=False),
        Trigger("unfinished", "work was left unfinished", None, False, _minutes(30), has_bar=False, spoken=False),
        Trigger("task", "a background task has a result, or needs the user", None, False, _minutes(30), has_bar=False),
    )
}
