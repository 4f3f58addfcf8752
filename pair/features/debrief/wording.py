"""Pair's own wording of facts, and the note that it writes with no model."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from pair.features.debrief.change_wording import change_lines, describe_change
from pair.features.debrief.fact_sheet import edited_files
from pair.models.code_change import CodeChange
from pair.models.facts import LOOSE_ENDS, TESTS, UNSETTLED, Fact, FactSheet, Kind
from pair.models.note_body import Line, Note
from pair.phrasing import listed
from pair.place import Place
from pair.privacy.private import is_private

DONE_LINES = 3
OPEN_LINES = 2
# Git's codes for a file that is there under the name that it gives.
_IN_PLACE = re.compile(r" ?[AM]{1,2} +\S")
_SUBJECT_CHARS = 80

# Weightiest first.
_DONE_KINDS: tuple[Kind, ...] = (
    *(
        "change",
        "test_fixed",
        "race",
        "step_done",
        "loose_end_closed",
        "command_fixed",
        "number",
        "commit",
        "decision",
        "finding",
        "change_kept",
    ),
)
_OPEN_KINDS: tuple[Kind, ...] = (
    "test_red",
    "command_red",
    "conflict",
    "unfinished",
    *UNSETTLED,
    "untested",
    "loose_end",
    "step_open",
)
# The order in which open facts become the first step.
_STEP_KINDS: tuple[Kind, ...] = (
    *("conflict", "test_red", "command_red", "unfinished", "step_open", "test_unrun", "command_unrun", "untested"),
)
# A commit's subject that says nothing about its changes.
_SAYS_NOTHING = re.compile(
    r"(wip|te?mp|(fixup|squash|amend)!|checkpoint|work in progress)(?!\w).*"
    r"|((minor|small|more|some|misc|quick|initial|first|another|save|wip)\s+)*"
    r"(fix(e[sd])?|updates?|changes?|stuff|things|work|commit|progress|clean ?up|tweaks?|edits?|[a-z]{1,5}|\d*)",
    re.IGNORECASE,
)
_STEPS: dict[Kind, str] = {
    "test_red": "fix {}",
    "command_red": "get {} to pass",
    "test_unrun": "rerun {}",
    "command_unrun": "rerun {}",
    "step_open": "work on the step {}",
}
_HAPPENED_KINDS: tuple[Kind, ...] = ("ran", "asked", "searched")

# The clause for one fact, the clause for several, and what the unnamed ones are counted as.
_CLAUSES: dict[Kind, tuple[str, str, str]] = {
    "test_fixed": ("{} passes", "{} pass", "tests"),
    "command_fixed": ("{} passes again", "{} pass again", "commands"),
    "step_done": ("finished the step {}", "finished the steps {}", ""),
    "number": ("{}", "{}", "numbers improved"),
    "commit": ("committed {}", "committed {}", ""),
    "decision": ("recorded the decision {}", "recorded the decisions {}", ""),
    "change_kept": ("kept Pair's change to {}", "kept Pair's changes to {}", "files"),
    "race": ("a race met the goal {}", "races met the goals {}", ""),
    "test_red": ("{} still fails", "{} still fail", "tests"),
    "test_unrun": ("{} has not been rerun", "{} have not been rerun", "tests"),
    "command_unrun": ("{} has not been rerun", "{} have not been rerun", "commands"),
    "test_skipped": ("{} was skipped, not fixed", "{} were skipped, not fixed", "tests"),
    "test_removed": ("{} was removed or renamed while red", "{} were removed or renamed while red", "tests"),
    "test_missing": ("{} may have been removed or skipped", "{} may have been removed or skipped", "tests"),
    "test_elsewhere": ("{} is still red on another branch", "{} are still red on another branch", "tests"),
    "command_red": ("{} still fails", "{} still fail", "commands"),
    "step_open": ("the step {} is not done yet", "the steps {} are not done yet", ""),
    "goal": ("the goal is {}", "the goals are {}", ""),
    "changed": ("changed {}", "changed {}", "files"),
    "status": ("{} is not committed yet", "{} are not committed yet", "files"),
    "ran": ("ran {}", "ran {}", "commands"),
    "asked": ("asked {}", "asked {}", "questions"),
    "searched": ("searched in the editor", "searched in the editor", ""),
    "cursor": ("the cursor is {}", "the cursor is {}", ""),
}
_ENDINGS: dict[tuple[Kind, str], str] = {
    ("changed", "uncommitted"): ", not committed yet",
    ("changed", "unsaved"): ", not saved yet",
    ("changed", "discarded"): ", but did not save the edits",
    ("ran", "passed"): ", which passed",
    ("ran", "failed"): ", which failed",
}
_QUOTED: frozenset[Kind] = frozenset({"step_done", "step_open", "commit", "decision", "race", "goal", "asked"})
_COMMANDS: frozenset[Kind] = frozenset({"command_fixed", "command_red", "command_unrun", "ran"})


def own_note(sheet: FactSheet) -> Note:
    sheet = prepared(sheet)
    first, place = first_step(sheet)
    return Note(
        done=tuple(lines(done_facts(sheet), DONE_LINES) or [what_happened(sheet)]),
        open=tuple(lines(open_facts(sheet), OPEN_LINES)),
        first=first,
        place=place,
    )


def describe(fact: Fact) -> str:
    """One fact in Pair's words, with no full stop."""
    return describe_change(fact) if fact.change else _line([fact]).text


