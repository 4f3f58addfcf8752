"""Judges whether names really changed in a commit, with git and Universal Ctags and none of Pair's own reading.

    python benchmarks/note_oracle.py REPOSITORY COMMIT NAME...

A name has changed if the diff touches a line that a definition of that name spans, before or after. Lines that Pygments
takes for comments do not count. Ctags finds the definitions in code. Where it knows none of that name, as for tests
with titles, keys and headings, a line that has the name spans the block under it. A mere use of a name that Ctags does
know, such as a new call, is no change to it. The judge does not check what is said of a name, such as "renamed".
"""

import ast
import contextlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pygments.lexers import get_lexer_for_filename

CODE_SUFFIXES = frozenset(
    re.findall(r"\S+", ".py .js .jsx .mjs .cjs .ts .tsx .mts .go .rs .c .h .cc .cpp .cxx .hpp .java .rb .lua")
)
HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
IMPORT = re.compile(r"""\s*((import|from|use|#\s*include|require\w*) |[^(]*= require\b|(\w+ )?"[\w./-]+"$)""")
OPENS_BLOCK = re.compile(r"(\{|\bdo( \|.*\|)?|function\(.*\))\s*$")
CLOSES_BLOCK = re.compile(r"[\]})]|end\b")
DECORATOR = re.compile(r"\s*(@|#\[|template\b)")


@dataclass(frozen=True)
class Version:
    """One side of a changed file."""

    path: str
    lines: list[str]
    code: list[str]  # The same lines. In source, they are without comments and docstrings.
    touched: set[int]  # Indexes of the lines that the diff added or removed, apart from comments.
    tags: list[tuple[str, int, int]]  # Each definition's name, and the indexes of its first and last lines.


@dataclass(frozen=True)
class Verdict:
    changed: list[str]
    unchanged: list[str]


