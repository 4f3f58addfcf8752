"""The `overlap` trigger: the user edits lines that the upstream branch or another worktree has changed."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from pair import events
from pair.engine.contract.sources import Watch
from pair.engine.contract.triggers import DEALT_WITH, Cause, Trigger
from pair.engine.live import Live
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import InProject, InSession
from pair.features.changes.versions import is_generated
from pair.features.editor.actions import files_of
from pair.features.remarks.events import GateCheck, Offered
from pair.features.sessions.commits import git_files
from pair.git import elsewhere
from pair.git.elsewhere import Checkout
from pair.jobs.call import Call
from pair.models.remark import Moment, latest_moment
from pair.models.session import live_session
from pair.models.work import touches_of
from pair.phrasing import clipped
from pair.place import Place
from pair.privacy.cleaning import cleaned_line
from pair.processes.child import in_child
from pair.syntax.clashes import first_clash
from pair.workspace.files import Files, split

_BETWEEN_LOOKS = timedelta(seconds=30)
_FILES = 20
_SUBJECT_CHARS = 60

routes = Routes()


@dataclass
class _Overlaps:
    """By file: when it was last looked at, and the branch or worktree that had changed the same lines."""

    looked_at: dict[str, datetime] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)


class _Overlap(Cause, frozen=True):
    other: str

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        others = turn.live.project_state(moment.project_id, _Overlaps).others
        return None if others.get(moment.file or "") == self.other else DEALT_WITH


OVERLAP = Trigger(
    "overlap",
    "the user edits lines that the upstream branch or another worktree has changed",
    [_Overlap],
    lasts=timedelta(minutes=30),
    rule_score=7,
)


class _Fetched(InProject):
    pass


@dataclass(frozen=True)
class _Found:
    place: Place
    other: Checkout
    # The author and subject of the commit that changed the lines. Empty if that is not committed.
    commit: str


class _Compared(InSession):
    found: dict[str, _Found | None]


def fetches(live: Live) -> Iterator[Watch]:
    for project in live.projects:
        yield Watch(_Fetched(project), git_files(live, project, "FETCH_HEAD"))


@routes.on(events.Edited, events.Saved, events.RepositoryMoved, _Fetched)
def look(turn: Turn, event: InProject) -> None:
    session, state = live_session(turn.db, event.project), turn.live.project_state(event.project, _Overlaps)
    only = event.file if isinstance(event, events.Edited | events.Saved) else None
    last = state.looked_at.get(only or "")
    if session is None or (isinstance(event, events.Edited) and last and abs(turn.now - last) < _BETWEEN_LOOKS):
        return
    touches = [one for one in touches_of(turn.db, [session.id]) if only in (None, one.file) and one.lines][:_FILES]
    edited = {one.file: {changed.line for changed in one.changed_lines()} for one in touches}
    if edited:
        state.looked_at |= dict.fromkeys(edited, turn.now)
        work = partial(_compare, event.project, session.id, files_of(turn, event.project), edited, turn.live.data)
        turn.start(f"overlap:{event.project}:{only}", event.project, Call(work))


async def _compare(project: int, session: int, files: Files, edited: dict[str, set[int]], data: Path) -> _Compared:
    # Races and investigations keep their worktrees in Pair's data folder.
    others = await elsewhere.checkouts(files.root, but_in=data)
    found: dict[str, _Found | None] = dict.fromkeys(edited)
    for file in (file for file in edited if not is_generated(file)):
        for other in others:
            found[file] = found[file] or await _overlap(files, file, edited[file], other)
    return _Compared(project, session, found)


async def _overlap(files: Files, file: str, edited: set[int], other: Checkout) -> _Found | None:
    mine = await asyncio.to_thread(files.unmasked, file)
    if mine is None:
        return None
    base, head, committed = [
        split(await elsewhere.text_at(files.root, commit, file)) for commit in (other.base, "HEAD", other.commit)
    ]
    worktree = replace(files, root=other.folder, buffers={}) if other.folder else None
    there = await asyncio.to_thread(worktree.unmasked, file) if worktree else None
    for theirs in (text for text in (committed, there) if text and text != base):
        if clash := await asyncio.to_thread(in_child, partial(first_clash, base, head, mine, theirs, edited)):
            commit = await elsewhere.last_change(files.root, other, file, clash.theirs) if theirs is committed else ""
            return _Found(Place(file, clash.line), other, commit)
    return None


@routes.on(_Compared)
def offer(turn: Turn, event: _Compared) -> None:
    state, session = turn.live.project_state(event.project, _Overlaps), live_session(turn.db, event.project)
    for file, found in event.found.items() if session and session.id == event.session else ():
        state.others.pop(file, None)
        if found is None:
            continue
        state.others[file] = name = cleaned_line(found.other.name)
        key = f"overlap:{name}:{file}"
        before = latest_moment(turn.db, event.session, Moment.key == key)
        if before is None or before.reason == DEALT_WITH:
            words, cause = _worded(found, name), _Overlap(other=name)
            evidence = f"{words}\nBoth changes start from {found.other.base[:7]}, the last commit that you share."
            turn.emit(Offered(event.project, event.session, OVERLAP, cause, key, words, evidence, found.place))
    turn.emit_last(GateCheck(event.project))


def _worded(found: _Found, name: str) -> str:
    how = clipped(cleaned_line(found.commit), _SUBJECT_CHARS) or "not committed yet"
    if found.other.folder:
        return f"The worktree {name} has also changed the code at {found.place} ({how}), so the two will conflict."
    return f"{name} has also changed the code at {found.place} ({how}). Take that in first, or expect a conflict."
