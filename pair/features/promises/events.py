"""The events by which a promise is found and answered."""

from pair.events import InProject
from pair.language.times import When


class PromiseFound(InProject):
    """In the chat or in a meeting. It is only proposed."""

    text: str
    phrase: str
    # None while the phrase is still to be read.
    when: When | None
    source: str
    quote: str
    owner: str = ""
    meeting: int | None = None


class PromiseAnswered(InProject):
    """Only a handler of the user's own command may emit this."""

    promise: int
    answer: str
    # What follows the number: a time, or for `edit` also new words.
    rest: str = ""


class TimeGiven(InProject):
    """A chat line that answers Pair's question of when."""

    promise: int
    text: str
