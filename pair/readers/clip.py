"""The head and the tail of a stream of any length, in bounded memory."""

from pair.limits import RUN_OUTPUT_HEAD_BYTES, RUN_OUTPUT_TAIL_BYTES

GAP = b"\n[... output left out ...]\n"

_Bytes = bytes  # The method of that name hides the type inside the class.


class Clip:
    """Keeps where a run began and how it ended. Clipping a clip changes nothing."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: _Bytes) -> None:
        room = RUN_OUTPUT_HEAD_BYTES - len(self._head)
        self._head += chunk[:room]
        # One byte more than fits, to remember that something was left out.
        keep = RUN_OUTPUT_TAIL_BYTES + 1
        self._tail += chunk[max(room, len(chunk) - keep) :]
        del self._tail[:-keep]

    def bytes(self) -> _Bytes:
        if len(self._tail) <= RUN_OUTPUT_TAIL_BYTES:
            return _Bytes(self._head + self._tail)
        # Half a line could pass for another test's name, or hold the end of a secret without its label.
        head, tail = self._head, self._tail[len(GAP) + 1 :]
        head_end, tail_start = head.rfind(b"\n"), tail.find(b"\n", 0, -1) + 1
        return _Bytes((head[:head_end] if head_end >= 0 else head) + GAP + tail[tail_start:])

    def ending(self, size: int) -> str:
        """The last whole lines that fit in `size` bytes."""
        kept = self.bytes()
        return (kept if len(kept) <= size else kept[-size:].partition(b"\n")[2]).decode(errors="replace")

    def text(self) -> str:
        return self.bytes().decode(errors="replace")


def head_and_tail(output: str | bytes) -> str:
    """What a `Clip` keeps of output that is all there already."""
    clip = Clip()
    clip.add(output.encode(errors="replace") if isinstance(output, str) else output)
    return clip.text()
