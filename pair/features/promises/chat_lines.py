"""Taking a chat line as the time of a promise that Pair has just asked about."""

import re
from datetime import timedelta

from pair.engine.turn import Turn
from pair.events import Event
from pair.features.promises.events import TimeGiven
from pair.features.promises.wording import LETTERS
from pair.language import time_phrases
from pair.models.promise import TimeRequest, open_time_requests

_ASKING_FOR = timedelta(minutes=10)
_ANSWER_CHARS = 60
_PICK = re.compile(rf"(?:[{LETTERS}]|am|pm)[.)]?", re.IGNORECASE)


def claim_line(turn: Turn, project: int, text: str) -> Event | None:
    if len(text) <= _ANSWER_CHARS and (_PICK.fullmatch(text) or time_phrases.is_only_a_time(text)):
        asked_lately = TimeRequest.state == "asked", TimeRequest.at > turn.now - _ASKING_FOR
        if asked := open_time_requests(turn.db, TimeRequest.project_id == project, *asked_lately):
            return TimeGiven(project, asked[-1].promise_id, text)
    return None
