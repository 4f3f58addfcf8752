"""Whether a later command is the failed one done right, so that the failure is nothing to come back to."""

import re

from pair.readers.command import Step
from pair.readers.programs import git_verb, working_steps

_REFUSAL = re.compile(
    r"(?:unrecogni[sz]ed|unknown|unexpected|invalid|illegal|bad|no such|ambiguous) (?:[\w-]++ ){0,2}?"
    r"(?:option|flag|switch|argument|(?:sub)?command|choice|task|upstream)"
    r"|flag provided but not defined|is not a \w++ command|missing script|directory not found"
    r"|can(?:'t|not) (?:open|read) file|no rule to make target (?!.*needed by)"
    r"|could not find or load main class|src refspec|couldn't find remote ref|does not appear to be a git repository"
    r"|not something we can merge",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s'\"`‘’“”,=]++")
_CARRIES_ON = frozenset({"--continue", "--abort", "--skip", "--quit"})
# The git commands that stop halfway, at a conflict.
_STOPPING = frozenset({"pull", "merge", "rebase", "cherry-pick", "revert", "am"})
_PUSHES_NO_BRANCH = frozenset({"--dry-run", "-n", "--delete", "-d", "--tags"})
_LONG_FLAG_CHARS = 5


def is_retry(later: str, passed: bool, failed: str, complaint: str) -> bool:
    """Whether `later` is `failed` corrected, in the same folder. `complaint` is what is kept of the failed output."""
    before, after = working_steps(failed), working_steps(later)
    was_git = {step.program for step in before} == {"git"}
    got_past = passed and was_git and any(_gets_past(step, before[-1]) for step in after if step.program == "git")
    return got_past or _is_respelt(before, after, complaint)


def is_turned_away(command: str, complaint: str) -> bool:
    """Whether a program refused a word of the line, or a remote refused git. Neither is a fault of the code."""
    steps, refused = working_steps(command), _refused_words(complaint)
    if all(step.program == "git" for step in steps) and any(git_verb(step) == "push" for step in steps):
        return True
    return any(_is_among(word, refused) for step in steps for word in _names(step) | _values(step))


def _refused_words(complaint: str) -> set[str]:
    lines = filter(_REFUSAL.search, complaint.split("\n"))
    return {word.strip("-.:") for line in lines for word in _WORD.findall(line)}


def _is_respelt(before: list[Step], after: list[Step], complaint: str) -> bool:
    refused = _refused_words(complaint)
    for old in before:
        for new in (step for step in after if (step.program, step.folder) == (old.program, old.folder)):
            dropped, added = _names(old) - _names(new), _names(new) - _names(old)
            if any(_is_among(word, refused) for word in dropped | (_values(old) - _values(new))):
                return True
            if not complaint and len(dropped) == len(added) == 1 and _is_slip(*dropped, *added):
                return True
    return False


def _names(step: Step) -> set[str]:
    return {word.partition("=")[0] if word.startswith("-") else word for word in step.arguments}


def _values(step: Step) -> set[str]:
    return {word.partition("=")[2] for word in step.arguments if word.startswith("-") and "=" in word}


def _is_among(word: str, refused: set[str]) -> bool:
    """Whether a word is among those quoted, where a program may have spelled out a relative path."""
    bare = word.strip("-.:")
    return bare in refused or ("/" in bare and any(one.endswith(f"/{bare.lstrip('/')}") for one in refused))


def _is_slip(typed: str, meant: str) -> bool:
    """Whether two words differ by a typo: two letters swapped or, in a long flag, one too many or too few."""
    if len(typed) == len(meant):
        letters = (at for at in range(len(typed) - 1) if typed[at : at + 2].isalpha())
        return any(typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] == meant for at in letters)
    short, long = sorted((typed, meant), key=len)
    is_flag = long.startswith("--") and len(short) >= _LONG_FLAG_CHARS
    return is_flag and any(long[:at] + long[at + 1 :] == short and not long[at].isdigit() for at in range(len(long)))


def _gets_past(new: Step, old: Step) -> bool:
    verb, failed_verb = git_verb(new), git_verb(old)
    if new.folder != old.folder:
        return False
    if failed_verb in _STOPPING and (verb == "commit" or not _CARRIES_ON.isdisjoint(new.arguments)):
        return True
    if verb != failed_verb or (
        verb == "push" and not _PUSHES_NO_BRANCH.isdisjoint({*new.arguments} - {*old.arguments})
    ):
        return False
    # A remote or a branch that one of them leaves to git may be the one that the other names.
    named = ([word for word in step.arguments if not word.startswith("-")] for step in (old, new))
    return verb == "commit" or all("HEAD" in pair or len({*pair}) == 1 for pair in zip(*named, strict=False))
