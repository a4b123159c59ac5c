"""What makes a Word paragraph a heading or a list item, and the number that Word draws before it."""

import re
from collections.abc import Iterator
from itertools import islice

from citewell.ingestion.blocks import Heading, ListItem, Paragraph
from citewell.ingestion.flow import Piece, whole_number
from citewell.ingestion.xml_parts import Element, attribute, child, nearest

_HEADING = re.compile(r"heading ([1-9])")
_CONTENTS = re.compile(r"toc [1-9]")
_PLACEHOLDER = re.compile(r"%([1-9])")
_LONGEST_ANCESTRY = 20
_BODY_LEVEL = 9
_ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def value(element: Element | None, *path: str) -> str | None:
    return attribute(child(element, *path), "val")


class Styles:
    """Counts list items, so it must be given the paragraphs in order."""

    def __init__(self, definitions: list[Element]) -> None:
        """`definitions` are the roots of the styles part and the numbering part."""

        def by_id(name: str, key: str) -> dict[str | None, Element]:
            return {attribute(found, key): found for root in definitions for found in nearest(root, name)}

        self._styles = by_id("style", "styleId")
        self._lists = by_id("num", "numId")
        self._schemes = by_id("abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[str | None] = set()

    def piece(self, paragraph: Element, text: str) -> Piece | None:
        chain = [paragraph, *islice(self._ancestry(value(paragraph, "pPr", "pStyle")), _LONGEST_ANCESTRY)]

        def setting(*path: str) -> str | None:
            return next(filter(None, (value(holder, "pPr", *path) for holder in chain)), None)

        name = (value(chain[1], "name") or "").lower() if len(chain) > 1 else ""
        if _CONTENTS.fullmatch(name):
            return None
        if name == "title":
            return Heading(text, 0)
        depth = whole_number(setting("numPr", "ilvl"), 0)
        label = self._label(setting("numPr", "numId"), depth)
        labelled = f"{label} {text}" if label else text
        heading = _HEADING.fullmatch(name)
        level = int(heading[1]) - 1 if heading else whole_number(setting("outlineLvl"), _BODY_LEVEL)
        if level < _BODY_LEVEL:
            return Heading(labelled, level + 1)
        if label is None:
            return Paragraph(text)
        return (
            ListItem(text, int(label[:-1]), depth) if re.fullmatch(r"\d+\.", label) else ListItem(labelled, None, depth)
        )

    def _ancestry(self, name: str | None) -> Iterator[Element]:
        while name and (style := self._styles.get(name)) is not None:
            yield style
            name = value(style, "basedOn")

    def _label(self, list_id: str | None, depth: int) -> str | None:
        """Empty for a bullet, and None outside a list."""
        if list_id is None or (instance := self._lists.get(list_id)) is None:
            return None
        scheme_id = value(instance, "abstractNumId")
        scheme = self._schemes.get(scheme_id)
        levels = {} if scheme is None else {_depth(level): level for level in scheme.iterchildren("{*}lvl")}
        counts = self._counts.setdefault(scheme_id, {})
        if list_id not in self._begun:
            self._begun.add(list_id)
            for override in instance.iterchildren("{*}lvlOverride"):
                if start := value(override, "startOverride"):
                    counts[_depth(override)] = whole_number(start, 1) - 1
        counts[depth] = counts.get(depth, whole_number(value(levels.get(depth), "start"), 1) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        if value(levels.get(depth), "numFmt") in ("bullet", None):
            return ""

        def numeral(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            return _numeral(counts.get(level, 1), value(levels.get(level), "numFmt") or "")

        return _PLACEHOLDER.sub(numeral, value(levels.get(depth), "lvlText") or "").strip()


def _depth(level: Element) -> int:
    return whole_number(attribute(level, "ilvl"), 0)


def _numeral(number: int, style: str) -> str:
    if style.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 0 < number < 40:
        text = "x" * (number // 10) + _ROMAN_ONES[number % 10]
    else:
        text = str(number)
    return text.upper() if style.startswith("upper") else text
