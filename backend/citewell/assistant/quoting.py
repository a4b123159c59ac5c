"""Answers without a chat model: the reader picks a span, and its sentence, list or row is quoted."""

import logging
from dataclasses import replace

from citewell.assistant.excerpts import escape
from citewell.assistant.headings import under_the_question
from citewell.assistant.judgement import Candidate, Judgement
from citewell.assistant.judging import to_quote, weigh_quotes
from citewell.assistant.not_found import nearest_in, not_found
from citewell.assistant.records import look_up, look_up_row, readings_of, respell
from citewell.assistant.sentences_alone import beyond_the_reader, weigh_sentences
from citewell.assistant.sources import cite
from citewell.assistant.totals import stands_for_many
from citewell.core.answers import Reply
from citewell.core.events import Emit, StageResult, stage
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.knowledge.terms import codes_in
from citewell.models.choices import DEFAULT_RERANKING
from citewell.models.registry import Models
from citewell.retrieval.evidence import Evidence
from citewell.retrieval.gate import Admission, admit

logger = logging.getLogger(__name__)


class QuotingAnswerer:
    def __init__(self, models: Models) -> None:
        self._models = models

    async def answer(self, evidence: Evidence, settings: Settings, emit: Emit) -> Reply:
        return reply_to(evidence, await self.judge(evidence, settings, emit))

    async def judge(self, evidence: Evidence, settings: Settings, emit: Emit) -> Judgement:
        if headed := under_the_question(evidence):
            with stage(emit, "read") as read:
                read.count = len(headed)
            return Judgement("heading", settings.answer_threshold, headed)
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
        read: list[Candidate] = []
        unread = readings
        try:
            reader = await self._models.reader()
            readable = [each for each in readings if reader.understands(query.text) and reader.understands(each.text)]
            if readable:
                # The confidence is on the default reranker's scale, whichever one ordered the passages.
                reranker = await self._models.reranker(DEFAULT_RERANKING) if evidence.reranker else None
                read = await weigh_quotes(query, readable, reader, reranker)
            else:
                result.detail = say("reader_other_language")
            unread = beyond_the_reader(readings, readable)
        except Exception:
            logger.exception("The reader failed")
            result.status, result.detail = "failed", say("reader_failed")
        # Only if it is needed: the admin's choice is read from the database, which may have gone since the search.
        chosen = await self._models.reranker() if unread and evidence.reranker else None
        others = await weigh_sentences(query, unread, chosen)
        if others and not (read and read[0].confidence >= others[0].confidence):
            return Judgement("shared_words", threshold, [(others[0].hit, others[0].excerpt)], others)
        return Judgement("confidence", threshold, to_quote(query.text, read), read)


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