def prepared(sheet: FactSheet) -> FactSheet:
    """Ready to be worded: what passes again says after which change, and tests that share a name go by their ids."""
    uses = Counter(test.subject for test in sheet.of(*TESTS))
    facts = []
    changes = [fact.change for fact in sheet.facts if fact.change]
    new_tests = {_test_name(one.name) for one in changes if (one.kind, one.action) == ("test", "added")}
    skipped_while_red = {test.subject for test in sheet.of("test_skipped")}
    for fact in sheet.facts:
        if (fact.kind, fact.detail) == ("loose_end", "skipped_test") and fact.subject in skipped_while_red:
            continue
        is_twin = fact.kind in TESTS and uses[fact.subject] > 1 and fact.detail
        update = {"subject": fact.detail} if is_twin else {}
        again = " again" if fact.kind == "test_fixed" and _test_name(fact.subject) not in new_tests else ""
        facts.append(fact.model_copy(update=update | {"ending": again + _after_what(fact, sheet)}))
    return FactSheet(project=sheet.project, facts=tuple(facts))


def _test_name(name: str) -> str:
    """Without its class and its parameters."""
    return re.split(r"::|\.", name.partition("[")[0])[-1]


def _fixed_by(fact: Fact, sheet: FactSheet) -> list[str]:
    if fact.kind not in ("test_fixed", "command_fixed"):
        return []
    return [fix.subject for fix in sheet.of("fix") if fix.detail == (fact.detail or fact.subject)]


def _after_what(fact: Fact, sheet: FactSheet) -> str:
    match _fixed_by(fact, sheet):
        case []:
            return ""
        case [""]:
            return ", with no change to the code"
        case [only]:
            return f", after the change to {only}"
        case names:
            return f", after the changes to {listed(names)}"


def done_facts(sheet: FactSheet) -> list[Fact]:
    """Without the changes that another line stands for: a telling commit, a fix, or a stub."""
    commits = sheet.of("commit")
    telling = {fact.detail for fact in commits if not _SAYS_NOTHING.fullmatch(_bare(fact.subject).strip(".…"))}
    credited = {name for fact in sheet.of("test_fixed", "command_fixed") for name in _fixed_by(fact, sheet)[:2]}
    unfinished = {fact.subject for fact in sheet.of("unfinished", "loose_end_closed") if fact.detail == "stub"}
    unfinished |= {fact.subject for fact in sheet.of("test_skipped")}

    def is_told(change: CodeChange) -> bool:
        if change.commits and all(commit[:7] in telling for commit in change.commits):
            return True
        return change.label in unfinished or (
            change.label in credited and change.action == "changed" and not change.value
        )

    facts = [fact for fact in sheet.of(*_DONE_KINDS) if fact.author or not (fact.change and is_told(fact.change))]
    if any(fact.change and fact.change.commits for fact in facts):
        facts = [fact for fact in facts if fact.kind != "commit" or fact.detail in telling]
    return facts or sheet.of("change")


def open_facts(sheet: FactSheet) -> list[Fact]:
    return sheet.of(*_OPEN_KINDS)


