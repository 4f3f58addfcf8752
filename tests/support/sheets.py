"""Fact sheets for tests."""

from pair.models.facts import Fact, FactSheet
from pair.place import Place


def sheet_of(*rows):
    """Each row is `(kind, subject[, detail[, "file:line"]])`. The ids are f1, f2 and so on."""
    return FactSheet(project="hookd", facts=tuple(_fact(f"f{number}", *row) for number, row in enumerate(rows, 1)))


def _fact(fact_id, kind, subject, detail="", place=None):
    return Fact(id=fact_id, kind=kind, subject=subject, detail=detail, place=Place.parse(place) if place else None)


RECONNECT = sheet_of(
    ("test_fixed", "test_reconnect", "tests/test_ws.py::test_reconnect"),
    ("test_red", "test_backoff", "tests/test_ws.py::test_backoff", "src/ws.py:42"),
    ("goal", "reconnect after sleep"),
    ("changed", "src/ws.py", "uncommitted", "src/ws.py:40"),
    ("cursor", "delay = base * 2", "", "src/ws.py:7"),
)
