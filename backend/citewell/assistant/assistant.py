"""The one way from a question to an answer, whatever the channel."""

import re
from functools import partial
from uuid import UUID

from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.small_talk import small_talk
from citewell.core.answers import Reply
from citewell.core.events import SourceEvent, TokenEvent
from citewell.core.text import typed
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.retrieval.evidence import Hit, Turn
from citewell.retrieval.retriever import Retriever
from citewell.runs.callers import Caller
from citewell.runs.conversations import Conversations
from citewell.runs.live import LiveRun
from citewell.runs.records import Records
from citewell.runs.runs import Runs

MAX_QUESTION_LENGTH = 4000
_TURNS_REMEMBERED = 8


class Assistant:
    def __init__(
        self,
        *,
        settings: SettingsStore,
        conversations: Conversations,
        records: Records,
        runs: Runs,
        retriever: Retriever,
        answerer: QuotingAnswerer,
    ) -> None:
        self._settings = settings
        self._conversations = conversations
        self._records = records
        self._runs = runs
        self._retriever = retriever
        self._answerer = answerer

    async def ask(
        self,
        caller: Caller,
        question: str,
        *,
        conversation_id: UUID | None = None,
        collections: list[str] | None = None,
    ) -> LiveRun:
        question = typed(question, what="question", max_length=MAX_QUESTION_LENGTH)
        turn = await self._conversations.add_turn(caller, conversation_id, question)
        work = partial(self._answer, question, caller.scope.narrowed_to(collections))
        return self._runs.start(turn.id, turn.conversation_id, work)

    async def search(self, scope: AccessScope, query: str, *, limit: int) -> list[Hit]:
        evidence = await self._retriever.find(
            typed(query, what="query", max_length=MAX_QUESTION_LENGTH),
            earlier=[],
            scope=scope,
            settings=await self._settings.read(),
            emit=lambda _: None,
            limit=limit,
        )
        return evidence.hits

    async def _answer(self, question: str, scope: AccessScope, run: LiveRun) -> Reply:
        reply = small_talk(question) or await self._look_up(question, scope, run)
        for citation in reply.citations:
            run.emit(SourceEvent(citation))
        for word in re.findall(r"\S+\s*|\s+", reply.answer):
            run.emit(TokenEvent(word))
        return reply

    async def _look_up(self, question: str, scope: AccessScope, run: LiveRun) -> Reply:
        settings = await self._settings.read()
        earlier = [Turn(*turn) for turn in await self._records.searches(run.conversation_id, limit=_TURNS_REMEMBERED)]
        evidence = await self._retriever.find(question, earlier=earlier, scope=scope, settings=settings, emit=run.emit)
        run.query = evidence.query.text
        return await self._answerer.answer(evidence, settings, run.emit)
