"""Outlines a text with tree-sitter.

The tokens spell out the tree: its leaves, and where each node begins and ends. So an indentation that changes the
meaning changes the tokens, while line breaks, separators, redundant parentheses and the choice of quotes do not.
"""

import re
import sys
import textwrap
from collections import Counter
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from pair.syntax.languages import Language
from pair.syntax.naming import Found, recognize, text_of
from pair.syntax.outline import Definition, Kind, Name, Outline

_COMMENTS = {"comment", "line_comment", "block_comment"}
_DIRECTIVES = (b"//go:", b"#!/")
_DECORATORS = {"attribute_item", "decorator"}  # These stand before a definition's node, and not in it.
_STRINGS = {
    *("string", "string_literal", "raw_string_literal", "interpreted_string_literal", "template_string", "regex"),
    *("char_literal", "character_literal", "rune_literal", "heredoc_body", "quoted_key", "jsx_text"),
    *("single_quote_scalar", "double_quote_scalar", "block_scalar", "preproc_arg"),
}
_PUNCTUATION = {",", ";", "(", ")", "\n", "line_continuation", "empty_statement"}
# In these, the shape of the tree does not tell `a, b` from `a; b`, or `[, b]` from `[b]`.
_PUNCTUATED = {"token_tree", "subscript", "for_statement", "for_clause", "array_pattern", "array_expression", "ERROR"}
_SYNONYMS = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}  # The same, but for parentheses.
_QUOTED = re.compile(r"(?s)([a-zA-Z]*)(\"\"\"|'''|\"|')(.*)\2")
_MACRO_TOKEN = re.compile(r"""(?s)//.*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[^\s\\])""")
_MAX_DEPTH = 200  # Deeper nodes are read as plain text, to stay within Python's stack.
_MAX_VALUE_CHARS = 60


@cache
def _grammar(name: str, function: str) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(import_module(f"tree_sitter_{name}"), function)())


def read_tree(text: str, language: Language) -> Outline:
    outline = Outline(text)
    parser = tree_sitter.Parser(_grammar(language.name, language.grammar_function))
    source = outline.source
    if language.hidden:
        source = re.sub(language.hidden.encode(), lambda found: b" " * len(found[0]), source)
    root = parser.parse(source + b"\n").root_node
    _TreeReader(outline, language).read(root)
    return outline


