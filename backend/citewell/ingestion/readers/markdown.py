"""Markdown, read as the page that it would become."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewell.ingestion.blocks import Block, Heading, Paragraph
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source
from citewell.ingestion.markup import html_blocks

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

_SWALLOWING = re.compile(
    r"<(script|style|template|svg|title|textarea|xmp|iframe|noembed|noframes|plaintext)(?=[\s>])", re.IGNORECASE
)
_END_TAG = re.compile(r"</([\w-]+)")
# Any other tag without attributes or an end is not HTML but a placeholder, as in "git clone <repository>".
_PLACEHOLDER = re.compile(r"<([A-Za-z][^\s<>=/]*+)[^<>=]*+>")
_COMMON_TAG = re.compile(
    r"h[1-6]|p|div|pre|hr|br|blockquote|details|summary|dl|dt|dd|center|ul|ol|li|table|thead|tbody|tr|td|th"
    r"|a|b|code|col|em|i|img|s|span|strong|sub|sup|u|wbr"
)
# Text without these needs no inline parser, which is the slowest step.
_INLINE_MARKUP = re.compile(r"[\\`*_\[<>&~]|  \n")

# The inline parser takes quadratic time on one endless paragraph.
_STRETCH = re.compile(r".{1,20000}(?:\s|\Z)|.{1,20000}", re.DOTALL)

_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]{1,999}\]: .*", re.MULTILINE)
_OPENING_LINES = {"table_open": 2, "fence": 1}


def read(source: Source) -> Iterator[Block]:
    pieces = [_TEMPLATE_IN_TARGET.sub(r"\1#", piece) for piece in decode(source)]
    if pieces and (front_matter := _FRONT_MATTER.match(pieces[0])):
        pieces[0] = pieces[0][front_matter.end() :]
        if title := _title(front_matter["fields"], source.name):
            yield Heading(title, level=0)
    # Through HTML, so that tags written by hand (a table, a heading, a comment) are read like their Markdown twins.
    closed = {tag.lower() for piece in pieces for tag in _END_TAG.findall(piece)}
    yield from html_blocks((_with_unclosed_as_text(html, closed) for html in _render(pieces)), name=source.name)


def _with_unclosed_as_text(html: str, closed: set[str]) -> str:
    """A placeholder such as <title>, or a comment that never ends, would swallow the rest of the file."""
    if "<" not in html:
        return html
    html = _PLACEHOLDER.sub(lambda tag: tag[0] if _is_markup(tag[1].lower(), closed) else f"&lt;{tag[0][1:]}", html)
    before, end, after = html.rpartition("-->")
    html = before + end + after.replace("<!--", "&lt;!--")
    return _SWALLOWING.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}", html)


def _is_markup(tag: str, closed: set[str]) -> bool:
    return tag in closed or _COMMON_TAG.fullmatch(tag) is not None


def _title(fields: str, name: str) -> str:
    """Only the title is parsed, so that a slip in another field does not cost it."""
    if not (field := _TITLE.search(fields)):
        return ""
    try:
        title = yaml.load(field[1], yaml.BaseLoader)
    except yaml.YAMLError:
        title = None
    html = title if isinstance(title, str) else field[1]
    blocks = html_blocks([_with_unclosed_as_text(html, set(_END_TAG.findall(html)))], name=name)
    return " ".join(block.text for block in blocks if isinstance(block, Paragraph))


def _render(pieces: list[str]) -> Iterator[str]:
    options = {"maxNesting": 100}
    outline = MarkdownIt("commonmark", options).enable("table").disable(["inline", "text_join"])
    inline = MarkdownIt("commonmark", options).enable("strikethrough")
    # Link targets are dropped, so checking and encoding them would be wasted.
    inline.normalizeLink = str  # type: ignore[assignment,method-assign]
    references: dict[str, Any] = {}
    for token in _tokens(pieces, outline, references):
        if token.type == "inline" and "{" not in token.content and not _INLINE_MARKUP.search(token.content):
            yield token.content
        elif token.type == "inline":
            for stretch in _STRETCH.finditer(_without_templates(token.content)):
                yield inline.renderInline(stretch[0], references) + " " * stretch[0][-1].isspace()
        elif token.type == "html_block":
            yield _without_templates(token.content)
        else:
            yield outline.renderer.render([token], outline.options, references)


def _tokens(pieces: list[str], outline: MarkdownIt, references: dict[str, Any]) -> Iterator[Token]:
    """A piece at a time: a large file's whole tree would not fit in memory."""
    # A link may be defined in a later piece than the one that uses it.
    for piece in pieces[1:]:
        for definition in _DEFINITION.findall(piece):
            outline.parse(definition, references)
    carried = ""
    for number, piece in enumerate(pieces, start=1):
        window, carried = carried + piece, ""
        tokens = outline.parse(window, references)
        blocks = [(index, token.map) for index, token in enumerate(tokens) if token.level == 0 and token.map]
        if number < len(pieces) and blocks:
            index, (first_line, end_line) = blocks[-1]
            lines = window.split("\n")
            if index:
                # The last block may go on, so it is read again with the next window.
                tokens, carried = tokens[:index], "\n".join(lines[first_line:])
            elif end_line == len(lines) - 1:
                # One block fills the window. What follows needs its header, or its opening fence, once more.
                opening = lines[first_line : first_line + _OPENING_LINES.get(tokens[0].type, 0)]
                carried = "".join(f"{line}\n" for line in opening)
        yield from tokens


def _without_templates(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        # A tag with one plain label, such as {% channel "payroll" %}, puts that label on the page.
        label = _TEMPLATE_LABEL.fullmatch(found[0])
        return found["code"] or (label[1] if label else "")

    return _CODE_OR_TEMPLATE.sub(shown, text) if "{" in text else text
