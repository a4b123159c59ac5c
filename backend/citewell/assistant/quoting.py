"""Answers without a chat model: the reader picks a span, and its sentence, list or row is quoted."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.assistant.excerpts import Excerpt, excerpt_around
from citewell.assistant.reading import Reading
from citewell.assistant.records import look_up, readings_of, respell
from citewell.assistant.totals import stands_for_many
from citewell.core.answers import Citation, Reply
from citewell.core.events import Emit, StageResult, stage
from citewell.core.settings import Settings
from citewell.knowledge.terms import codes_in, content_terms, index_terms
from citewell.models.local import LocalModels
from citewell.models.protocols import Reader
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.retrieval.gate import admit, shares_enough_words

logger = logging.getLogger(__name__)

_NOT_FOUND = "I could not find this in the knowledge base."
_UNKNOWN_CODE = "I could not find {code} in the knowledge base."
_NEEDS_EVERY_ROW = (
    "I could not find this figure in the knowledge base. It would have to be worked out from many rows, "
    "and I can only quote what a document says."
)
_READER_FAILED = "The reader failed, so the sentence was picked by the words that it shares with the question."
_OTHER_LANGUAGE = "The reader does not know this language, so the sentence was picked by shared words."

_PASSAGES_READ = 3
_NEAREST = 3
_UNJUDGED_LOGIT = -3.0


@dataclass(frozen=True)
class _Choice:
    hit: Hit
    excerpt: Excerpt


class QuotingAnswerer:
    def __init__(self, models: LocalModels) -> None:
        self._models = models

    async def answer(self, evidence: Evidence, settings: Settings, emit: Emit) -> Reply:
        with stage(emit, "gate") as gate:
            admission = admit(evidence, settings)
            gate.count = len(admission.hits)
        if admission.unknown_code:
            return _not_found(_UNKNOWN_CODE.format(code=admission.unknown_code.upper()), evidence)
        if not admission.hits:
            return _not_found(_NOT_FOUND, evidence)

        with stage(emit, "read") as read:
            choices = await self._choose(evidence.query, admission.hits, settings, read)
            passages = [hit.text for hit in evidence.hits]
            is_partial = any(stands_for_many(evidence.query.asked, each.excerpt.quote, passages) for each in choices)
            read.count = 0 if is_partial else len(choices)
        if not read.count:
            return _not_found(_NEEDS_EVERY_ROW if is_partial else _NOT_FOUND, evidence)
        numbered = list(enumerate(choices, start=1))
        answer = "\n\n".join(choice.excerpt.markdown(f"[{number}]") for number, choice in numbered)
        citations = [_cite(number, choice.hit, choice.excerpt.quote) for number, choice in numbered]
        return Reply("answered", answer, citations, [])

    async def _choose(self, query: Query, hits: list[Hit], settings: Settings, result: StageResult) -> list[_Choice]:
        codes = codes_in(query.text)
        readings = readings_of(hits, codes)
        if records := look_up(query.text, readings, codes):
            return [_Choice(*record) for record in records]
        try:
            reader = await self._models.reader()
            if readings and reader.understands(query.text) and reader.understands(readings[0].hit.text):
                return await _read(reader, query, readings, settings.answer_threshold)
            result.detail = _OTHER_LANGUAGE
        except Exception:
            logger.exception("The reader failed")
            result.status, result.detail = "failed", _READER_FAILED
        return _by_shared_words(query, readings)


async def _read(reader: Reader, query: Query, readings: Sequence[Reading], threshold: float) -> list[_Choice]:
    readings = readings[:_PASSAGES_READ]
    spans = await reader.read(respell(query.expanded, readings[0].text), [reading.text for reading in readings])
    best, choice = threshold, None
    for reading, span in zip(readings, spans, strict=True):
        confidence = span.score + _logit(reading.hit.relevance)
        if confidence > best and (found := reading.in_passage(span.start, span.end)):
            best, choice = confidence, _Choice(reading.hit, excerpt_around(reading.hit.text, reading.units, found))
    return [choice] if choice else []


def _by_shared_words(query: Query, readings: Sequence[Reading]) -> list[_Choice]:
    asked = set(content_terms(" ".join((query.text, *query.synonyms))))
    candidates = [
        (reading, unit, asked.intersection(index_terms(reading.hit.text[unit.start : unit.end])))
        for reading in readings
        for unit in reading.units
    ]
    holders = Counter(term for _, _, shared in candidates for term in shared)
    weights = {term: math.log(1 + len(candidates) / count) for term, count in holders.items()}
    best = max(
        (candidate for candidate in candidates if shares_enough_words(candidate[0].hit)),
        key=lambda candidate: candidate[0].hit.coverage * (1 + sum(weights[term] for term in candidate[2])),
        default=None,
    )
    if best is None:
        return []
    reading, unit, _ = best
    around = excerpt_around(reading.hit.text, reading.units, (unit.start, unit.end))
    return [_Choice(reading.hit, Excerpt(around.text, around.units, span=None))]


def _logit(relevance: float | None) -> float:
    if relevance is None:
        return _UNJUDGED_LOGIT
    bounded = min(max(relevance, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def _not_found(message: str, evidence: Evidence) -> Reply:
    nearest = [_cite(number, hit, hit.text) for number, hit in enumerate(evidence.hits[:_NEAREST], start=1)]
    return Reply("not_found", message, [], nearest)


def _cite(number: int, hit: Hit, quote: str) -> Citation:
    score = hit.coverage if hit.relevance is None else hit.relevance
    return Citation(
        number, hit.document, hit.document_id, hit.version, hit.chunk_id, list(hit.heading), hit.page, quote, score
    )
