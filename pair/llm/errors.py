"""How a model call fails. No message holds the key or the prompt."""

from pair.errors import PairError


class ModelError(PairError):
    """The model gave nothing: it is unreachable, late or refusing, or its reply was empty."""


class MissingKeyError(ModelError):
    """The environment lacks `variable`, which was to hold the key."""

    def __init__(self, variable: str, lack: str = "was not set when the daemon started") -> None:
        super().__init__(f'No key for the model: {variable} {lack}. "apiKeyFile" also works.')
        self.variable = variable


class EmptyReplyError(ModelError):
    """The model ended its turn without a word."""


class BadReplyError(ModelError):
    """The model replied, but with junk, a truncated text, or one that failed validation."""

    def __init__(self, message: str, replies: list[str]) -> None:
        super().__init__(message)
        self.replies = replies
        """The text of each attempt that was not empty, oldest first, without its reasoning."""
