"""Rows that scroll as one piece: a view, or the page of keys."""

from pair.ui.chat.rows import Row


class Page:
    def __init__(self) -> None:
        self._top = 0
        # As of the last `window`. It is negative when the rows leave some of the screen empty.
        self.rows_below = 0

    def scroll(self, rows: int) -> None:
        self._top += rows

    def reveal(self, first: int, end: int, height: int) -> None:
        """Scroll as little as shows the rows from `first` up to `end`, or else the last of them."""
        self._top = max(min(self._top, first), end - height)

    def window(self, rows: list[Row], height: int) -> list[Row]:
        """The `height` rows on screen."""
        self._top = max(0, min(self._top, len(rows) - height))
        self.rows_below = len(rows) - self._top - height
        return (rows[self._top :] + [[]] * height)[:height]
