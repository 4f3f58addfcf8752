"""Meetings in the Working view."""

from collections.abc import Iterator
from dataclasses import replace

from pair.engine.contract.views import Section, Viewing
from pair.features.meetings.wording import meeting_items


def in_working(view: Viewing) -> Iterator[Section]:
    items = meeting_items(view.db, view.project, view.now)
    yield Section("Scheduled", 310, [replace(item, mark="○") for item in items])
