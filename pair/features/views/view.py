"""Building a view from what the features bring, and giving it as lines of text and as JSON."""

from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent

from pair.engine.contract.views import Item, Viewing
from pair.events import Event
from pair.models.session import latest_session
from pair.phrasing import one_line

_EMPTY = {
    "now": "Nothing is going on here yet. /goal TEXT sets a goal.",
    "back": "There is nothing to come back to yet. /end writes a note.",
    "working": "Nothing is running, scheduled or waiting for you.",
    "memory": "Pair remembers nothing here yet. /decide keeps a decision, and /promise a promise.",
}


@dataclass(frozen=True)
class View:
    name: str
    # By title. Those with no item are not shown.
    sections: dict[str, list[Item]]
    goal: dict[str, object] | None = None
    # To be emitted when a client is shown it.
    shown: tuple[Event, ...] = ()

    def cut_to(self, most: int) -> "View":
        def cut(items: list[Item]) -> list[Item]:
            rest = Item(f"{len(items) - most:,} more", f"`pair {self.name}` lists them all.")
            return [*items[:most], rest] if items[most:] else items

        return replace(self, sections={title: cut(items) for title, items in self.sections.items()})

    def lines(self, prefix: str = "/") -> list[tuple[str, Item | None]]:
        """Each with the item that it begins. `prefix` is how a command starts where they are shown."""
        lines: list[tuple[str, Item | None]] = []
        for title, items in self.sections.items():
            if items:
                lines += [("", None), (title, None)] if lines else [(title, None)]
            for item in items:
                under = [*(f"│ {line}".rstrip() for line in _code(item)), *item.evidence.splitlines()]
                if item.actions:
                    under.append(" · ".join(prefix + action for action in item.actions))
                lines += [(f"{item.mark} {one_line(item.text)}", item), *((f"  {line}", None) for line in under)]
        return lines or [(_EMPTY[self.name], None)]

    def as_json(self, root: Path) -> dict[str, object]:
        sections = [
            {"title": title, "items": [_item_json(item, root) for item in items]}
            for title, items in self.sections.items()
            if items
        ]
        goal = {"goal": self.goal} if self.name == "now" else {}
        return {"name": self.name, **goal, "sections": sections, "empty": None if sections else _EMPTY[self.name]}


def view_of(name: str, viewing: Viewing) -> View:
    if name in ("now", "back") and latest_session(viewing.db, viewing.project) is None:
        return View(name, {})
    finders = [feature.view_items[name] for feature in viewing.features if name in feature.view_items]
    found = sorted((section for find in finders for section in find(viewing)), key=lambda section: section.rank)
    sections: dict[str, list[Item]] = {}
    told: set[str] = set()
    for section in found:
        sections.setdefault(section.title, []).extend(() if section.topic in told else section.items)
        if section.topic and section.items:
            told.add(section.topic)
    goal = next((section.goal for section in found if section.goal), None)
    return View(name, sections, goal, tuple(section.shown for section in found if section.shown))


def _item_json(item: Item, root: Path) -> dict[str, object]:
    return {
        "mark": item.mark,
        "text": one_line(item.text),
        "evidence": item.evidence.splitlines(),
        "code": _code(item),
        "actions": list(item.actions),
        "place": item.place and item.place.as_json(root),
    }


def _code(item: Item) -> list[str]:
    return dedent("\n".join(item.code)).split("\n") if item.code else []
