"""A retrieval benchmark in BEIR's layout."""

import gzip
import hashlib
import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from citewell.core.errors import InvalidInputError
from citewell.core.text import storable

_PLAIN_ID = re.compile(r"[\w-]{1,100}", re.ASCII)

Judgements = dict[str, dict[str, int]]


class _Entry(msgspec.Struct):
    id: str | int = msgspec.field(name="_id")
    text: str | None
    title: str | None = None


@dataclass(frozen=True)
class Benchmark:
    corpus: Path
    queries: dict[str, str]
    """Only those with a relevant document."""
    judgements: Judgements
    """By query, the grade of each relevant document under its file's name."""

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each document's name and content. An empty one is left out, and so is never found."""
        for entry in _entries(self.corpus):
            if page := _as_page(entry.title or "", entry.text or ""):
                yield _file_name(str(entry.id)), page


def is_benchmark(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in ("corpus.jsonl*", "queries*.jsonl*", "qrels*"))


def read_benchmark(folder: Path, split: str | None = None) -> Benchmark:
    tail = f"-{split}" if split else ""
    corpus = _first_of(folder, "corpus.jsonl")
    texts = _first_of(folder, f"queries{tail}.jsonl", "queries.jsonl")
    qrels = _first_of(folder, f"qrels{tail}.tsv", f"qrels/{split or 'test'}.tsv")
    judgements = _judgements(qrels)
    queries = {str(each.id): each.text or "" for each in _entries(texts) if str(each.id) in judgements}
    if not queries:
        raise InvalidInputError(f"No query in {texts} has a relevant document in {qrels}. Check that their ids agree.")
    names = {_file_name(str(each.id)) for each in _entries(corpus)}
    if not any(name in names for query in queries for name in judgements[query]):
        raise InvalidInputError(f"No relevant document of {qrels} is in {corpus}. Check that their ids agree.")
    return Benchmark(corpus, queries, judgements)


def _first_of(folder: Path, *names: str) -> Path:
    for path in (folder / f"{name}{ending}" for name in names for ending in ("", ".gz")):
        if path.is_file():
            return path
    raise InvalidInputError(f"{folder} has no {' or '.join(dict.fromkeys(names))}, which BEIR's layout needs.")


def _judgements(path: Path) -> Judgements:
    judgements: Judgements = {}
    for place, (number, line) in enumerate(_lines(path)):
        cells = [cell.strip().strip('"') for cell in (line.strip().split("\t") if "\t" in line else line.split())]
        try:
            # TREC's own layout has a fourth column, in second place, that means nothing.
            query, document, score = cells[:1] + cells[2:] if len(cells) == 4 else cells
            if (grade := int(float(score))) > 0:
                judgements.setdefault(query, {})[_file_name(document)] = grade
        except (ValueError, OverflowError):
            if place or any(cell.isdigit() for cell in cells):
                raise InvalidInputError(
                    f"Line {number} of {path} is not a query's id, a document's id and a score, with tabs between."
                ) from None
    return judgements


def _entries(path: Path) -> Iterator[_Entry]:
    for number, line in _lines(path):
        try:
            yield msgspec.json.decode(line, type=_Entry)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InvalidInputError(f"Line {number} of {path} needs an `_id` and a `text`: {error}.") from None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InvalidInputError(f"{path} cannot be read as UTF-8 text: {error}.") from None


def _file_name(document_id: str) -> str:
    is_plain = _PLAIN_ID.fullmatch(document_id)
    return f"{document_id if is_plain else hashlib.sha256(document_id.encode()).hexdigest()}.html"


def _as_page(title: str, text: str) -> bytes:
    """HTML, because it marks a title and still takes every character of the text as it is."""
    title, text = (html.escape(storable(each).strip()) for each in (title, text))
    if not (title or text):
        return b""
    heading = f"<h1>{title}</h1>" if title and text else ""
    paragraphs = "".join(f"<p>{each}</p>" for each in re.split(r"\n\s*\n", text or title))
    return f'<!doctype html><meta charset="utf-8">{heading}{paragraphs}'.encode("utf-8-sig")
