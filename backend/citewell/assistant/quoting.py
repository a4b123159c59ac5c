"""Answers without a chat model: the reader picks a span, and its sentence, list or row is quoted."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from citewell.assistant.excerpts import Excerpt, excerpt_around, excerpt_of
from citewell.assistant.layout import units_of
from citewell.assistant.reading import Reading
from citewell.assistant.records import asks_only_for, is_keyed_by, record_of, stands_for_many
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
            choice = await self._choose(evidence.query, admission.hits, settings, read)
            read.count = 0
            if choice is None:
                return _not_found(_NOT_FOUND, evidence)
            if stands_for_many(evidence.query.asked, choice.excerpt.quote, (hit.text for hit in evidence.hits)):
                return _not_found(_NEEDS_EVERY_ROW, evidence)
            read.count = 1
        return Reply("answered", choice.excerpt.markdown("[1]"), [_cite(1, choice.hit, choice.excerpt.quote)], [])

    async def _choose(self, query: Query, hits: list[Hit], settings: Settings, result: StageResult) -> _Choice | None:
        codes = codes_in(query.text)
        readings = _readings(hits, codes)
        if codes and (record := _look_up(query, readings, codes)):
            return record
        try:
            reader = await self._models.reader()
            if readings and reader.understands(query.text) and reader.understands(readings[0].hit.text):
                return await _read(reader, query, readings, settings.answer_threshold)
            result.detail = _OTHER_LANGUAGE
        except Exception:
            logger.exception("The reader failed")
            result.status, result.detail = "failed", _READER_FAILED
        return _by_shared_words(query, readings)


def _readings(hits: Sequence[Hit], codes: Collection[str]) -> list[Reading]:
    readings = []
    for hit in hits:
        if units := units_of(hit.text):
            readings.append(Reading(hit, (codes and record_of(hit.text, units, codes)) or units))
    return readings


def _look_up(query: Query, readings: Sequence[Reading], codes: Collection[str]) -> _Choice | None:
    """A question that only names a record, or fields that it has, needs no reader."""
    for reading in sorted(readings, key=lambda reading: not is_keyed_by(reading.text, codes)):
        text = reading.hit.text
        is_record = len(reading.units) < len(units_of(text))
        if asks_only_for(query.text, reading.text if is_record else "", codes):
            named = [unit for unit in reading.units if is_keyed_by(text[unit.start : unit.end], codes)]
            return _Choice(reading.hit, excerpt_of(text, named or reading.units))
    return None


async def _read(reader: Reader, query: Query, readings: Sequence[Reading], threshold: float) -> _Choice | None:
    readings = readings[:_PASSAGES_READ]
    spans = await reader.read(query.text, [reading.text for reading in readings])
    best, choice = threshold, None
    for reading, span in zip(readings, spans, strict=True):
        confidence = span.score + _logit(reading.hit.relevance)
        if confidence > best and (found := reading.in_passage(span.start, span.end)):
            best, choice = confidence, _Choice(reading.hit, excerpt_around(reading.hit.text, reading.units, found))
    return choice


def _by_shared_words(query: Query, readings: Sequence[Reading]) -> _Choice | None:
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
        return None
    reading, unit, _ = best
    around = excerpt_around(reading.hit.text, reading.units, (unit.start, unit.end))
    return _Choice(reading.hit, Excerpt(around.text, around.units, span=None))


def _logit(relevance: float | None) -> float:
    if relevance is None:
        return _UNJUDGED_LOGIT
    bounded = min(max(relevance, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def _not_found(message: str, evidence: Evidence) -> Reply:
    nearest = [_cite(number, hit, hit.text) for number, hit in enumerate(evidence.hits[:_NEAREST], start=1)]
    return Reply("not_found", message, [], nearest)


def _cite(number: int, hit: Hit, quote: str) -> Citation:
    return Citation(
        number, hit.document, hit.document_id, hit.version, hit.chunk_id, list(hit.heading), hit.page, quote, hit.score
    )
