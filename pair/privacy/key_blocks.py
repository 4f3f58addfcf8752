"""Masking private keys, of which a diff or a window of code may show only one end."""

import re

from pair.privacy.secret_clues import MASK

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"""(.{0,40}?)(?<![A-Za-z0-9+/=])([A-Za-z0-9+/=]++)((?:\\[rn]|[\s"',+\\;)]){0,20})""")
_KEY_HEADER = re.compile(r"\W{0,40}(?:(?:Proc-Type|DEK-Info|Version|Comment): .*)?")
_KEY_INLINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/= ]|\\++[rn](?=[A-Za-z0-9+/=]))*+")


def mask_private_keys(text: str) -> str:
    lines = text.split("\n")
    edges = [(number, found[1]) for number, line in enumerate(lines) if (found := _KEY_EDGE.search(line))]
    for number, edge in edges:
        lines[number] = _KEY_INLINE.sub(MASK, lines[number])
        step = 1 if edge == "BEGIN" else -1
        other = number + step
        while 0 <= other < len(lines) and not _KEY_EDGE.search(lines[other]):
            body = _KEY_LINE.fullmatch(lines[other])
            # Only a key's last line is short.
            is_last = other + 1 < len(lines) and "-----END" in lines[other + 1]
            if body and (len(body[2]) >= 16 or is_last):
                lines[other] = body[1] + MASK + body[3]
            elif MASK not in lines[other] and not _KEY_HEADER.fullmatch(lines[other]):
                break
            other += step
    return "\n".join(lines)
