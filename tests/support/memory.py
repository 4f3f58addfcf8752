"""A scripted Partner that also distils, and a look at the bytes of the data folder."""

from tests.support.partner import Partner


def is_distilling(body):
    return body["messages"][-1]["content"].endswith("List the entries.")


class Distiller(Partner):
    """`readings` are the replies to chats, the last repeated. A list holds entries, each `(quote, kind, text)`."""

    def __init__(self, *readings, answer="An answer."):
        super().__init__(answer=answer)
        self._readings = list(readings or [[]])

    def _reply(self, body):
        if not is_distilling(body):
            return super()._reply(body)
        reading = self._readings.pop(0) if self._readings[1:] else self._readings[0]
        if not isinstance(reading, list):
            return reading
        return {"entries": [dict(zip(("quote", "kind", "text"), entry, strict=True)) for entry in reading]}

    @property
    def chats(self):
        return [request.body["messages"][-1]["content"] for request in self.requests if is_distilling(request.body)]


def holding(folder, word):
    """The files under `folder` in whose bytes `word` is, in any case."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if word.lower().encode() in file.read_bytes().lower()]
