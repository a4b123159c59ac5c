"""Answers without a chat model: the reader picks a span, and its sentence, list or row is quoted."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from citewell.assistant.excerpts import Excerpt, escape
from citewell.assistant.judging import best_candidate
from citewell.assistant.not_found import nearest_in, not_found
from citewell.assistant.reading import Reading
from citewell.assistant.records import look_up, look_up_row, readings_of, respell
from citewell.assistant.sources import cite
from citewell.assistant.totals import stands_for_many
from citewell.core.answers import Reply
from citewell.core.events import Emit, StageResult, stage
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.knowledge.terms import codes_in, content_terms, index_terms
from citewell.models.choices import DEFAULT_RERANKING
from citewell.models.registry import Models
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.retrieval.gate import Admission, admit, shares_enough_words

logger = logging.getLogger(__name__)


Choice = tuple[Hit, Excerpt]


class QuotingAnswerer:
    def __init__(self, models: Models) -> None:
        self._models = models

    async def answer(self, evidence: Evidence, settings: Settings, emit: Emit) -> Reply:
        with stage(emit, "gate") as gate:
            admission = admit(evidence, settings)
            if not admission.hits and not admission.unknown_code:
                # A reranker overlooks one row among many, and that the question names it is the stronger evidence.
                admission = Admission([hit for hit, _ in look_up_row(evidence.query.text, evidence.hits)])
            gate.count = len(admission.hits)
        if admission.unknown_code:
            code = escape(respell(admission.unknown_code, evidence.query.text))
            return not_found(say("code_not_found", code=code), nearest_in(evidence))
        if not admission.hits:
            return not_found(say("not_found"), nearest_in(evidence))

        with stage(emit, "read") as read:
            choices = await self._choose(replace(evidence, hits=admission.hits), settings, read)
            passages = [hit.text for hit in evidence.hits]
            is_partial = any(stands_for_many(evidence.query.asked, excerpt.quote, passages) for _, excerpt in choices)
            read.count = 0 if is_partial else len(choices)
        if not read.count:
            return not_found(say("needs_every_row") if is_partial else say("not_found"), nearest_in(evidence))
        numbered = list(enumerate(choices, start=1))
        answer = "\n\n".join(excerpt.markdown(f"[{number}]") for number, (_, excerpt) in numbered)
        citations = [cite(number, hit, excerpt.quote) for number, (hit, excerpt) in numbered]
        return Reply("answered", answer, citations, [])

    async def _choose(self, evidence: Evidence, settings: Settings, result: StageResult) -> list[Choice]:
        query, codes = evidence.query, codes_in(evidence.query.text)
        readings = readings_of(evidence.hits, codes)
        if records := look_up(query.text, readings, codes) or look_up_row(query.text, evidence.hits):
            return records
        try:
            reader = await self._models.reader()
            if readings and reader.understands(query.text) and reader.understands(readings[0].hit.text):
                # The confidence is on the default reranker's scale, whichever one ordered the passages.
                reranker = await self._models.reranker(DEFAULT_RERANKING) if evidence.reranker else None
                best = await best_candidate(query, readings, reader, reranker)
                return [(best.hit, best.excerpt)] if best and best.confidence >= settings.answer_threshold else []
            result.detail = say("reader_other_language")
        except Exception:
            logger.exception("The reader failed")
            result.status, result.detail = "failed", say("reader_failed")
        return _by_shared_words(query, readings)


def _by_shared_words(query: Query, readings: Sequence[Reading]) -> list[Choice]:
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
    return [(reading.hit, replace(reading.excerpt((unit.start, unit.end)), span=None))]