class _TreeReader:
    """Walks one tree into an outline."""

    def __init__(self, outline: Outline, language: Language) -> None:
        self.outline = outline
        self.language = language
        self.kinds: dict[str, Kind] = dict.fromkeys(language.imports.split(), "imports")
        for kind, node_types in language.definitions.items():
            self.kinds.update(dict.fromkeys(node_types.split(), kind))
        self.wrappers = set(language.wrappers.split())
        self.local = set(language.local.split())
        self.redundant = set(language.redundant.split())
        self.line_at = outline.line_at
        self.brackets: Counter[str] = Counter()
        self.unwrapped: set[int] = set()  # Nodes whose definition began at a wrapper around them.

    def read(self, root: Node) -> None:
        if root.has_error:
            self.outline.error_line = self.line_at(_first_error(root).start_byte)
        self.read_children(root, self.outline.root, False, 0)
        for macro in re.finditer(self.language.hidden.encode(), self.outline.source) if self.language.hidden else ():
            self.outline.add_token(macro[0].decode(), self.line_at(macro.start()))
        self.outline.close(self.outline.root)
        if root.has_error and any(self.brackets[left] != self.brackets[right] for left, right in ("()", "[]", "{}")):
            self.outline.is_unbalanced = True

    def read_children(self, parent: Node, owner: Definition, is_local: bool, depth: int) -> None:
        is_punctuated = parent.type in _PUNCTUATED
        decorators: list[Node] = []
        tail: list[Node] = []
        children = parent.children
        for node in children:
            node_type = node.type
            if node in tail or self.read_prose(node, node_type):
                continue
            if node_type in _DECORATORS and parent.type in ("source_file", "declaration_list", "class_body"):
                decorators.append(node)
                continue
            self.count_bracket(node, node_type, parent)
            if node_type in _PUNCTUATION and not node.is_missing:
                is_trailing_comma = node_type == "," and node in children[-2:] and parent.type != "subscript"
                if not is_punctuated or is_trailing_comma:
                    continue
            nodes, decorators = [*decorators, node], []
            is_candidate = node_type in self.kinds or node_type in self.wrappers
            if is_candidate and (definition := self.define(nodes[0], node, owner, is_local)):
                tail = self.read_definition(definition, nodes, owner, depth + 1)
            else:
                for each in nodes:
                    self.read_node(each, owner, is_local, depth + 1)
        for decorator in decorators:
            self.read_node(decorator, owner, is_local, depth + 1)

    def read_definition(self, definition: Definition, nodes: list[Node], owner: Definition, depth: int) -> list[Node]:
        """Read a definition's nodes, and return those after them that it took too: a heredoc, or Catch2's block."""
        kind = definition.name.kind
        following = nodes[-1].next_named_sibling
        tail = []
        if following and (kind, following.type) in (("test", "compound_statement"), ("constant", "heredoc_body")):
            tail.append(following)
            definition.last_line = self.line_at(following.end_byte - 1)
        self.outline.open(definition, owner)
        for node in nodes + tail:
            self.read_node(node, definition, kind in ("function", "test", "suite"), depth)
        self.outline.close(definition)
        return tail

    def count_bracket(self, node: Node, node_type: str, parent: Node) -> None:
        if len(node_type) == 1 and not node.is_missing:
            self.brackets[node_type] += 1
        elif self.language.name == "ruby" and _is_unmatched_end(node, parent):
            self.outline.is_unbalanced = True
            self.outline.error_line = self.outline.error_line or self.line_at(node.start_byte)

    def read_prose(self, node: Node, node_type: str) -> bool:
        """Keep a comment or a docstring out of the tokens, and say whether the node was one."""
        if node_type in _COMMENTS and not self.outline.source.startswith(_DIRECTIVES, node.start_byte):
            self.outline.comments.append(node.byte_range)
            return True
        if node_type == "expression_statement" and self.language.name == "python":
            children = node.children
            if len(children) == 1 and children[0].type == "string" and text_of(node)[0] not in "fF":
                self.outline.docstrings.append(node.byte_range)
                return True
        return False

    def read_node(self, node: Node, owner: Definition, is_local: bool, depth: int) -> None:
        node_type = node.type
        start, end = node.byte_range
        line = self.line_at(start)
        if node_type in _STRINGS and node.is_named:
            self.outline.strings.append((start, end))
            if token := self.string_token(node_type, text_of(node)):
                is_key = self.outline.tokens[-1:] == ["\0pair"]  # Formatters add and drop the quotes of keys.
                self.outline.add_token(token.removeprefix('string"') if is_key else token, line)
        elif node.child_count == 0 or node_type in _COMMENTS or depth > _MAX_DEPTH:
            self.outline.add_token(self.outline.source[start:end].decode(errors="replace"), line)
        elif node_type in self.redundant:
            self.read_children(node, owner, is_local, depth)
        elif node_type in ("block", "union_type") and (inner := _needlessly_wrapped(node)):
            self.read_node(inner, owner, is_local, depth + 1)
        else:
            is_named_field = node_type == "field" and owner.start == len(self.outline.tokens)
            is_local = is_local or (node_type in self.local and not is_named_field)
            self.outline.add_token(sys.intern("\0" + _SYNONYMS.get(node_type, node_type)), line)
            self.read_children(node, owner, is_local, depth)
            self.outline.add_token("\0", self.outline.token_lines[-1])

    def string_token(self, node_type: str, written: str) -> str:
        """A literal, spelled in a way that a formatter cannot change."""
        if node_type == "jsx_text":
            return " ".join(written.split())
        if node_type == "preproc_arg":
            return " ".join(filter(None, _MACRO_TOKEN.findall(written)))
        if node_type in ("block_scalar", "heredoc_body"):
            header, _, lines = written.partition("\n")
            return header + textwrap.dedent(lines).rstrip()
        quoted = _QUOTED.fullmatch(written)
        if quoted and (self.language.quotes_are_alike or not re.search(r"\\|#[{@$]", written)):
            return node_type + quoted[1].lower() + '"' + re.sub(r"\\(['\"])|(\\.)", r"\1\2", quoted[3])
        return written

    def define(self, first: Node, node: Node, owner: Definition, is_local: bool) -> Definition | None:
        """The definition that spans from `first` to the end of `node`, if there is one worth naming."""
        inner = node
        while inner.type in self.wrappers:
            inside = [child for child in inner.named_children if child.type in self.kinds.keys() | self.wrappers]
            if len(inside) != 1:
                return None
            inner = inside[0]
        if inner.id in self.unwrapped or owner.name.kind in ("test", "imports"):
            return None
        kind = self.kinds[inner.type]
        found = Found(kind, ("",), inner) if kind == "imports" else recognize(inner, kind, self.language)
        if found is None or (is_local and not _counts_in_local_code(found, inner)):
            return None
        first_line = self.line_at(first.start_byte)
        last_line = self.line_at(node.start_byte + len(self.outline.source[slice(*node.byte_range)].rstrip()) - 1)
        line = self.line_at(found.name_node.start_byte)
        if node.has_error and found.kind != "module" and not _is_one_block(self.outline.lines[line - 1 : last_line]):
            return None
        is_stray = owner is self.outline.root and self.outline.lines[line - 1][:1].isspace()
        if self.outline.error_line and is_stray and found.kind == "constant":  # From a function that was misread.
            return None
        self.unwrapped.add(inner.id)

        kind = found.kind
        if kind == "function" and self.language.test_header and owner.name.kind != "function":
            header = self.outline.source[first.start_byte : found.body.start_byte if found.body else node.end_byte]
            if re.search(self.language.test_header, header.decode(errors="replace")):
                kind = "test"
        is_unqualified = owner.name.kind == "file" or (owner.name.kind == "suite" and kind not in ("test", "suite"))
        *within, name = found.parts if is_unqualified else owner.name.parts + found.parts
        definition = Definition(Name(kind, name, tuple(within)), line, first_line, last_line)
        definition.value = _short_value(found.value)
        if found.body:
            definition.body = found.body.byte_range
        elif kind == "function" and self.language.name in ("ruby", "lua"):  # An empty body has no node in these.
            definition.body = (node.end_byte, node.end_byte)
        return definition


