"""What was written or committed in a forgotten session is gone from attempts, remedies, turns and recall."""

import re
from collections import defaultdict

_NAME = "what is forgotten is gone"
_OF_A_SESSION = "agent_turn", "passes", "markedfile", "trial", "remedy"


class Forgetting:
    def __init__(self, life):
        self._life = life
        # By session, the names that were written in it and the commits that Pair saw in it.
        self._names, self._commits = defaultdict(set), defaultdict(set)
        self._gone_commits = set()

    def began(self, deed):
        if deed.says("forget"):
            self._commits.clear()
            for session, name in self._life.rows('SELECT session_id, hash FROM "commit"'):
                self._commits[session].add(name)

    def did(self, deed):
        life = self._life
        if deed.wrote:
            self._names[life.live_session(deed.project)].update(re.findall(r"\w+_n[0-9]+x", deed.wrote))
        if not deed.says("forget"):
            return
        sessions = {number for (number,) in life.rows("SELECT id FROM session")}
        self._gone_commits.update(*(self._commits[session] for session in self._commits.keys() - sessions))
        for session in self._names.keys() - sessions:
            names = self._names.pop(session)
            for table in ("trial", "remedy"):
                later = life.rows(f"SELECT patches FROM {table} WHERE session_id > ?", session)
                kept = [text for (text,) in later if any(name in text for name in names)]
                life.require(not kept, _NAME, f"{names} were written in a forgotten session: {kept}")
        for table in _OF_A_SESSION:
            left = life.rows(f"SELECT * FROM {table} WHERE session_id NOT IN (SELECT id FROM session)")
            life.require(not left, _NAME, f"{table} has {left}")
        self.waited()

    def waited(self):
        """Git still has the commits, and its history is read again and again."""
        if self._gone_commits:
            indexed = self._life.rows("SELECT hash, subject FROM recall_commit")
            back = [subject for name, subject in indexed if name in self._gone_commits]
            self._life.require(not back, _NAME, f"recall has the commits {back}")
