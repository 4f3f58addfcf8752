"""Adding up an agent's edits, and saying which of a session's changes are an agent's."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pair.models.agent_turn import AgentTurn, turns_of
from pair.models.code_change import CodeChange
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import Session, covered_ids
from pair.models.suggestion import ownerships_of

_MOST_CHANGES = 200


def net(changes: Iterable[CodeChange]) -> list[CodeChange]:
    """One change for each name, given them in order: what was added and then changed is still added."""
    by_name: dict[tuple[str, str], CodeChange] = {}
    for change in changes:
        first = by_name.pop((change.file, change.old_name or change.name), None)
        if first and first.action == "added":
            if change.action == "removed":
                continue
            change = change.model_copy(update={"action": "added", "old_value": None, "old_name": ""})
        elif first and first.action in ("changed", "removed") and change.action != "removed":
            if change.value is not None and change.value == first.old_value:
                continue
            change = change.model_copy(
                update={"action": "changed", "old_value": first.old_value, "is_code": first.is_code}
            )
        by_name[change.file, change.name] = change
    return list(by_name.values())[-_MOST_CHANGES:]


def changes_by_agent(turns: Sequence[AgentTurn]) -> dict[str, list[CodeChange]]:
    agents = dict.fromkeys(work.agent for work in turns)
    return {agent: net(change for work in turns if work.agent == agent for change in work.changes) for agent in agents}


def with_authors(db: Db, session: Session, facts: Sequence[Fact]) -> list[Fact]:
    """A change is an agent's if that agent made the same change to the same name."""
    turns = turns_of(db, covered_ids(db, session))
    authors = {_key(change): agent for agent, its in changes_by_agent(turns).items() for change in its}
    changes = [fact.change for fact in facts if fact.change]
    unread = _unread(db, session.project_id, changes) if authors else set()

    def signed(fact: Fact) -> Fact:
        if not (fact.change and (author := authors.get(_key(fact.change)))):
            return fact
        is_unread = (fact.change.file, fact.change.line) in unread and fact.change.action != "removed"
        return fact.model_copy(update={"author": author, "is_unread": is_unread})

    return [signed(fact) for fact in facts]


def _key(change: CodeChange) -> tuple[str, str, str, str | None]:
    return change.file, change.name, change.action, change.value


def _unread(db: Db, project: int, changes: Sequence[CodeChange]) -> set[tuple[str, int]]:
    """The places of the changes with marked lines. A line belongs to the nearest change that begins at or above it."""
    starts = defaultdict(list)
    for change in sorted(changes, key=lambda change: change.line):
        if change.action != "removed":
            starts[change.file].append(change.line)
    return {
        (file, lines[max(bisect_right(lines, mark.first) - 1, 0)])
        for file, lines in starts.items()
        for row in ownerships_of(db, project, file)
        for mark in row.all_marks()
        if row.author and mark.length and not mark.gone
    }
