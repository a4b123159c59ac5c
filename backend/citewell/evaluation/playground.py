"""One question taken through search and the gate, with all that each stage made of it."""

from collections.abc import Iterable, Mapping

from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from citewell.assistant.judgement import Judgement, Rule
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.records import respell
from citewell.core.events import Event, StageEvent
from citewell.core.hits import SearchHit
from citewell.core.settings import Settings
from citewell.core.shapes import Shape
from citewell.core.text import typed
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.models.registry import Models
from citewell.retrieval.evidence import Evidence, Turn
from citewell.retrieval.gate import admit_for_model, relevance_needed
from citewell.retrieval.retriever import Retriever
from citewell.retrieval.trace import Trace


class StageRank(Shape, frozen=True):
    rank: int
    """From 1."""
    score: float | None


class TracedPassage(Shape, frozen=True):
    """A stage is null where it did not find, score or read the passage."""

    hit: SearchHit
    keywords: StageRank | None
    vectors: StageRank | None
    fusion: StageRank | None
    reranker: StageRank | None
    final: StageRank
    reader: StageRank | None
    is_evidence: bool
    """It stood high enough to reach the gate."""


class QuoteSignal(Shape, frozen=True):
    name: str
    value: float
    contribution: float


class WeighedQuote(Shape, frozen=True):
    chunk_id: int
    text: str
    confidence: float | None
    """The sum of the signals' contributions; null where a rule chose the quote without weighing it."""
    signals: list[QuoteSignal]


class GateDecision(Shape, frozen=True):
    is_answered: bool
    rule: Rule
    confidence: float | None
    """Null where no threshold would change the outcome."""
    threshold: float
    relevance: float | None
    """The reranker's best score among the evidence."""
    relevance_needed: float
    unknown_code: str | None
    quotes: list[WeighedQuote]
    """What would be quoted, also when it is refused."""
    runners_up: list[WeighedQuote]
    passages_for_model: int | None
    """How many passages the chat model would be given to write from; null without one."""


class SearchExplanation(Shape, frozen=True):
    query: str
    synonyms: list[str]
    stages: list[StageEvent]
    passages: list[TracedPassage]
    gate: GateDecision


class Playground:
    def __init__(self, retriever: Retriever, quoting: QuotingAnswerer, models: Models, settings: SettingsStore) -> None:
        self._retriever = retriever
        self._quoting = quoting
        self._models = models
        self._settings = settings

    async def explain(self, question: str, scope: AccessScope, *, after: str | None = None) -> SearchExplanation:
        question = typed(question, what="query", max_length=MAX_QUESTION_LENGTH)
        before = after and typed(after, what="earlier question", max_length=MAX_QUESTION_LENGTH)
        earlier = [Turn(before, before)] if before else []
        settings, trace = await self._settings.read(), Trace()
        events: list[Event] = []
        has_model = await self._models.chat() is not None
        evidence = await self._retriever.find(
            question,
            earlier=earlier,
            scope=scope,
            settings=settings,
            emit=events.append,
            trace=trace,
            for_one_quote=not has_model,
        )
        judgement = await self._quoting.judge(evidence, settings, events.append)
        return SearchExplanation(
            query=evidence.query.text,
            synonyms=list(evidence.query.synonyms),
            stages=[event for event in events if isinstance(event, StageEvent) and event.status != "started"],
            passages=_passages(trace, evidence, judgement),
            gate=_decision(judgement, evidence, settings, has_model=has_model),
        )


def _passages(trace: Trace, evidence: Evidence, judgement: Judgement) -> list[TracedPassage]:
    similarities = {hit.chunk_id: hit.similarity for hit in trace.final}
    relevances = {hit.chunk_id: hit.relevance for hit in trace.final if hit.relevance is not None}
    keywords = _ranks(trace.keywords.items())
    vectors = _ranks((chunk_id, similarities.get(chunk_id)) for chunk_id in trace.vectors)
    fusion = _ranks((hit.chunk_id, hit.score) for hit in trace.fused)
    reranker = _ranks(sorted(relevances.items(), key=lambda item: -item[1]))
    reader = _ranks((quote.chunk_id, quote.confidence) for quote in _weighed(judgement))
    passed = {hit.chunk_id for hit in evidence.hits}
    return [
        TracedPassage(
            hit=hit.shown(),
            keywords=keywords.get(hit.chunk_id),
            vectors=vectors.get(hit.chunk_id),
            fusion=fusion.get(hit.chunk_id),
            reranker=reranker.get(hit.chunk_id),
            final=StageRank(rank, hit.score),
            reader=reader.get(hit.chunk_id),
            is_evidence=hit.chunk_id in passed,
        )
        for rank, hit in enumerate(trace.final, 1)
    ]


def _ranks(scores: Iterable[tuple[int, float | None]]) -> Mapping[int, StageRank]:
    """A passage that is listed twice keeps its better place."""
    ranks: dict[int, StageRank] = {}
    for chunk_id, score in scores:
        ranks.setdefault(chunk_id, StageRank(len(ranks) + 1, score))
    return ranks


def _weighed(judgement: Judgement) -> list[WeighedQuote]:
    return [
        WeighedQuote(
            candidate.hit.chunk_id,
            candidate.excerpt.plain,
            candidate.confidence,
            [QuoteSignal(signal.name, float(signal.value), signal.contribution) for signal in candidate.signals],
        )
        for candidate in judgement.candidates
    ]


def _decision(judgement: Judgement, evidence: Evidence, settings: Settings, *, has_model: bool) -> GateDecision:
    weighed = _weighed(judgement)
    unweighed = [WeighedQuote(hit.chunk_id, excerpt.plain, None, []) for hit, excerpt in judgement.quotes]
    return GateDecision(
        is_answered=judgement.is_answered,
        rule=judgement.rule,
        confidence=judgement.confidence,
        threshold=judgement.threshold,
        relevance=max((hit.relevance for hit in evidence.hits if hit.relevance is not None), default=None),
        relevance_needed=relevance_needed(evidence, settings),
        unknown_code=judgement.unknown_code and respell(judgement.unknown_code, evidence.query.text),
        quotes=weighed[:1] or unweighed,
        runners_up=weighed[1:],
        passages_for_model=len(admit_for_model(evidence, settings).hits) if has_model else None,
    )
