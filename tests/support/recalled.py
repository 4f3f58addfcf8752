"""A project's recall in a scratch database, filled and asked in few words."""

from datetime import UTC, datetime
from itertools import count

from pair.models.entry import entry_by_id
from pair.models.project import Project
from pair.search import store
from pair.search.search import search

THEN = datetime(2026, 10, 20, 14, 2, tzinfo=UTC)
NOW = datetime(2026, 11, 18, 12, tzinfo=UTC)


class Recalled:
    def __init__(self, db, root="/hookd"):
        project = Project(root=root)
        db.add(project)
        db.flush()
        self.db, self.family, self._numbers = db, project.family, count(1)

    def draft(self, kind, text, **fields):
        name = f"e{next(self._numbers)}"
        return store.Draft(**{"id": name, "kind": kind, "session": name, "at": THEN, "text": text, **fields})

    def chat(self, *texts, kind="chat", **fields):
        """Lines of one session, which is a new one unless it is named. Returns their ids."""
        fields = {"session": f"s{next(self._numbers)}", "speaker": "you", **fields}
        drafts = [self.draft(kind, text, **fields) for text in texts]
        store.add_lines(self.db, self.family, drafts)
        return [draft.id for draft in drafts]

    def know(self, kind, text, **fields):
        return store.add_knowledge(self.db, self.family, self.draft(kind, text, **fields))[0]

    def entry(self, entry_id):
        return entry_by_id(self.db, self.family, entry_id)

    def hits(self, query, limit=5, **options):
        return search(self.db, self.family, query, limit, NOW, **options)

    def find(self, query, limit=5, **options):
        return [hit.entry.text for hit in self.hits(query, limit, **options)]
