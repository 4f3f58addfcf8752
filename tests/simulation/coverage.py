"""Which transitions of the tables were taken: each edge from each of its source states counts as one."""

from collections import Counter
from unittest import mock

from transitions import Transition

from pair.daemon.features import FEATURES


def _names():
    names = {}
    for table in FEATURES.machines:
        before = Counter()
        for edge in table.edges:
            for source in edge.sources:
                running = table.machine.events[edge.trigger].transitions[source][before[edge.trigger, source]]
                before[edge.trigger, source] += 1
                guard = f" if {edge.guard.__name__}" if edge.guard else ""
                names[running] = f"{table.name}: {source} → {edge.dest or '(stays)'} on {edge.trigger}{guard}"
    return names


NAMES = _names()


class Coverage:
    """A transition counts only when its transaction commits."""

    def __init__(self):
        self.taken = Counter()
        self._pending = []

    def patches(self):
        execute = Transition.execute

        def noted(transition, data):
            if is_taken := execute(transition, data):
                self._pending.append(NAMES[transition])
            return is_taken

        yield mock.patch.object(Transition, "execute", noted)

    def commit(self):
        self.taken.update(self._pending)
        self._pending.clear()

    def roll_back(self):
        self._pending.clear()
