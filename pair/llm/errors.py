"""How a model call fails. No message holds the key or the prompt."""

from pair.errors import PairError


class ModelError(PairError):
    """The model gave nothing: it is unreachable, late or refusing, or its reply was empty."""


class EmptyReplyError(ModelError):
    """The model ended its turn without a word."""


class BadReplyError(ModelError):
    """The model replied, but with junk, a truncated text, or one that failed validation."""

    def __init__(self, message: str, replies: list[str]) -> None:
        super().__init__(message)
        self.replies = replies
        """The text of each attempt that was not empty, oldest first, without its reasoning."""
