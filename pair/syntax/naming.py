"""Decides whether a node of a syntax tree defines something, and by what name."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from pair.syntax.languages import Language
from pair.syntax.outline import Kind

_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function", "function_definition", "lambda"}
_FIELDS = {"field_declaration", "field_definition", "public_field_definition", "enumerator"}
_TEST_MACRO = re.compile(r"(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)\s*\)")
_SUITE_CALL = re.compile(r"describe|context|suite|feature")
_REQUIRE = re.compile(r"require(_relative)?\b\s*\(?\s*['\"][^'\"]*['\"]\)?[\w.]*")
_NAME = re.compile(r"[\w$#@~]+[?!=]?|operator\b.+")


@dataclass(frozen=True)
class Found:
    """A definition in a tree. `parts` has more than one name when the source qualifies it, as in `Socket::close`."""

    kind: Kind
    parts: tuple[str, ...]
    name_node: Node
    value: Node | None = None
    body: Node | None = None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def recognize(node: Node, kind: Kind, language: Language) -> Found | None:
    """What a node defines, given the kind that the table of languages has for its type."""
    if kind == "test":
        return _test_call(node, language)
    if kind == "key":
        return _key(node, language)
    if node.type == "function_expression" and node.parent and node.parent.type != "arguments":
        return None  # It goes by the name that it is assigned to.
    return _declaration(node, kind)


def _declaration(node: Node, kind: Kind) -> Found | None:
    name_node = _field(node, "name", "declarator", "left", "property", "type")
    value = _field(node, "value", "right", "default_value")
    body = _field(node, "body")
    if node.type == "assignment_statement":  # Lua has a list on each side.
        name_node, value = node.named_children[0], node.named_children[-1].named_child(0)
    if name_node is None:
        return None
    if macro := _TEST_MACRO.fullmatch(text_of(name_node)):
        return Found("test", (".".join(macro.groups()),), name_node, body=body)

    # C wraps a name in declarators: `*name(int) = value`.
    while name_node.type.endswith("declarator"):
        if name_node.type == "function_declarator" and kind == "constant":
            kind = "function"
        value = _field(name_node, "value") or value
        name_node = _field(name_node, "declarator", "name") or name_node.named_children[-1]

    if _REQUIRE.fullmatch(text_of(value)) or (node.type == "mod_item" and not body):
        return Found("imports", ("",), node)
    if node.type.endswith("_specifier") and not body:  # `struct point origin;` only uses the type.
        return None
    if kind == "constant" and not value and (node.type in _FIELDS or node.type == "preproc_def"):
        return None
    if kind == "constant" and value and value.type in _FUNCTION_VALUES:
        kind, body = "function", _field(value, "body")
    parts = _name_parts(node, name_node)
    if not parts or (kind == "function" and _is_misread_macro(node, parts[-1])):
        return None
    return Found(kind, parts, name_node, value if kind == "constant" else None, body)


def _field(node: Node, *names: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _name_parts(node: Node, name_node: Node) -> tuple[str, ...]:
    """The names in `List<T>::push` or `Socket.prototype.close`. There are none in a pattern such as `[a, b]`."""
    written = text_of(name_node)
    if node.type in ("method", "singleton_method"):  # Ruby's may be operators.
        return (written,)
    if receiver := node.child_by_field_name("receiver"):
        written = re.sub(r"\[.*\]|[()*]", " ", text_of(receiver)).strip().rpartition(" ")[2] + "." + written
    if "operator" not in written:
        written = re.sub(r"(?s)<.*>|^&('\w+ )?(mut )?", "", written)
    written = re.sub(r"^(module\.)?exports\.|^(this|self)\.|\.prototype(?=\.)", "", written)
    parts = tuple(re.split(r"\s*[.:]+\s*", written))
    return parts if all(map(_NAME.fullmatch, parts)) and parts != ("_",) else ()


def _is_misread_macro(node: Node, name: str) -> bool:
    """Whether C's grammar took a use of a macro for a function, as in `class EXPORT Table {` or `f() LOCKED(m);`."""
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return False
    return "(" not in text_of(declarator) or (name.isupper() and len(name) > 2) or name.startswith("__attr")


def _key(node: Node, language: Language) -> Found | None:
    key, value = _field(node, "key", "name"), _field(node, "value")
    if language.name == "toml":
        key, *rest = (child for child in node.named_children if child.type != "comment")
        value = rest[0] if rest and node.type == "pair" else None
    if key is None or text_of(node if language.name == "lua" else key).startswith("["):  # The key is computed.
        return None
    written = re.findall(r"\"[^\"]*\"|'[^']*'|[^.\s]+", text_of(key)) if key.type == "dotted_key" else [text_of(key)]
    parts = tuple(part.strip("\"'") or part for part in written)
    if value and value.type in _FUNCTION_VALUES:
        return Found("function", parts, key)
    return Found("key", parts, key, value)


def _test_call(node: Node, language: Language) -> Found | None:
    """Reads a call such as `it("reconnects", ...)`. A call of `require` is an import."""
    callee, arguments = _field(node, "function", "method", "name"), _field(node, "arguments")
    if callee is None or arguments is None or not arguments.named_children:
        return None
    called = text_of(callee)
    if called.startswith("require") and _REQUIRE.fullmatch(text_of(node)):
        return Found("imports", ("",), node)
    if not re.fullmatch(language.test_call, called) or text_of(_field(node, "receiver")) not in ("", "RSpec"):
        return None
    title, *others = arguments.named_children
    kind: Kind = "suite" if _SUITE_CALL.search(called.partition("(")[0]) else "test"
    is_titled = "string" in title.type or (kind == "suite" and title.type in ("constant", "scope_resolution"))
    has_body = bool(others or _field(node, "block")) or called.isupper()
    if not (is_titled and has_body):
        return None
    written = text_of(title)
    if written[0] in "\"'`":
        written = re.sub(r"\\(['\"`\\])", r"\1", written[1:-1])
    body = _field(others[-1], "body") if others else None
    return Found(kind, (" ".join(written.split()) or '""',), title, body=body)
