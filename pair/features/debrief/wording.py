"""Pair's own wording of facts, and the note that it writes with no model."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from pair.features.debrief.change_wording import change_lines, worth_telling
from pair.features.debrief.fact_sheet import edited_files
from pair.models.code_change import CodeChange
from pair.models.facts import DONE, LOOSE_ENDS, OPEN, TESTS, Fact, FactSheet, Kind
from pair.models.note_body import Line, Note
from pair.phrasing import listed, one_line
from pair.place import Place
from pair.privacy.private import is_private

DONE_LINES = 3
OPEN_LINES = 2
# Git's codes for a file that is there under the name that it gives.
_IN_PLACE = re.compile(r" ?[AM]{1,2} +\S")
_SUBJECT_CHARS = 80
_CASE = re.compile(r"([^\s\[]+)\[.*\]", re.DOTALL)

# These get a line before any other kind does. A commit may be all that tells of the session's changes.
_SURE_OF_A_LINE: tuple[Kind, ...] = ("test_fixed", "commit")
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
    done, still_open = done_facts(sheet), open_facts(sheet)
    first, place = first_step(sheet)
    return Note(
        done=with_count(lines(done, DONE_LINES), done) or (what_happened(sheet),),
        open=with_count(lines(still_open, OPEN_LINES), still_open),
        first=first,
        place=place,
    )


def describe(fact: Fact) -> str:
    """One fact in Pair's words, with no full stop."""
    return (change_lines([fact], 1)[0] if fact.change else _line([fact])).text


def prepared(sheet: FactSheet) -> FactSheet:
    """Ready to be worded: what passes again says after which change, and tests that share a name go by their ids."""
    uses = Counter(test.subject for test in sheet.of(*TESTS))
    facts = []
    new_tests = _new_tests(sheet)
    skipped_while_red = {test.subject for test in sheet.of("test_skipped")}
    for fact in sheet.facts:
        if (fact.kind, fact.detail) == ("loose_end", "skipped_test") and fact.subject in skipped_while_red:
            continue
        is_twin = fact.kind in TESTS and uses[fact.subject] > 1 and fact.detail
        update = {"subject": fact.detail} if is_twin else {}
        again = " again" if fact.kind == "test_fixed" and _test_name(fact.subject) not in new_tests else ""
        facts.append(fact.model_copy(update=update | {"ending": again + _after_what(fact, sheet)}))
    return FactSheet(project=sheet.project, facts=tuple(facts))


def _new_tests(sheet: FactSheet) -> set[str]:
    changes = (fact.change for fact in sheet.facts if fact.change)
    return {_test_name(one.name) for one in changes if (one.kind, one.action) == ("test", "added")}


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

    facts = [fact for fact in sheet.of(*DONE) if fact.author or not (fact.change and is_told(fact.change))]
    if any(fact.change and fact.change.commits for fact in facts):
        facts = [fact for fact in facts if fact.kind != "commit" or fact.detail in telling]
    return _by_weight(facts, sheet) or sheet.of("change")


def _by_weight(done: Sequence[Fact], sheet: FactSheet) -> list[Fact]:
    """Of the tests that pass, those that the session wrote come first, and those that needed no change last."""
    new_tests = _new_tests(sheet)

    def rank(fact: Fact) -> tuple[int, bool, bool]:
        is_new = fact.kind == "test_fixed" and _test_name(fact.subject) in new_tests
        return DONE.index(fact.kind), not is_new, _fixed_by(fact, sheet) == [""]

    return sorted(done, key=rank)


def open_facts(sheet: FactSheet) -> list[Fact]:
    return sheet.of(*OPEN)


def facts_to_work_on(sheet: FactSheet) -> list[Fact]:
    """The open facts that a first step may be about."""
    return sheet.of(*_STEP_KINDS)


def happened_facts(sheet: FactSheet) -> list[Fact]:
    """What a session with nothing done can tell: the files it changed, or else what it ran, asked or searched."""
    return edited_files(sheet) or next((facts for kind in _HAPPENED_KINDS if (facts := sheet.of(kind))), [])