def facts_to_work_on(sheet: FactSheet) -> list[Fact]:
    """The open facts that a first step may be about."""
    return sheet.of(*_STEP_KINDS)


def happened_facts(sheet: FactSheet) -> list[Fact]:
    """What a session with nothing done can tell: the files it changed, or else what it ran, asked or searched."""
    return edited_files(sheet) or next((facts for kind in _HAPPENED_KINDS if (facts := sheet.of(kind))), [])


def uncommitted_facts(sheet: FactSheet) -> list[Fact]:
    """Never a file such as `.env`, which nobody should be told to commit."""
    by_file = {fact.change.file: fact for fact in sheet.of("change")[::-1] if fact.change and not fact.change.commits}
    changed = [fact.model_copy(update={"kind": "changed", "subject": file}) for file, fact in reversed(by_file.items())]
    changed += [fact for fact in edited_files(sheet) if fact.detail in ("uncommitted", "unsaved")]
    return _not_private(changed) or _not_private(sheet.of("status"))


def _not_private(files: Sequence[Fact]) -> list[Fact]:
    return [fact for fact in files if not is_private(_file(fact), ())]


def _file(fact: Fact) -> str:
    return fact.subject.strip().partition(" ")[2].strip() if fact.kind == "status" else fact.subject


def lines(facts: Sequence[Fact], room: int) -> list[Line]:
    """All of `facts`, which stand in order of weight, in `room` lines at most. Changes get at least one."""
    if changes := [fact for fact in facts if fact.change]:
        others = [fact for fact in facts if not fact.change]
        needed = min(len({(fact.kind, fact.ending) for fact in others}), room - 1)
        told = change_lines(changes, room - needed)
        return [*told, *(lines(others, room - len(told)) if room > len(told) else [])]
    if len(facts) <= room:
        return [_line([fact]) for fact in facts]
    kinds = [list(same) for _, same in groupby(facts, lambda fact: fact.kind)]
    spare = room - len(kinds)
    groups: list[list[Fact]] = []
    for same in kinds:
        named = _named_at_most(same[0].kind)
        while spare > 0 and len(same) > named:
            groups.append(same[:named])
            same, spare = same[named:], spare - 1
        groups.append(same)
    last = [fact for group in groups[room - 1 :] for fact in group]
    return [_line(group) for group in (*groups[: room - 1], last) if group]


def what_happened(sheet: FactSheet) -> Line:
    facts = happened_facts(sheet)
    if not facts:
        return Line(text=f"Worked in {_bare(sheet.project)}")
    return _line(sorted(facts, key=_ending, reverse=True))


def first_step(sheet: FactSheet) -> tuple[Line, Place | None]:
    if still_open := facts_to_work_on(sheet):
        return step_for(still_open[0]), place_for(still_open[:1], sheet)
    if not sheet.of(*LOOSE_ENDS) and (files := uncommitted_facts(sheet)):
        verb = "save and commit" if any(file.detail == "unsaved" for file in files) else "commit"
        step = Line(text=f"{verb} the changes to {_listed(files, 'files')}", cites=tuple(file.id for file in files))
        # Where the editor saw none of them change, a place elsewhere would read as that of the changes.
        tops = [Place(_file(one), 1) for one in files if one.kind == "status" and _IN_PLACE.match(one.subject)]
        place = place_for([*sheet.of("last_edit"), *files], sheet)
        return step, tops[0] if tops and not (place and place.file in map(_file, files)) else place
    if last := sheet.of("last_edit"):
        text = f"go on with {last[0].subject}" if last[0].subject else "go on from the last edit"
        return Line(text=text, cites=(last[0].id,)), last[0].place
    cursor = sheet.of("cursor")
    text = "go on from the cursor" if cursor else "go on where you left off"
    return Line(text=text, cites=tuple(fact.id for fact in cursor)), place_for(cursor, sheet)


def step_for(fact: Fact) -> Line:
    """The first step that an open fact asks for."""
    return Line(text=fact.step or _STEPS[fact.kind].format(name(fact)), cites=(fact.id,))


def place_for(facts: Sequence[Fact], sheet: FactSheet) -> Place | None:
    """Where a step about `facts` starts: at their own place, else at the last edit, else at any that is known."""
    candidates = (
        *facts,
        *sheet.of("last_edit"),
        *edited_files(sheet),
        *sheet.of("cursor"),
        *open_facts(sheet),
        *sheet.facts,
    )
    return next((fact.place for fact in candidates if fact.place and not is_private(fact.place.file, ())), None)


