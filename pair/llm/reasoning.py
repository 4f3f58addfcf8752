"""Keeping a model's reasoning out of its reply, however the tags are split or left unpaired."""

import re

_NAMES = ("think", "thinking", "reasoning")
_TAG = re.compile(rf"<(/?)({'|'.join(_NAMES)})>", re.IGNORECASE)
_FENCE = re.compile(r"^ *```", re.MULTILINE)
_SPELLINGS = tuple(f"<{slash}{name}>" for name in _NAMES for slash in ("", "/"))


class ReasoningFilter:
    """Takes a reply chunk by chunk, and gives back what may be shown.

    With `expects_lone_tag` the reply is taken to begin inside its reasoning, and is held back until a tag comes.
    """

    def __init__(self, *, expects_lone_tag: bool = False) -> None:
        self.saw_reasoning = False
        self.saw_lone_tag = False
        self._is_holding = expects_lone_tag
        self._shown: list[str] = []
        self._pending = ""
        self._open: str | None = None

    @property
    def text(self) -> str:
        """The reply so far. It lacks what came before a lone closing tag, which `feed` could not know to hold."""
        return "".join(self._shown).strip()

    def feed(self, chunk: str) -> str:
        fresh = self._read(chunk)
        if not self._is_holding:
            return fresh
        # A schema leaves no room for reasoning.
        self._is_holding = not self.saw_reasoning and not "".join(self._shown[:1]).startswith("{")
        return "" if self._is_holding else "".join(self._shown)

    def finish(self, *, is_complete: bool = True) -> str:
        """What was held back. A tag that was cut off in its name stays hidden, as does reasoning that never ended."""
        pending, self._pending = self._pending, ""
        fresh = self._show(pending) if len(pending) <= 2 else ""
        if self._is_holding and not is_complete:
            self._shown = []
        return "".join(self._shown) if self._is_holding else fresh

    def _read(self, chunk: str) -> str:
        text = self._pending + chunk
        fresh, position = "", 0
        for tag in _TAG.finditer(text):
            fresh += self._show(text[position : tag.start()])
            position = tag.end()
            # Models mix up <think> and </thinking>.
            is_closing, name = bool(tag[1]), tag[2].lower()[:5]
            if self._open:
                self._open = None if is_closing and name == self._open else self._open
            elif self._is_in_code_span() or self._is_in_code(tag[0]):
                fresh += self._show(tag[0])
            elif is_closing:
                # Some chat templates open the reasoning in the prompt.
                self.saw_lone_tag = self.saw_lone_tag or not self.saw_reasoning
                self.saw_reasoning, self._shown, fresh = True, [], ""
            else:
                self.saw_reasoning, self._open = True, name
        head, bracket, tail = text[position:].rpartition("<")
        may_be_tag = bool(bracket) and any(spelling.startswith(f"<{tail.lower()}") for spelling in _SPELLINGS)
        self._pending = bracket + tail if may_be_tag else ""
        return fresh + self._show(head if may_be_tag else text[position:])

    def _is_in_code_span(self) -> bool:
        """Whether the reply is naming the tag, as in "strip `<think>` first"."""
        if not self._shown or not self._shown[-1].endswith("`"):
            return False
        line = "".join(self._shown).rpartition("\n")[2]
        return line.count("`") % 2 == 1 and not line.endswith("``")

    def _is_in_code(self, tag: str) -> bool:
        """Whether the tag stands in a fenced block or a string of JSON, where dropping it would break the code."""
        shown = "".join(self._shown)
        if shown.startswith("{"):
            return re.sub(r"\\.", "", shown).count('"') % 2 == 1
        *earlier, block = _FENCE.split(shown)
        # Reasoning that the prompt opened may leave a fence unclosed.
        ends_reasoning = tag.startswith("</") and block.endswith("\n") and tag.replace("/", "") not in block
        return len(earlier) % 2 == 1 and not ends_reasoning

    def _show(self, text: str) -> str:
        text = "" if self._open else text if self._shown else text.lstrip()
        if text:
            self._shown.append(text)
        return text
