"""What a written answer may cite, numbered as the model sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from citewell.core.answers import Citation, Place
from citewell.retrieval.evidence import Hit


@dataclass(frozen=True)
class Source:
    citation: Citation
    """Its quote is the whole text."""

    @property
    def number(self) -> int:
        return self.citation.number

    @property
    def text(self) -> str:
        return self.citation.quote

    @property
    def title(self) -> str:
        return " > ".join([self.citation.document, *self.citation.heading])


def cite(number: int, hit: Hit, quote: str) -> Citation:
    score = hit.coverage if hit.relevance is None else hit.relevance
    place = list(hit.heading), hit.page, hit.location
    return Citation(number, hit.document, hit.document_id, hit.version, hit.chunk_id, *place, quote, score)


class Sources:
    """Those of one run. A passage keeps its number however often it is found."""

    def __init__(self) -> None:
        self._all: list[Source] = []

    def __iter__(self) -> Iterator[Source]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def get(self, number: int) -> Source | None:
        return self._all[number - 1] if 1 <= number <= len(self._all) else None

    def add_passage(self, hit: Hit) -> Source:
        known = next((source for source in self._all if source.citation.chunk_id == hit.chunk_id), None)
        return known or self._add(cite(len(self) + 1, hit, hit.text))

    def add_text(self, name: str, text: str) -> Source:
        """What is no passage of a document: a tool's result, or what an image holds."""
        return self._add(Citation(len(self) + 1, name, None, None, None, [], None, Place(), text, 1.0))

    def rewritten(self, change: Callable[[str], str]) -> "Sources":
        copy = Sources()
        for source in self._all:
            copy._add(replace(source.citation, quote=change(source.text)))
        return copy

    def _add(self, citation: Citation) -> Source:
        self._all.append(Source(citation))
        return self._all[-1]
