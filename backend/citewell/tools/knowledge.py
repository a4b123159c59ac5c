"""The tools that reach the knowledge base, as far as one caller may see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from citewell.core.settings import Settings
from citewell.core.text import typed
from citewell.knowledge.access import AccessScope
from citewell.models.chat import ToolSpec
from citewell.retrieval.evidence import Hit
from citewell.retrieval.gate import admit_for_model
from citewell.retrieval.parts import AmbiguousNameError, Parts
from citewell.retrieval.retriever import Retriever
from citewell.tools.context import ToolContext
from citewell.tools.tool import Tool

_MAX_LENGTH = 1000
SEARCH = ToolSpec(
    "search_knowledge",
    "Search the knowledge base for passages. Use it for a fact that the passages so far do not hold.",
    {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "One short question that stands alone."}},
        "required": ["query"],
    },
)
READ = ToolSpec(
    "read_document",
    "Read a document from its beginning, a part at a time. Use it to summarise or compare whole documents.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The document's name, such as policy.pdf."},
            "part": {"type": "integer", "minimum": 1, "maximum": 1_000_000, "description": "1 unless given."},
        },
        "required": ["name"],
    },
)


@dataclass(frozen=True)
class KnowledgeTools:
    retriever: Retriever
    parts: Parts
    scope: AccessScope
    settings: Settings
    present: Callable[[Sequence[Hit]], str]
    """Makes numbered sources of passages, and writes them out."""
    part_length: int
    """In characters."""
    named: set[UUID]
    """Gains the documents that a result only names."""

    def all(self) -> list[Tool]:
        return [Tool(SEARCH, self._search, retrieves=True), Tool(READ, self._read, retrieves=True)]

    async def _search(self, arguments: dict[str, Any], _: ToolContext) -> str:
        query = typed(arguments["query"], what="query", max_length=_MAX_LENGTH)
        evidence = await self.retriever.find(
            query, earlier=[], scope=self.scope, settings=self.settings, emit=lambda _: None
        )
        admission = admit_for_model(evidence, self.settings)
        if admission.unknown_code:
            return f"No document names {admission.unknown_code}. Do not answer from a similar code."
        return self.present(admission.hits) or "Nothing in the knowledge base is about this."

    async def _read(self, arguments: dict[str, Any], _: ToolContext) -> str:
        name, number = typed(arguments["name"], what="name", max_length=_MAX_LENGTH), int(arguments.get("part", 1))
        try:
            part = await self.parts.read(self.scope, name, number, length=self.part_length)
        except AmbiguousNameError as error:
            self.named.update(error.document_ids)
            raise
        return f"Part {number} of {part.count}.\n\n{self.present(part.hits)}"