def _uncommitted(sheet: FactSheet) -> list[Fact]:
    """Never a file such as `.env`, which nobody should be told to commit, nor one that a build has left."""
    by_file = {fact.change.file: fact for fact in sheet.of("change")[::-1] if fact.change and not fact.change.commits}
    changed = [fact.model_copy(update={"kind": "changed", "subject": file}) for file, fact in reversed(by_file.items())]
    changed += [fact for fact in edited_files(sheet) if fact.detail in ("uncommitted", "unsaved")]
    status = [fact for fact in sheet.of("status") if not (sheet.of("by_product") and fact.subject.startswith("??"))]
    return _not_private(changed) or _not_private(status)


def _not_private(files: Sequence[Fact]) -> list[Fact]:
    return [fact for fact in files if not is_private(_file(fact), ())]


def _file(fact: Fact) -> str:
    return fact.subject.strip().partition(" ")[2].strip() if fact.kind == "status" else fact.subject


def lines(facts: Sequence[Fact], room: int) -> list[Line]:
    """Those of `facts`, which stand in order of weight, that fit in `room` lines. A line tells one kind of fact."""
    if changes := [fact for fact in facts if fact.change]:
        others = [fact for fact in facts if not fact.change]
        least = int(any(fact.change and fact.change.is_code for fact in changes))
        told = change_lines(changes, max(room - len({(fact.kind, fact.ending) for fact in others}), least))
        return [*told, *lines(others, room - len(told))]
    subjects = _by_subject(facts)
    if len(subjects) <= room:
        return list(map(_line, subjects))
    kinds = [list(same) for _, same in groupby(subjects, lambda subject: subject[0].kind)]
    chosen = sorted(kinds, key=lambda same: same[0][0].kind not in _SURE_OF_A_LINE)[:room]
    spare, groups = room - len(chosen), []
    for same in (same for same in kinds if same in chosen):
        named = _named_at_most(same[0][0].kind)
        while spare > 0 and len(same) > named:
            groups.append(same[:named])
            same, spare = same[named:], spare - 1
        groups.append(same)
    return [_line([fact for subject in group for fact in subject]) for group in groups]


def _by_subject(facts: Sequence[Fact]) -> list[list[Fact]]:
    """Each fact by itself, but the cases of one test, such as `test_a[1]` and `test_a[2]`, together."""
    together: dict[object, list[Fact]] = {}
    for at, fact in enumerate(facts):
        case = _CASE.fullmatch(fact.subject) if fact.kind in TESTS else None
        # Tests in two files may share a name, so their ids must agree too.
        key = (fact.kind, case[1], fact.detail.partition("[")[0], fact.ending, fact.author) if case else at
        together.setdefault(key, []).append(fact)
    return list(together.values())


def _name_of(subject: Sequence[Fact]) -> str:
    test = subject[0].model_copy(update={"subject": subject[0].subject.partition("[")[0]})
    return f"{len(subject)} cases of {name(test)}" if subject[1:] else name(subject[0])


def with_count(told: Sequence[Line], facts: Sequence[Fact]) -> tuple[Line, ...]:
    """`told`, the last of which counts those of `facts` that none of them tells."""
    cited = {cite for line in told for cite in line.cites}
    worth = [*worth_telling([fact for fact in facts if fact.change]), *(fact for fact in facts if not fact.change)]
    more = sum(1 + fact.unnamed for fact in worth if fact.id not in cited)
    return (*told[:-1], *(line.model_copy(update={"more": more}) for line in told[-1:]))


def what_happened(sheet: FactSheet) -> Line:
    facts = happened_facts(sheet)
    if not facts:
        return Line(text=f"Worked in {_bare(sheet.project)}")
    return _line(sorted(facts, key=_ending, reverse=True))


