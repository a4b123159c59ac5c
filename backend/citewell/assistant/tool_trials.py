"""The tools that reach the knowledge base, outside any question: for an admin to try, or as a plan's step."""

from collections.abc import Sequence

from citewell.assistant.agent.prompts import listed
from citewell.assistant.sources import Sources
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.retrieval.evidence import Hit
from citewell.retrieval.parts import Parts
from citewell.retrieval.retriever import Retriever
from citewell.tools.executor import MAX_RESULT_LENGTH
from citewell.tools.knowledge import KnowledgeTools
from citewell.tools.tool import Tool


class KnowledgeTrials:
    def __init__(self, retriever: Retriever, parts: Parts, settings: SettingsStore) -> None:
        self._retriever = retriever
        self._parts = parts
        self._settings = settings

    async def tool(self, name: str, scope: AccessScope, into: Sources | None = None) -> Tool | None:
        sources, settings = Sources() if into is None else into, await self._settings.read()

        def present(hits: Sequence[Hit]) -> str:
            return listed([sources.add_passage(hit) for hit in hits])

        tools = KnowledgeTools(
            self._retriever, self._parts, scope, settings, present, MAX_RESULT_LENGTH // 2, sources.documents
        )
        return next((tool for tool in tools.all() if tool.spec.name == name), None)
