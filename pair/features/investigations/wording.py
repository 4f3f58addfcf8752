"""What an investigation found, in words: a line for the remark, and a card of what was verified and how."""

import re
from dataclasses import dataclass, field

from pair.features.investigations.culprit import CONFIRMATIONS, Boundary
from pair.features.investigations.probe import Probe
from pair.git.runner import GitError
from pair.phrasing import first_few
from pair.place import Place
from pair.workspace.change import Change
from pair.workspace.file_names import is_source, is_test_file
from pair.workspace.files import shown

SET_UP_HINT = '/investigate --setup "CMD" prepares the worktree first.'
_FILES = 4
_DIFF_LINES = 6
_EACH = f"{CONFIRMATIONS + 1} runs each"


@dataclass
class Finding:
    result: str = ""
    # `✓` marks what was seen, and `○` what stays open.
    card: list[str] = field(default_factory=list)
    succeeded: bool = True
    place: Place | None = None
    fix: Change | None = None
    fix_title: str = ""
    # The card without its last line, if that only repeats the result.
    detail: str | None = None

    def conclude(self, result: str, *card: str, succeeded: bool = True) -> None:
        self.result, self.succeeded = result, succeeded
        self.card += card


def _listed(probe: Probe, files: list[str]) -> str:
    return first_few([probe.from_root(file) or file for file in files], _FILES)


async def blame(finding: Finding, probe: Probe, found: Boundary) -> None:
    """Write the cause into `finding`. One side of `found` passes, and both have been run again."""
    if found.hunk:
        _blame_hunk(finding, probe, found)
    elif found.is_exact:
        finding.place = await _line_from(probe, found) or finding.place
        finding.conclude(
            f"It broke in commit {found.commit}.",
            f"✓ It passes at {found.commit_before} and fails at the next commit, {found.commit} ({_EACH}).",
            f"  That commit changed {_listed(probe, found.files)}.",
        )
    elif not found.between:
        finding.conclude(
            f"Your uncommitted changes to {_listed(probe, found.files)} broke it.",
            f"✓ It passes at HEAD and fails with your uncommitted changes ({_EACH}).",
            "○ No one hunk could be singled out: they do not run apart.",
        )
    else:
        since = found.commit or "your uncommitted changes"
        why = "The search ran out of time" if probe.is_spent else "Those tried fail in another way, or do not run it"
        finding.conclude(
            f"It last passed at {found.commit_before}, and fails this way since {since}.",
            f"✓ It passes at {found.commit_before} and fails at {since} ({_EACH}).",
            f"○ Commits between them: {found.between}. {why}.",
        )


def _blame_hunk(finding: Finding, probe: Probe, found: Boundary) -> None:
    hunk, changes = found.hunk, found.changes
    assert hunk and changes
    file = probe.from_root(hunk.file)
    where = f"{file or hunk.file}" + ("" if hunk.new is None else f":{hunk.line}")
    finding.place = Place(file, hunk.line) if file and hunk.kind != "deletion" else finding.place
    how = (
        "It passes with all your uncommitted changes but that one, and fails with it"
        if found.is_alone
        else "It passes with the uncommitted hunks before that one, and fails once it is added"
    )
    culprit = f"{hunk.kind}, {where}," if hunk.new is None else f"{hunk.kind} at {where}"
    if changes.hunks[1:]:
        proof = [f"✓ {where} is the cause, of {len(changes.hunks)} uncommitted hunks.", f"  {how} ({_EACH})."]
    else:
        proof = [f"✓ It passes at HEAD and fails with your only uncommitted change ({_EACH})."]
    finding.conclude(f"Your uncommitted {culprit} broke it.", *proof)
    if hunk.old is not None and hunk.new is not None:
        for sign, lines, span in zip("-+", changes.texts[hunk.file], (hunk.old, hunk.new), strict=True):
            masked = shown([line.decode(errors="replace").rstrip("\r\n") for line in lines])
            finding.card += [f"  {sign} {masked[at]}" for at in span[:_DIFF_LINES]]
    if not found.is_alone:
        finding.card.append("○ Leaving out that hunk alone does not make it pass.")


async def _line_from(probe: Probe, found: Boundary) -> Place | None:
    """A line that is still as the commit wrote it, if it changed one source file besides tests."""
    assert found.commit
    files = [file for file in found.files if is_source(file) and not is_test_file(file)] or found.files
    if len(files) != 1 or (name := probe.from_root(files[0])) is None:
        return None
    try:
        since = f"{found.commit.parents[0]}..{probe.trials.now}"
        lines = await probe.trials.git("blame", "--incremental", "--no-textconv", since, "--", files[0])
    except GitError:
        return None
    numbers = re.findall(rf"^{found.commit.hash} \d+ (\d+) ", lines, re.MULTILINE)
    return Place(name, min(map(int, numbers))) if numbers else None
