"""What a race is about."""

import math
import re
import shlex

from pathspec import GitIgnoreSpec
from pydantic import BaseModel

from pair import limits
from pair.errors import PairError
from pair.phrasing import clipped
from pair.privacy.cleaning import cleaned
from pair.privacy.masking import mask
from pair.privacy.plain import plain


class Terms(BaseModel, frozen=True):
    goal: str
    check: str
    racers: tuple[str, ...]
    rounds: int = 5
    protect: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    metric: str | None = None
    below: float | None = None
    above: float | None = None
    guard: str | None = None
    # None means the one that the project remembers.
    setup: str | None = None
    minutes: float = 30
    yes: bool = False

    @property
    def title(self) -> str:
        line = " ".join(self.goal.split())
        return clipped(line, 72)

    @property
    def threshold(self) -> str:
        return f"below {number(self.below)}" if self.below is not None else f"above {number(self.above)}"

    def gain(self, value: float) -> float:
        """`value` so that more is better."""
        return -value if self.below is not None else value

    def is_past(self, value: float | None) -> bool:
        limit = self.above if self.below is None else self.below
        return limit is None or (value is not None and self.gain(value) > self.gain(limit))

    def line(self) -> str:
        """The arguments that give these terms."""
        given = self.model_dump(exclude={"goal", "yes"}, exclude_none=True)
        options = [
            f"--{'racer' if name == 'racers' else name}={value}"
            for name, values in given.items()
            for value in (values if isinstance(values, tuple) else [values])
        ]
        if self.yes:
            options.append("--yes")
        return shlex.join([*options, "--", self.goal])


def number(value: float | None) -> str:
    return "none" if value is None else f"{value:.12g}"


def validated(given: Terms) -> Terms:
    """The terms that the user gave, with the goal cleaned. Raises PairError if they make no race."""
    texts = [text for _, value in given for text in (value if isinstance(value, tuple) else [value])]
    if any(isinstance(text, str) and len(text) > limits.COMMAND_CHARS for text in texts):
        raise PairError(f"The goal and each option may have {limits.COMMAND_CHARS:,} characters at most.")
    terms = given.model_copy(update={"goal": cleaned(given.goal).strip()})
    if not terms.goal or not terms.check.strip():
        raise PairError("A race needs a goal and a --check, and neither may be empty.")
    if len(terms.racers) != 2:
        raise PairError("A race needs two racers: --racer A --racer B.")
    if not all(math.isfinite(value) for value in (terms.below or 0, terms.above or 0, terms.minutes)):
        raise PairError("--below, --above and --minutes take a finite number.")
    if (terms.below is not None) + (terms.above is not None) != bool(terms.metric):
        raise PairError("--metric goes with one of --below and --above.")
    try:
        re.compile(terms.metric or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise PairError(f"--metric is no regular expression: {error}.") from error
    for option, command in (("check", terms.check), ("guard", terms.guard), ("setup", terms.setup)):
        if command and plain(command) != command:
            raise PairError(f"--{option} holds a control character.")
        if command and mask(command) != command:
            raise PairError(f"--{option} seems to hold a secret, which Pair will not store. Export it as a variable.")
    for glob in (*terms.protect, *terms.allow):
        _check_glob(glob)
    return terms


def _check_glob(glob: str) -> None:
    try:
        usable = GitIgnoreSpec.from_lines([glob]).patterns[0].include
    except (ValueError, IndexError):
        usable = False
    if not usable or glob.startswith("../"):
        raise PairError(f'"{glob}" is no pattern of paths within the project.')
