"""The project's Markdown pages, and the code, links and headings in them."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_MARKDOWN = MarkdownIt("commonmark").enable("table")


def _pages(*patterns):
    return sorted(str(path.relative_to(ROOT)) for pattern in patterns for path in ROOT.glob(pattern))


MANUAL = _pages("README.md", "CONTRIBUTING.md", "model_card.md", "docs/**/*.md", "dataset_builder/**/*.md")
EVERY_PAGE = [*MANUAL, *_pages("CHANGELOG.md", "logo_hallucination/**/*.md")]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def _tokens(page):
    for token in _MARKDOWN.parse(text_of(page)):
        yield token
        yield from token.children or ()


def blocks(page):
    """The language and the text of each code block, in order."""
    return [(token.info, token.content) for token in _tokens(page) if token.type in ("fence", "code_block")]


def inline_code(page):
    return [token.content for token in _tokens(page) if token.type == "code_inline"]


def links(page):
    linking = [token for token in _tokens(page) if token.type in ("link_open", "image")]
    return [token.attrs.get("href") or token.attrs["src"] for token in linking]


def anchors(page):
    """Each heading's anchor, as GitHub makes it."""
    tokens = _MARKDOWN.parse(text_of(page))
    titles = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(child.content for child in title.children) for title in titles]
    return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts]