def first_step(sheet: FactSheet) -> tuple[Line, Place | None]:
    if still_open := facts_to_work_on(sheet):
        return placed(step_for(still_open[0]), still_open[:1], sheet)
    if not sheet.of(*LOOSE_ENDS) and (files := _uncommitted(sheet)):
        return _commit_step(files, sheet)
    if last := sheet.of("last_edit"):
        text = f"go on with {last[0].subject}" if last[0].subject else "go on from the last edit"
        return Line(text=text, cites=(last[0].id,)), last[0].place
    cursor = sheet.of("cursor")
    text = "go on from the cursor" if cursor else "go on where you left off"
    return Line(text=text, cites=tuple(fact.id for fact in cursor)), _place_for(cursor, sheet)


def _commit_step(files: Sequence[Fact], sheet: FactSheet) -> tuple[Line, Place | None]:
    """It names the files only where its place is in none of them."""
    names = {_file(file) for file in files}
    tops = [Place(_file(one), 1) for one in files if one.kind == "status" and _IN_PLACE.match(one.subject)]
    nearest = _place_for([*sheet.of("last_edit"), *files], sheet)
    among = next((one for one in (nearest, *(file.place for file in files), *tops) if one and one.file in names), None)
    verb = "save and commit" if any(file.detail == "unsaved" for file in files) else "commit"
    text = f"{verb} the changes" if among else f"{verb} the changes to {_listed(files, 'files')}"
    return Line(text=text, cites=tuple(file.id for file in files)), among or nearest


def step_for(fact: Fact) -> Line:
    """The first step that an open fact asks for."""
    return Line(text=fact.step or _STEPS[fact.kind].format(name(fact)), cites=(fact.id,))


def placed(step: Line, facts: Sequence[Fact], sheet: FactSheet) -> tuple[Line, Place | None]:
    """A step about `facts`, and where it starts. A place that a run did not give must not read as the failure's."""
    if not facts or facts[0].kind not in (*TESTS, *_COMMANDS) or any(fact.place for fact in facts):
        return step, _place_for(facts, sheet)
    edit = _first_place([*sheet.of("last_edit"), *edited_files(sheet)])
    return step.model_copy(update={"text": f"{step.text}, starting from the last edit"}) if edit else step, edit


def _place_for(facts: Sequence[Fact], sheet: FactSheet) -> Place | None:
    """Where a step about `facts` starts: at their own place, else at the last edit, else at any that is known."""
    known = (fact for fact in sheet.facts if fact.kind != "by_product")
    nearby = *sheet.of("last_edit"), *edited_files(sheet), *sheet.of("cursor")
    return _first_place([*facts, *nearby, *open_facts(sheet), *known])


def _first_place(facts: Sequence[Fact]) -> Place | None:
    return next((fact.place for fact in facts if fact.place and not is_private(fact.place.file, ())), None)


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
    """Of facts of one kind. It has two clauses at most, and cites only the facts that those tell."""
    first = facts[0]
    alike = groupby(facts, lambda fact: (_ending(fact), fact.author, fact.text))
    # A feature words what is done as a whole sentence, and what is open as a clause.
    clauses = [list(same) for _, same in alike][: 1 if first.text and first.standing == "done" else 2]
    text = ", and ".join(map(_clause, clauses))
    # A name keeps its case, and an open line goes on from its `open:`.
    if not (first.standing == "open" or first.text or first.author or _CLAUSES[first.kind][0].startswith("{}")):
        text = text[0].upper() + text[1:]
    return Line(text=text, cites=tuple(fact.id for same in clauses for fact in same))


def _clause(facts: Sequence[Fact]) -> str:
    if facts[0].text:
        return facts[0].text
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
    most, subjects, unnamed = _named_at_most(facts[0].kind), _by_subject(facts), sum(fact.unnamed for fact in facts)
    if len(subjects) <= most and not unnamed:
        return listed(list(map(_name_of, subjects)))
    # A sheet has all that is done or open, but only the latest of the rest, so a count of those could be short.
    is_counted = unnamed or facts[0].standing != "context"
    rest = f"{sum(map(len, subjects[most - 1 :])) + unnamed} more" if is_counted else "other"
    return listed([*map(_name_of, subjects[: most - 1]), f"{rest} {noun}".rstrip()])


def _one_line(text: str) -> str:
    return one_line("".join(char if char.isprintable() else " " for char in text))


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