def _counts_in_local_code(found: Found, node: Node) -> bool:
    """Inside a function, only tests and functions that are declared by name stand on their own."""
    if found.kind in ("test", "suite"):
        return True
    if found.kind != "function" or found.body is None:
        return False
    is_assigned = "assignment" in node.type
    is_inline_method = node.parent is not None and node.parent.type in ("object", "class_body", "compound_statement")
    return not is_inline_method and (len(found.parts) > 1 or not is_assigned)


def _needlessly_wrapped(node: Node) -> Node | None:
    """The type after TypeScript's leading `|`, or the one expression in the braces of a Rust closure or match arm."""
    if node.type == "union_type":
        return node.child(1) if node.child_count == 2 else None
    is_optional = node.parent is not None and node.parent.type in ("closure_expression", "match_arm")
    inner = node.child(1) if is_optional and node.child_count == 3 else None
    if inner and inner.type == "expression_statement":  # An `if` or a `match`, unless it has a `;` too.
        return inner.child(0) if inner.child_count == 1 else None
    return inner if inner and inner.type not in _COMMENTS else None


def _short_value(node: Node | None) -> str | None:
    written = text_of(node).strip()
    if node is None or node.type in ("block_node", "heredoc_beginning") or node.has_error:
        return None
    if node.type == "preproc_arg":
        written = re.sub(r'\s*//[^"]*$', "", written)
    return written if len(written) <= _MAX_VALUE_CHARS and "\n" not in written else None


def _is_one_block(lines: list[str]) -> bool:
    """Whether indentation bears out the extent of a definition. After an error, a parser may run on into the next."""
    indent = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    outer = [line.strip() for line in lines[1:-1] if line[: indent + 1].strip()]
    return all(re.match(r"[{)#/*]|[\w ]+:(\s*/[/*].*)?$", line) for line in outer)


def _is_unmatched_end(node: Node, parent: Node) -> bool:
    """Whether Ruby lacks an `end` here, or has one too many, which its grammar takes for a variable."""
    if node.type == "end":
        return node.is_missing
    if node.type == "identifier":
        return parent.type in ("program", "ERROR") and node.text == b"end"
    return parent.is_error and node.type in ("def", "class", "module", "do")


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node
