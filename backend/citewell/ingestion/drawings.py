"""Charts and SmartArt, which Word and PowerPoint both keep in parts of their own."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from citewell.ingestion.blocks import ListItem, Paragraph, Table
from citewell.ingestion.flow import Piece, tidy
from citewell.ingestion.xml_parts import Element, Package, attribute, child, nearest, tag

_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_DAY_ZERO = date(1899, 12, 30)
_LAST_DAY = (date.max - _DAY_ZERO).days


def drawn_text(paragraph: Element) -> str:
    return tidy("".join("\n" if tag(run) == "br" else run.text or "" for run in nearest(paragraph, "t", "br")))


def linked_pieces(link: Element, package: Package, relations: Mapping[str, tuple[str, str]]) -> Iterator[Piece]:
    """`link` is a `chart`, or a diagram's `relIds`."""
    kind, part = relations.get(attribute(link, "id") or attribute(link, "dm") or "", ("", ""))
    if kind == "chart":
        yield from _chart(package.xml(part))
    elif kind == "diagramData":
        yield from map(ListItem, filter(None, map(drawn_text, nearest(package.xml(part), "p"))))


def _chart(chart: Element) -> Iterator[Piece]:
    titles = (" ".join(map(drawn_text, nearest(title, "p"))).strip() for title in nearest(chart, "title"))
    if caption := "; ".join(filter(None, titles)):
        yield Paragraph(caption)
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(nearest(chart, "ser")):
        label = child(series, "tx")
        names.append("" if label is None else tidy(" ".join(value.text or "" for value in nearest(label, "v"))))
        categories = _points(child(series, "cat")) or _points(child(series, "xVal"))
        for index, value in (_points(child(series, "val")) or _points(child(series, "yVal"))).items():
            rows.setdefault((index, categories.get(index, str(index + 1))), {})[column] = value
    if rows:
        columns = range(len(names))
        yield Table(("", *names), tuple((key[1], *(rows[key].get(at, "") for at in columns)) for key in sorted(rows)))


def _points(values: Element | None) -> dict[int, str]:
    if values is None:
        return {}
    code = values.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    # Categories in several levels give one index more than once, the innermost first.
    for point in nearest(values, "pt"):
        index, text = int(point.get("idx", "0")), tidy(point.findtext("{*}v") or "")
        if code is not None and _NUMBER.fullmatch(text):
            text = _shown(float(text), _LITERAL.sub("", code).lower())
        points[index] = f"{text} {points.get(index, '')}".strip()
    return points


def _shown(number: float, code: str) -> str:
    if "%" in code:
        return f"{number * 100:.12g}%"
    if ("y" in code or "d" in code) and 0 < number < _LAST_DAY:
        return (_DAY_ZERO + timedelta(days=number)).isoformat()
    return f"{number:.15g}"
