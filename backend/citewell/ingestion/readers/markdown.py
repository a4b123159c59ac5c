"""Markdown, read as the page that it would become."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt

from citewell.ingestion.blocks import Block, Heading
from citewell.ingestion.characters import clean, decode
from citewell.ingestion.formats import Source
from citewell.ingestion.markup import BlockParser

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(?=\s*(?:#.*\n\s*)*[\w\"'-]+ *[:=])(?P<fields>(?:.*\n){1,500}?)\1 *(?:\n|\Z)"
)
_TITLE = re.compile(r"^title *[:=](.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)

# Site generators fill these in before the Markdown is read; left there, their spaces would break the link.
_TEMPLATE_IN_TARGET = re.compile(r"(\]\(|\]: )[^\s(){]{0,200}(?:\{[{%][^{}\n]{1,300}[%}]\}\}?[^\s(){]{0,200})+")
_CODE_OR_TEMPLATE = re.compile(
    r"(?P<code>`+[^`]{1,500}`+)|\{%[^%]{0,1000}%\}|\{\{[<%].{0,1000}?[>%]\}\}"
    r"|\{:[^{}\n]{1,200}\}|\{#[\w-]+\}|\{# [^{}]{0,1000} #\}"
)
_TEMPLATE_LABEL = re.compile(r"\{%-? *(?!include|render|extends|page|link|if|when)\w+ +\"([^\"/.]+)\" *-?%\}")

# The inline parser takes quadratic time on one endless paragraph.
_STRETCH = re.compile(r".{1,20000}(?:\s|\Z)|.{1,20000}", re.DOTALL)


def read(source: Source) -> Iterator[Block]:
    text = decode(source)
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        if title := _title(front_matter["fields"]):
            yield Heading(title, level=0)
    # Through HTML, so that tags written by hand (a table, a heading, a comment) are read like their Markdown twins.
    parser = BlockParser()
    for html in _render(_TEMPLATE_IN_TARGET.sub(r"\1#", text)):
        parser.feed(html)
    parser.close()
    yield from parser.blocks


def _title(fields: str) -> str:
    """Only the title is parsed, so that a slip in another field does not cost it."""
    if not (field := _TITLE.search(fields)):
        return ""
    try:
        title = yaml.load(field[1], yaml.BaseLoader)
    except yaml.YAMLError:
        title = None
    return clean(title if isinstance(title, str) else field[1]).strip()


def _render(text: str) -> Iterator[str]:
    """Inline text is parsed a stretch at a time: a large file's whole tree would not fit in memory."""
    options = {"maxNesting": 100}
    outline = MarkdownIt("commonmark", options).enable("table").disable(["inline", "text_join"])
    inline = MarkdownIt("commonmark", options).enable("strikethrough")
    references: dict[str, Any] = {}
    for token in outline.parse(text, references):
        if token.type == "inline":
            for stretch in _STRETCH.finditer(_without_templates(token.content)):
                yield inline.renderInline(stretch[0], references) + " " * stretch[0][-1].isspace()
        elif token.type == "html_block":
            yield _without_templates(token.content)
        else:
            yield outline.renderer.render([token], outline.options, references)


def _without_templates(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        # A tag with one plain label, such as {% channel "payroll" %}, puts that label on the page.
        label = _TEMPLATE_LABEL.fullmatch(found[0])
        return found["code"] or (label[1] if label else "")

    return _CODE_OR_TEMPLATE.sub(shown, text) if "{" in text else text