def name(fact: Fact) -> str:
    """What a line calls the fact's subject."""
    if fact.kind in _COMMANDS:
        return f"`{_clipped(fact.subject)}`"
    if fact.kind in _QUOTED:
        mark = "?" if fact.kind == "asked" and fact.subject.rstrip().endswith("?") else ""
        return f'"{_clipped(_bare(fact.subject) + mark)}"'
    if fact.kind == "cursor":
        return f"at {fact.place}" if fact.place else "in no file"
    subject = _bare(_file(fact))
    if len(subject) > _SUBJECT_CHARS:
        # The end of a path or of a test's name tells it from its neighbours, so the middle goes.
        half = _SUBJECT_CHARS // 2
        subject = f"{subject[:half]}…{subject[-half:]}"
    # Some runners name a test with a sentence, which would run into the line's own words.
    return f'"{subject}"' if fact.kind in TESTS and " " in subject else subject


def _line(facts: Sequence[Fact]) -> Line:
    alike = groupby(facts, lambda fact: (fact.kind, _ending(fact), fact.author))
    text = "; ".join(_clause(list(same)) for _, same in alike)
    # A name keeps its case, and an open line goes on from its `open:`.
    if facts[0].standing != "open" and not _starts_with_name(facts[0]):
        text = text[0].upper() + text[1:]
    return Line(text=text, cites=tuple(fact.id for fact in facts))


def _starts_with_name(fact: Fact) -> bool:
    if fact.author and fact.kind == "ran":
        return True
    if fact.text:
        return not re.match(r"[A-Z][a-z]+ ", fact.text) or fact.text.startswith(f"{fact.subject} ")
    return _CLAUSES[fact.kind][0].startswith("{}")


def _mid_sentence(fact: Fact) -> str:
    """A feature's own words for a fact, fit to follow a semicolon."""
    is_kept = fact.standing == "open" or _starts_with_name(fact)
    return fact.text if is_kept else fact.text[0].lower() + fact.text[1:]


def _clause(facts: Sequence[Fact]) -> str:
    if facts[0].text:
        told = "; ".join(map(_mid_sentence, facts[:2]))
        return f"{told}; and {len(facts) - 2} more" if facts[2:] else told
    one, several, noun = _CLAUSES[facts[0].kind]
    told = (one if len(facts) + facts[-1].unnamed == 1 else several).format(_listed(facts, noun)) + _ending(facts[0])
    if author := facts[0].author:
        return f"{author} {told}" if facts[0].kind == "ran" else f"{told}, in {author}'s run"
    return told


def _ending(fact: Fact) -> str:
    return fact.ending or _ENDINGS.get((fact.kind, fact.detail), "")


def _named_at_most(kind: Kind) -> int:
    if kind not in _CLAUSES:
        return 1
    return 2 if kind in _QUOTED or kind in _COMMANDS or kind == "number" else 3


def _listed(facts: Sequence[Fact], noun: str) -> str:
    most = _named_at_most(facts[0].kind)
    if unnamed := sum(fact.unnamed for fact in facts):
        named = facts[: most - 1]
        names = [*map(name, named), f"{len(facts) - len(named) + unnamed} more {noun}"]
    elif len(facts) <= most:
        names = [name(fact) for fact in facts]
    else:
        # A sheet has all that is done or open, but only the latest of the rest, so a count of those could be short.
        rest = "other" if facts[0].standing == "context" else f"{len(facts) - most + 1} more"
        names = [*map(name, facts[: most - 1]), f"{rest} {noun}".rstrip()]
    return listed(names)


def _one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _bare(text: str) -> str:
    """Without closing punctuation, since the note adds its own."""
    text = _one_line(text)
    return text.rstrip(" .,;:!?…。") or text


def _clipped(text: str) -> str:
    text = _one_line(text)
    if len(text) <= _SUBJECT_CHARS:
        return text
    head = text[:_SUBJECT_CHARS]
    whole_words = head.rpartition(" ")[0]
    return _bare(whole_words if len(whole_words) > _SUBJECT_CHARS // 2 else head) + "…"
