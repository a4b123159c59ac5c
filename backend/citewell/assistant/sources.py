"""What a written answer may cite, numbered as the model sees it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from msgspec.structs import replace

from citewell.core.answers import Citation, Place
from citewell.core.results import Cell, ResultTable
from citewell.core.text import storable
from citewell.models.chat import ToolCall
from citewell.retrieval.evidence import Hit

_MOST_ROWS_SHOWN = 50
_LONGEST_CELL = 200


@dataclass(frozen=True)
class QueryRows:
    question: str
    table: ResultTable
    shown: list[list[str]]
    """The rows that the model gets, as it gets them."""

    @property
    def text(self) -> str:
        count, is_cut = len(self.table.rows), self.table.is_cut
        extent = f"It gave {count or 'no'} {'row' if count == 1 else 'rows'}."
        if is_cut or len(self.shown) < count:
            extent = (
                f"It gave {'more than ' * is_cut}{count} rows, and only the first {len(self.shown)} are shown here. "
                "Say so, and work out no total from them."
            )
        lines = [" | ".join(cell or "(empty)" for cell in cells) for cells in (self.table.columns, *self.shown)]
        return "\n".join([f"The database ran: {self.table.sql}", f"{extent} The reader gets them as a table.", *lines])


@dataclass(frozen=True)
class Handover:
    """What a plan made of its part of the question."""

    standing: str
    text: str = ""
    """Its markers are the numbers of this run's sources."""
    cited: tuple[int, ...] = ()


@dataclass(frozen=True)
class Source:
    citation: Citation
    """Its quote is the whole text, or a query's SQL."""
    rows: QueryRows | None = None
    call: ToolCall | None = None
    """For a tool's result."""
    ok: bool = True
    """False for the report that an agreed call failed, or that a call was not agreed to."""
    handover: Handover | None = None
    is_excerpt: bool = False
    """Only the stretch of a passage that a plan quoted."""

    @property
    def number(self) -> int:
        return self.citation.number

    @property
    def text(self) -> str:
        return self.rows.text if self.rows else self.citation.quote

    @property
    def title(self) -> str:
        return " > ".join([self.citation.document, *self.citation.heading])


def cite(number: int, hit: Hit, quote: str) -> Citation:
    score = hit.coverage if hit.relevance is None else hit.relevance
    place = list(hit.heading), hit.page, hit.location
    if hit.is_enclosed:
        return Citation(number, hit.document, None, None, None, *place, quote, score)
    return Citation(number, hit.document, hit.document_id, hit.version, hit.chunk_id, *place, quote, score)


def cite_query(number: int, table: ResultTable) -> Citation:
    return Citation(number, table.data_source, None, None, None, [], None, Place(), table.sql, 1.0)


class Sources:
    """Those of one run. A passage keeps its number however often it is found."""

    def __init__(self, documents: set[UUID] | None = None, known: Iterable[Source] = ()) -> None:
        self.documents = set() if documents is None else documents
        """Gains each document that the model is told of."""
        self._all = list(known)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def get(self, number: int) -> Source | None:
        return self._all[number - 1] if 1 <= number <= len(self._all) else None

    def add_passage(self, hit: Hit) -> Source:
        if hit.is_enclosed:
            key = hit.document, hit.page, hit.text
            same = (each for each in self._all if (each.citation.document, each.citation.page, each.text) == key)
            return next(same, None) or self._add(cite(len(self) + 1, hit, hit.text))
        self.documents.add(hit.document_id)
        whole = (source for source in self._all if not source.is_excerpt)
        known = next((source for source in whole if source.citation.chunk_id == hit.chunk_id), None)
        return known or self._add(cite(len(self) + 1, hit, hit.text))

    def add_excerpt(self, citation: Citation) -> Source:
        """What another run cited."""
        same = (source for source in self._all if citation.chunk_id and source.citation.chunk_id == citation.chunk_id)
        if known := next((source for source in same if citation.quote in source.text), None):
            return known
        self._all.append(Source(replace(citation, number=len(self) + 1), is_excerpt=True))
        return self._all[-1]

    def add_text(self, name: str, text: str) -> Source:
        """What is no passage of a document: what an image holds, or the asker's page."""
        return self._add(Citation(len(self) + 1, name, None, None, None, [], None, Place(), text, 1.0))

    def add_result(self, call: ToolCall, text: str, *, ok: bool = True, handover: Handover | None = None) -> Source:
        self._all[-1] = Source(self.add_text(storable(call.name), text).citation, call=call, ok=ok, handover=handover)
        return self._all[-1]

    def add_rows(self, question: str, table: ResultTable, *, length: int) -> Source:
        """The model gets the first rows, in about `length` characters."""
        shown: list[list[str]] = []
        for row in table.rows[:_MOST_ROWS_SHOWN]:
            cells = [_written(cell) for cell in row]
            if (length := length - len(" | ".join(cells))) < 0 and shown:
                break
            shown.append(cells)
        return self._add(cite_query(len(self) + 1, table), QueryRows(question, table, shown))

    def rewritten(self, change: Callable[[str], str]) -> "Sources":
        copy = Sources()
        for source in self._all:
            if rows := source.rows:
                rows = QueryRows(rows.question, rows.table, [[*map(change, cells)] for cells in rows.shown])
            citation = replace(source.citation, quote=change(source.citation.quote))
            copy._all.append(Source(citation, rows, source.call, source.ok))
        return copy

    def _add(self, citation: Citation, rows: QueryRows | None = None) -> Source:
        self._all.append(Source(citation, rows))
        return self._all[-1]


def _written(cell: Cell) -> str:
    if isinstance(cell, float):
        # A sum of floats ends in noise, which a model would copy.
        return f"{Decimal(f'{cell:.15g}'):f}"
    text = "" if cell is None else " ".join(str(cell).split())
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
