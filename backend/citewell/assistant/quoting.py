"""Answers without a chat model: the reader picks a span, and its sentence, list or row is quoted."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from citewell.assistant.excerpts import escape
from citewell.assistant.judgement import Choice, Judgement
from citewell.assistant.judging import weigh_quotes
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
from citewell.retrieval.evidence import Evidence, Query
from citewell.retrieval.gate import Admission, admit, shares_enough_words

logger = logging.getLogger(__name__)


class QuotingAnswerer:
    def __init__(self, models: Models) -> None:
        self._models = models

    async def answer(self, evidence: Evidence, settings: Settings, emit: Emit) -> Reply:
        return reply_to(evidence, await self.judge(evidence, settings, emit))

    async def judge(self, evidence: Evidence, settings: Settings, emit: Emit) -> Judgement:
        with stage(emit, "gate") as gate:
            admission = admit(evidence, settings)
            if not admission.hits and not admission.unknown_code:
                # A reranker overlooks one row among many, and that the question names it is the stronger evidence.
                admission = Admission([hit for hit, _ in look_up_row(evidence.query.text, evidence.hits)])
            gate.count = len(admission.hits)
        if not admission.hits:
            code = admission.unknown_code
            return Judgement("unknown_code" if code else "off_topic", settings.answer_threshold, unknown_code=code)

        with stage(emit, "read") as read:
            judgement = await self._choose(replace(evidence, hits=admission.hits), settings.answer_threshold, read)
            passages = [hit.text for hit in evidence.hits]
            if any(stands_for_many(evidence.query.asked, each.quote, passages) for _, each in judgement.quotes):
                # A quote that is too unsure anyway is plainly not found, and no lower threshold would show it.
                judgement = (
                    replace(judgement, rule="needs_every_row")
                    if judgement.is_answered
                    else replace(judgement, quotes=())
                )
            read.count = len(judgement.quotes) if judgement.is_answered else 0
        return judgement

    async def _choose(self, evidence: Evidence, threshold: float, result: StageResult) -> Judgement:
        query, codes = evidence.query, codes_in(evidence.query.text)
        readings = readings_of(evidence.hits, codes)
        if records := look_up(query.text, readings, codes) or look_up_row(query.text, evidence.hits):
            return Judgement("record", threshold, records)
        try:
            reader = await self._models.reader()
            if readings and reader.understands(query.text) and reader.understands(readings[0].hit.text):
                # The confidence is on the default reranker's scale, whichever one ordered the passages.
                reranker = await self._models.reranker(DEFAULT_RERANKING) if evidence.reranker else None
                candidates = await weigh_quotes(query, readings, reader, reranker)
                quotes = [(best.hit, best.excerpt) for best in candidates[:1]]
                return Judgement("confidence", threshold, quotes, candidates)
            result.detail = say("reader_other_language")
        except Exception:
            logger.exception("The reader failed")
            result.status, result.detail = "failed", say("reader_failed")
        return Judgement("shared_words", threshold, _by_shared_words(query, readings))


def reply_to(evidence: Evidence, judgement: Judgement) -> Reply:
    if judgement.unknown_code:
        code = escape(respell(judgement.unknown_code, evidence.query.text))
        return not_found(say("code_not_found", code=code), nearest_in(evidence))
    if not judgement.is_answered:
        message = say("needs_every_row") if judgement.rule == "needs_every_row" else say("not_found")
        return not_found(message, nearest_in(evidence))
    numbered = list(enumerate(judgement.quotes, start=1))
    answer = "\n\n".join(excerpt.markdown(f"[{number}]") for number, (_, excerpt) in numbered)
    citations = [cite(number, hit, excerpt.quote) for number, (hit, excerpt) in numbered]
    return Reply("answered", answer, citations, [])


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
