"""The one kind of error that users are shown."""


class PairError(Exception):
    """Something went wrong for a reason the user can act on. The message is one plain line that names the cause."""
