"""Dropping the block of reasoning with which some models open a reply. The rest of the reply is never touched.

Reasoning that the server marks as such comes in a field of its own, and never gets here.
"""

import re

# Each way to open the block, with what closes it. Models mix up <think> and </thinking>.
_BLOCKS = {
    opening: re.compile(closing, re.IGNORECASE)
    for opening, closing in {
        "<think>": r"</think(ing)?>",
        "<thinking>": r"</think(ing)?>",
        "<thought>": r"</thought>",
        "<reasoning>": r"</reasoning>",
        "<seed:think>": r"</seed:think>",
        "[think]": r"\[/think\]",
        "◁think▷": r"◁/think▷",
        "<|channel|>": r"<\|channel\|>final.{0,40}?<\|message\|>",
        "<|start|>assistant": r"<\|channel\|>final.{0,40}?<\|message\|>",
        "<|channel>thought": r"<channel\|>",
    }.items()
}
# A closing mark may be split over chunks, so this much of the text before a chunk is searched again.
_LONGEST_MARK_CHARS = 80


class ReasoningFilter:
    """Takes a reply chunk by chunk, and gives back what may be shown."""

    def __init__(self) -> None:
        self._held = ""
        self._closing: re.Pattern[str] | None = None
        self._answer: list[str] | None = None

    @property
    def saw_reasoning(self) -> bool:
        return self._closing is not None

    @property
    def text(self) -> str:
        """The answer so far."""
        return "".join(self._answer or ()).strip()

    def feed(self, chunk: str) -> str:
        if self._answer is not None:
            return self._show(chunk)
        self._held += chunk
        if self._closing is None:
            start = self._held.lstrip().lower()
            self._closing = next((closing for opening, closing in _BLOCKS.items() if start.startswith(opening)), None)
            if self._closing is None:
                may_yet_open = any(opening.startswith(start) for opening in _BLOCKS)
                return "" if may_yet_open else self._show(self._held)
        if closed := self._closing.search(self._held):
            return self._show(self._held[closed.end() :])
        self._held = self._held[-_LONGEST_MARK_CHARS:]
        return ""

    def finish(self) -> str:
        """The text that was held back because it might have opened a block. A block that never closed stays hidden."""
        return self._show(self._held) if self._answer is None and not self.saw_reasoning else ""

    def _show(self, text: str) -> str:
        self._answer = self._answer or []
        if text := text if self._answer else text.lstrip():
            self._answer.append(text)
        return text
