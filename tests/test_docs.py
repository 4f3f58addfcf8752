"""Every link of the manual leads somewhere, and so does every mention of one of its pages in the source."""

import re
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[1]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), CHECKOUT / "tests/recordings/README.md"]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The headings, as GitHub spells them in an address."""
    tokens = tokens_of(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in inline)):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors_of(target))):
            yield link


def test_every_link_and_anchor_resolves():
    assert len(PAGES) > 30
    assert [f"{page.relative_to(CHECKOUT)}: {link}" for page in PAGES for link in broken_links(page)] == []


@pytest.mark.parametrize("link", ["gone.md", "#gone", "page.md#gone"])
def test_a_broken_link_is_noticed(tmp_path, link):
    page = tmp_path / "page.md"
    page.write_text(f"# The `first` step\n\n| A |\n| --- |\n| [good](page.md#the-first-step) [bad]({link}) |\n")
    assert list(broken_links(page)) == [link]


def test_the_source_names_only_pages_that_exist():
    patterns = ("pair/**/*.py", "nvim/**/*.lua", "nvim/doc/*.txt", "scripts/*", "tests/test_*.py")
    files = [file for pattern in patterns for file in CHECKOUT.glob(pattern) if file.is_file()]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text(encoding="utf-8"))}
    assert named
    assert [name for name in named if not (CHECKOUT / name).is_file()] == []
