"""An answer's Markdown as rows, with its code highlighted."""

import functools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pygments import token
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from pair.ui.chat.places import underlined
from pair.ui.chat.rows import BAR, Row, Span, code_rows, columns, hung, split_lines, wrap

# In talk about code, `handlers[kind](event)`, `List<T>`, `\.` and `&amp;` mean themselves.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).disable(
    ["link", "image", "reference", "autolink", "escape", "entity", "lheading"]
)
_TOKEN_STYLES = (
    (token.Comment.Preproc, "keyword"),
    (token.Comment, "dim"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Builtin, "name"),
    (token.Name.Decorator, "name"),
    (token.Name.Tag, "name"),
    (token.Generic.Inserted, "good"),
    (token.Generic.Deleted, "bad"),
    (token.Generic.Subheading, "accent"),
    (token.Generic.Prompt, "dim"),
)
_CODE_BEFORE_BOLD = re.compile(r"([\w/*.)\]]|\w\(|\b(char|int|void|float|double) )$", re.ASCII)
_CODE_AFTER_BOLD = re.compile(r"[\w/*]|\.\w", re.ASCII)
_CODE_INSIDE_BOLD = re.compile(r"^([/*.]|kw|argv\b)|[/*]$")
# Some lexers take quadratic time, and a block is highlighted again with every piece of it that streams in.
_HIGHLIGHTED_CHARS = 20_000


def markdown_rows(text: str, width: int) -> list[Row]:
    try:
        return _blocks(SyntaxTreeNode(_PARSER.parse(text)), width)
    except RecursionError:
        # A model stuck in a loop can nest emphasis thousands deep.
        return wrap([("", text)], width)


def code_blocks(text: str) -> list[str]:
    return [found.content.rstrip("\n") for found in _PARSER.parse(text) if found.type in ("fence", "code_block")]


def _blocks(parent: SyntaxTreeNode, width: int) -> list[Row]:
    rows: list[Row] = []
    for node in parent.children:
        if rows and parent.type != "list_item":
            rows.append([])
        rows += _block(node, width)
    return rows or [[]]


def _block(node: SyntaxTreeNode, width: int) -> list[Row]:
    match node.type:
        case "fence" | "code_block":
            language = next(iter(node.info.lower().split()), "")
            lines = _highlighted(node.content.rstrip("\n"), language)
            return [row for line in lines for row in code_rows(line, width)]
        case "bullet_list" | "ordered_list":
            marks = [f"{item.info}. " if item.info else "• " for item in node.children]
            return [
                row
                for mark, item in zip(marks, node.children, strict=True)
                for row in hung([("accent", mark)], _blocks(item, width - columns(mark)))
            ]
        case "blockquote":
            return hung(BAR, _blocks(node, width - 2), BAR)
        case "hr":
            return [[("dim", "─" * min(width, 24))]]
        case _:
            return wrap(_inline(node, "strong" if node.type == "heading" else ""), width)


def _inline(parent: SyntaxTreeNode, style: str) -> Iterator[Span]:
    for node in parent.children:
        match node.type:
            case "text":
                yield from underlined(node.content, style)
            case "code_inline":
                yield "code", node.content
            case "softbreak" | "hardbreak":
                yield style, "\n"
            case "strong" if _is_bold_prose(node):
                yield from _inline(node, "strong")
            case "strong" | "em":
                # Single marks always show, since `*a b*` may as well be two globs.
                yield from ((style, node.markup), *_inline(node, style), (style, node.markup))
            case _:
                yield from _inline(node, style)


def _is_bold_prose(strong: SyntaxTreeNode) -> bool:
    """False where the marks are code, as in `__init__`, `2**8 or 3**2`, `**/a b/**` and `char **v, int** w`."""
    before, after = (
        near.content if near and near.type == "text" else "" for near in (strong.previous_sibling, strong.next_sibling)
    )
    inside = "".join(node.content for node in strong.walk() if node.type in ("text", "code_inline"))
    return strong.markup == "**" and not (
        _CODE_BEFORE_BOLD.search(before) or _CODE_AFTER_BOLD.match(after) or _CODE_INSIDE_BOLD.search(inside)
    )


@functools.lru_cache(maxsize=64)
def _highlighted(code: str, language: str) -> list[Row]:
    try:
        lexer = get_lexer_by_name(language if language and len(code) <= _HIGHLIGHTED_CHARS else "text", stripnl=False)
    except ClassNotFound:
        return split_lines([("", code)])
    spans = (
        (next((style for family, style in _TOKEN_STYLES if token.is_token_subtype(kind, family)), ""), text)
        for kind, text in lexer.get_tokens(code)
    )
    return split_lines(spans)[: code.count("\n") + 1]
