"""A scripted Partner for stories, which tells a debrief from a question by the request."""

import re

from tests.support.model_server import ModelServer


def is_debrief(body):
    return any("Write the note." in message["content"] for message in body["messages"])


class Partner(ModelServer):
    """`notes` are the replies to debriefs, the last repeated; one that is a function is given the request's text."""

    def __init__(self, *notes, answer="An answer."):
        super().__init__(respond=self._reply)
        self._notes, self._answer = list(notes or ["Nothing of use."]), answer

    def _reply(self, body):
        if not is_debrief(body):
            return self._answer
        note = self._notes.pop(0) if self._notes[1:] else self._notes[0]
        return note(body["messages"][-1]["content"]) if callable(note) else note

    def settings(self, **model):
        """Config in which only debriefs and questions call the model."""
        return {"model": self.config | model, "watcherModel": None, "plan": False, "level": "quiet"}

    @property
    def debriefs(self):
        return [request.text for request in self.requests if is_debrief(request.body)]

    def asked(self, question):
        """All that went along with that question."""
        return next(request.text for request in self.requests if question in request.body["messages"][-1]["content"])


def citing(prompt, about, text):
    """A line of a debrief that cites and quotes the first piece of evidence whose first line mentions `about`."""
    piece = re.search(rf"^([fdem]\d+): .*({about})", prompt, re.MULTILINE)
    return {"cites": [{"id": piece[1], "quote": piece[2]}], "text": text}