class Commit:
    """What a commit changed since its first parent, or since `base`."""

    def __init__(self, repository: Path, commit: str, base: str | None = None) -> None:
        self.repository = repository
        self.versions: list[Version] = []
        base = base or f"{commit}^"
        listing = self._git("diff", "--raw", "-z", "--no-renames", "--no-abbrev", base, commit).split("\0")
        for status, path in zip(listing[::2], listing[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = status.lstrip(":").split()
            diff = self._git("diff", "-U0", "--no-ext-diff", "--no-renames", base, commit, "--", f":(literal){path}")
            hunks = HUNK.findall(diff)
            for side, (mode, blob) in enumerate([(old_mode, old_blob), (new_mode, new_blob)]):
                text = self._git("cat-file", "blob", blob) if mode.startswith("100") else ""
                ranges = [(int(hunk[2 * side]) - 1, int(hunk[2 * side + 1] or 1)) for hunk in hunks]
                touched = {index for start, count in ranges for index in range(start, start + count)}
                code = _without_comments(path, text).split("\n")
                touched = {index for index in touched if index < len(code) and code[index].strip()}
                self.versions.append(Version(path, text.split("\n"), code, touched, _tags(path, text)))

    def _git(self, *arguments: str) -> str:
        done = subprocess.run(["git", "-C", self.repository, *arguments], capture_output=True, check=True)
        return done.stdout.decode(errors="replace")

    @property
    def changes_code(self) -> bool:
        """Whether source changed in more than its comments, its spacing and the lines that look like imports."""
        sources = [
            "".join("".join(line.split()) for line in version.code if not IMPORT.match(line))
            for version in self.versions
            if PurePosixPath(version.path).suffix in CODE_SUFFIXES
        ]
        return sources[::2] != sources[1::2]

    def is_changed_file(self, name: str) -> bool:
        """Whether a name is a changed file's path, the end of it, or a folder on it."""
        return any(f"/{name.strip('/')}/" in f"/{version.path}/" for version in self.versions)

    def is_changed_definition(self, name: str, path: str | None = None) -> bool:
        """Whether a definition, key, test or heading changed: in the file at `path`, or else in any."""
        versions = [version for version in self.versions if path in (None, version.path)]
        name = name.removesuffix("()")
        # `Socket.close` is looked for whole, and then as a `close` in a file that speaks of `Socket`.
        *owners, last = re.split(r"\.|::", name)
        owned = [each for each in versions if all(any(owner in line for line in each.lines) for owner in owners)]
        for wanted, where in [(name, versions), (last, owned)]:
            spans = [(each, first, end) for each in where for tag, first, end in each.tags if tag == wanted]
            spans += [
                (each, first, end)
                for each in where
                for first, end in _blocks(each, wanted, only_definitions=bool(spans) and not each.path.endswith(".md"))
            ]
            if any(first <= index <= end for each, first, end in spans for index in each.touched):
                return True
        return False

    def judge(self, names: Iterable[str]) -> Verdict:
        """Sort the names of files and definitions into those that changed and those that did not."""
        verdict = Verdict([], [])
        for name in names:
            has_changed = self.is_changed_file(name) or self.is_changed_definition(name)
            (verdict.changed if has_changed else verdict.unchanged).append(name)
        return verdict


def _without_comments(path: str, text: str) -> str:
    if PurePosixPath(path).suffix not in CODE_SUFFIXES:
        return text
    lexer = get_lexer_for_filename(path.replace(".mts", ".ts"), stripnl=False)
    pieces: list[str] = []
    for kind, piece in lexer.get_tokens(text):
        is_comment = re.match(r"Token\.(Comment(?!\.Preproc)|Literal\.String\.Doc)", str(kind))
        if is_comment and "String" in str(kind):  # Pygments takes any string that begins a line for a docstring.
            before = next((each.rstrip() for each in reversed(pieces) if each.strip()), ":")
            is_comment = None if before.endswith(("(", "[", ",", "=")) else is_comment
        pieces.append("\n" * piece.count("\n") if is_comment else piece)
    return "".join(pieces)


def _tags(path: str, text: str) -> list[tuple[str, int, int]]:
    suffix = PurePosixPath(path).suffix
    if suffix not in CODE_SUFFIXES or not text:
        return []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "source" + {".tsx": ".ts", ".mts": ".ts", ".cjs": ".js", ".mjs": ".js"}.get(suffix, suffix))
        file.write_bytes(text.encode())
        options = ["--options=NONE", "--output-format=json", "--fields=+ne", "--kinds-C=+px", "--kinds-C++=+px"]
        output = subprocess.run(["ctags", *options, "-f", "-", file], capture_output=True, check=True, timeout=60)
    lines = text.split("\n")
    tags = []
    for tag in map(json.loads, output.stdout.decode(errors="replace").splitlines()):
        if tag.get("line", len(lines) + 1) <= len(lines):
            start = tag["line"] - 1
            if lines[start].lstrip().startswith("}"):  # A typedef's name comes last.
                above = (index for index in range(start - 1, -1, -1) if "typedef" in lines[index])
                start = next(above, start)
            first, last = _block(lines, start)
            tags.append((re.split(r"[.:]", tag["name"])[-1], first, max(last, tag.get("end", 0) - 1)))
    if suffix == ".py":  # Ctags ends a function at a string that goes back to the margin.
        with contextlib.suppress(SyntaxError, ValueError):
            functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
            tags += [(node.name, node.lineno - 1, (node.end_lineno or node.lineno) - 1) for node in functions]
    return tags


def _blocks(version: Version, name: str, only_definitions: bool) -> list[tuple[int, int]]:
    """The blocks under the lines that have a name. Ctags misses some definitions, so their usual shapes count too."""
    words = r"\s+".join(re.escape(word).replace("'", r"\\?'").replace('"', r'\\?"') for word in name.split())
    if not words:
        return []
    pattern = rf"(?<!\w){words}(?!\w)"
    if only_definitions:
        keywords = r"def|fn|func|function|class|struct|impl|type|const|let|var|local|describe|it|test"
        declared = rf"\b({keywords})\b[^=]*{pattern}(?![.:]\w)"
        assigned = rf"{pattern}['\"]?\s*(=(?!=)|:\s)"
        pattern = rf"{declared}|{assigned}|^[^(]*{pattern}\(.*\).*\{{\s*$"
    search = re.compile(pattern).search
    unlinked = (re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", line) if line[:1] == "#" else line for line in version.code)
    found = [index for index, line in enumerate(unlinked) if search(line)]
    if version.path.lower().endswith((".md", ".markdown", ".mdx")):
        return [_section(version.lines, index, r"#+ ", fenced=True) for index in found]
    if version.path.endswith(".toml"):
        tables = [index for index in found if version.lines[index].startswith("[")]
        return [_section(version.lines, index, r"\[") for index in tables] + [_block(version.lines, i) for i in found]
    return [_block(version.lines, index) for index in found]


def _section(lines: list[str], start: int, heading: str, fenced: bool = False) -> tuple[int, int]:
    """From a line up to the next heading that is not in a code block."""
    in_code = False
    for index in range(start + 1, len(lines)):
        in_code ^= fenced and lines[index].lstrip().startswith("```")
        if not in_code and re.match(heading, lines[index]):
            return start, index - 1
    return start, len(lines) - 1


def _block(lines: list[str], start: int) -> tuple[int, int]:
    """A line with its decorators, what is indented under it, and what closes it."""
    indent = _indent(lines[start])
    first = last = start
    for index in range(start - 1, -1, -1):
        line = lines[index]
        if DECORATOR.match(line) and _indent(line) == indent:
            first = index
        elif line.strip() and _indent(line) <= indent and not line.lstrip().startswith((")", "]")):
            break
    is_open = bool(OPENS_BLOCK.search(lines[start]))  # Then it runs to its closer, past strings at the margin.
    for index in range(start + 1, len(lines)):
        line = lines[index].strip()
        if is_open and not (_indent(lines[index]) == indent and CLOSES_BLOCK.match(line)):
            last = index
            continue
        is_open = False
        if not line or (_indent(lines[index]) <= indent and line.startswith(("#", "//"))):
            continue
        continues = re.match(r"[\]{})>]|- |(end|where|rescue|ensure)\b", line)
        if _indent(lines[index]) < indent or (_indent(lines[index]) == indent and not continues):
            break
        last = index
    return first, last


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


if __name__ == "__main__":
    print(Commit(Path(sys.argv[1]), sys.argv[2]).judge(sys.argv[3:]))
