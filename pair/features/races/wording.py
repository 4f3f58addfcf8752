"""How a race stands, in words, from its rows."""

from collections.abc import Callable

from pair.features.races import digest
from pair.models.database import Db
from pair.models.race import HALTED, Race, RaceRound, round_in_hand, rounds_of, rounds_run, teardown_of

NO_RACE = "There has been no race in this project."
# Writes an order, such as `stop`, as the reader would type it.
Spelling = Callable[[str], str]


def in_chat(order: str) -> str:
    return f"/race {order}"


def in_shell(order: str) -> str:
    return f"`pair race {order}`"


def round_digest(race: Race, one: RaceRound) -> str:
    """What came of a round, in five to seven lines."""
    short = one.winning.commit[:7] if one.winning else ""
    fates = {
        "kept": f"Merged as {short}, and proved on your tree.",
        "disproved": "It did not hold up on your tree"
        + (", and the merge is taken back." if not one.merged and not one.by_user else f", where {short} still is."),
        "unmerged": f"It is not merged, and is on the branch {one.branch}." if one.branch else f"{short} is unproved.",
    }
    lines = [
        f"Round {one.number} of {race.cap}: {f'{one.winner} wins' if one.winner else 'no winner'}.",
        *map(digest.attempt_line, one.attempts),
        f"Why: {one.why}." if one.winner else "",
        fates.get(one.state, "Nothing is kept, and your tree is as it was."),
        f"Still short: {digest.still_short(race.terms, race.best)}.",
    ]
    return "\n".join(filter(None, lines))


def reason_of(db: Db, race: Race, spell: Spelling = in_chat) -> str:
    """Why it is held, blocked or stopped. Empty until it has been torn down."""
    if teardown_of(db, race):
        return ""
    is_barren = race.state == "held" and rounds_run(db, race) < race.cap
    return f"{race.reason} {spell('note TEXT')} tells the racers more." if is_barren else race.reason


def halt_text(db: Db, race: Race, spell: Spelling = in_chat) -> str:
    return f"{standing(db, race, spell)}\n{spell('resume')} goes on, and {spell('stop')} ends it."


def standing(db: Db, race: Race, spell: Spelling = in_chat) -> str:
    """Its state in a line, with all that it has left for the user."""
    rounds = rounds_of(db, race)
    number = round_in_hand(db, race)
    states = {
        "confirming": "The race waits for a free slot."
        if race.task_id
        else "The race waits for your yes."
        if race.baseline
        else "The race is taking its baseline.",
        "met": "The goal is met.",
        "stopped": "The race is stopped." if race.baseline else "No race was started.",
        **{state: f"The race is {state}." for state in HALTED},
    }
    sentences = [
        states.get(race.state, f"Round {number} of {race.cap}: {race.state}."),
        reason_of(db, race, spell),
        *(f"Round {one.number}'s winner is on the branch {one.branch}." for one in rounds if one.branch),
        *(f"{name}'s worktree is yours: {folder}" for one in rounds for name, folder in one.taken.items()),
    ]
    return " ".join(filter(None, sentences))


def status_text(db: Db, race: Race, spell: Spelling = in_chat) -> str:
    lines = [
        f"Race: {race.terms.goal}",
        *(f"Racer {name}: {label}" for name, (label, _) in race.racers.items()),
        f"Check: `{race.terms.check}`",
        *(f"Note for the next brief: {note.text}" for note in race.untold_notes),
        *(f"\n{one.digest}" for one in rounds_of(db, race) if one.digest),
        f"\n{standing(db, race, spell)}",
    ]
    return "\n".join(lines)
