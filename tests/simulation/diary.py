"""The simulator's own record of what the user did. The invariants hold Pair to this, and never to Pair's guards."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass
class Deed:
    project: object
    kind: str
    # The commands that it stands for, without the slash: what was typed, and the action of a card that was taken.
    commands: tuple[str, ...] = ()
    client: str = ""
    is_work: bool = False
    # The config that the user is saving.
    config: dict | None = None
    # The coding agent whose deed it is, and whether Pair may take it for the user's at first.
    agent: str = ""
    may_be_users: bool = False
    # A command that ran once, however many routes saw it.
    ran: str = ""
    # The code that it put into a file.
    wrote: str = ""

    def says(self, *openings):
        return any(f"{command} ".startswith(f"{opening} ") for command in self.commands for opening in openings)

    def after(self, opening):
        """The rest of the command that begins so, or None."""
        found = (command for command in self.commands if f"{command} ".startswith(f"{opening} "))
        return next((command[len(opening) :].strip() for command in found), None)


class Run(NamedTuple):
    session: int
    command: str
    exit: int
    failing: frozenset


@dataclass
class Page:
    """One project's."""

    runs: list = field(default_factory=list)
    commits: list = field(default_factory=list)
    touched: set = field(default_factory=set)
    # The files into which the user took a change, and the goals whose check has passed on their tree.
    taken: set = field(default_factory=set)
    proved: set = field(default_factory=set)
    has_searched: bool = False
    # The commands that were stopped by Ctrl-C.
    stopped: set = field(default_factory=set)
    # The triggers that the user has given cause for.
    grounds: set = field(default_factory=set)


class Diary:
    def __init__(self, life):
        self._life = life
        self._pages = defaultdict(Page)
        # What the user is doing at this instant. It is entered in the record only once Pair has not refused it.
        self.doing = None
        self.config = {}
        # Of the racers' commits: the round that each was made in, and those that passed the check.
        self.rounds, self.passed_the_check = {}, set()
        self.has_forgotten = self.tests_on_save = False
        self.seconds_set_back = 0

    def of(self, project):
        return self._pages[self._life.project(project) if isinstance(project, int) else project]

    def is_saying(self, project, *openings):
        return self.doing is not None and self.doing.project is project and self.doing.says(*openings)

    @contextmanager
    def seeing(self, project, command, code, failing):
        """While Pair is told of a run. One between sessions that starts none is no fact."""
        runs, session = self.of(project).runs, self._life.live_session(project)
        runs.append(Run(session or 0, command, code, frozenset(failing)))
        yield
        run = runs.pop()
        if session := self._life.live_session(project):
            runs.append(run._replace(session=session))
