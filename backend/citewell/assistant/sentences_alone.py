"""Which sentence to quote where the reader cannot say: it does not know the language, or it has failed."""

import asyncio
import logging
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from citewell.assistant.excerpts import Excerpt
from citewell.assistant.judgement import Candidate, Signal, logit
from citewell.assistant.layout import Unit
from citewell.assistant.reading import Reading
from citewell.knowledge.stems import terms_in
from citewell.knowledge.terms import passage_text
from citewell.models.language import language_of, possible_languages
from citewell.models.protocols import Reranker
from citewell.retrieval.evidence import Query
from citewell.retrieval.word_shares import WordShares

logger = logging.getLogger(__name__)

# Chosen so that the default `answerThreshold` is met where about two fifths of the question's words are held.
_PASSAGE_WORDS_WEIGHT = 8.0
_QUOTE_WORDS_WEIGHT = 12.0
_USUAL_SHARE = 0.48
# Beside a reranker that knows the language, words only add: a question in another language shares none.
_WORDS_BESIDE_RERANKER = 0.2
_PASSAGE_RELEVANCE_WEIGHT = 0.5
_QUOTE_RELEVANCE_WEIGHT = 0.5
_RERANKED_PASSAGES = 2
_RERANKED_SENTENCES = 12
_CLOSE_SECOND = 0.7
_NOT_ENGLISH = "Wie spät ist es?"


@dataclass(frozen=True)
class _Sentence:
    reading: Reading
    unit: Unit
    share: float
    """Of the question's words, which its headings and column names may hold for it."""


def beyond_the_reader(readings: Sequence[Reading], readable: Collection[Reading]) -> list[Reading]:
    """Those that it did not read, and those so short that they only passed for English."""
    return [each for each in readings if each not in readable or language_of(each.text)]


async def weigh_sentences(query: Query, readings: Sequence[Reading], reranker: Reranker | None) -> list[Candidate]:
    """The best of each passage, best first. `reranker` is the one that judged the passages."""
    if not readings:
        return []
    sentences = await asyncio.to_thread(_sentences_of, query, readings)
    # An English one may have judged a few words that passed for English, and its verdict on them means little.
    knows_them = reranker and reranker.understands(_NOT_ENGLISH)
    weighed = await _by_reranker(query, sentences, reranker) if reranker and knows_them else []
    weighed = weighed or [(sentence, _word_signals(sentence)) for sentence in sentences]
    best: dict[Reading, Candidate] = {}
    for sentence, signals in sorted(weighed, key=lambda each: -sum(signal.contribution for signal in each[1])):
        if sentence.reading not in best:
            best[sentence.reading] = Candidate(sentence.reading.hit, _excerpt(sentence, sentences), signals)
    return list(best.values())


def _sentences_of(query: Query, readings: Sequence[Reading]) -> list[_Sentence]:
    asked_in = next(iter(possible_languages(query.text)), None)
    held: list[tuple[Reading, Unit, set[str]]] = []
    for reading in readings:
        language = language_of(reading.text, before=asked_in)
        held += ((reading, unit, set(terms_in(_in_context(reading, unit), language))) for unit in reading.units)
    # Rare among these sentences, since the words that all of them share cannot choose between them.
    holders = Counter(term for _, _, terms in held for term in terms)

    def rarity(term: str) -> float:
        return math.log((len(held) + 1) / (holders[term] + 0.5))

    shares = WordShares(query, rarity)
    return [_Sentence(reading, unit, shares.share_in(terms)) for reading, unit, terms in held]


async def _by_reranker(
    query: Query, sentences: Sequence[_Sentence], reranker: Reranker
) -> list[tuple[_Sentence, list[Signal]]]:
    """Nothing unless it has judged these passages, and still works."""
    judged = {each.reading.hit.chunk_id: each.reading.hit.relevance for each in sentences}
    relevance = {chunk_id: logit(each) for chunk_id, each in judged.items() if each is not None}
    passages = sorted(relevance, key=lambda chunk_id: -relevance[chunk_id])[:_RERANKED_PASSAGES]
    chosen = [
        sentence
        for chunk_id in passages
        for sentence in sorted(
            (each for each in sentences if each.reading.hit.chunk_id == chunk_id), key=lambda each: -each.share
        )[:_RERANKED_SENTENCES]
    ]
    try:
        quotes = [_in_context(each.reading, each.unit) for each in chosen]
        scores = await reranker.score(query.expanded, quotes) if quotes else []
    except Exception:
        logger.exception("Reranking sentences failed")
        return []
    weighed = []
    for sentence, score in zip(chosen, scores, strict=True):
        topic = _PASSAGE_RELEVANCE_WEIGHT * relevance[sentence.reading.hit.chunk_id]
        topic += _QUOTE_RELEVANCE_WEIGHT * logit(score)
        words = [
            replace(signal, contribution=_WORDS_BESIDE_RERANKER * max(signal.contribution, 0))
            for signal in _word_signals(sentence)
        ]
        weighed.append((sentence, [Signal("relevance", topic, topic), *words]))
    return weighed


def _word_signals(sentence: _Sentence) -> list[Signal]:
    coverage = sentence.reading.hit.coverage
    return [
        Signal("coverage", coverage, _PASSAGE_WORDS_WEIGHT * (coverage - _USUAL_SHARE)),
        Signal("quote_coverage", sentence.share, _QUOTE_WORDS_WEIGHT * (sentence.share - _USUAL_SHARE)),
    ]


def _in_context(reading: Reading, unit: Unit) -> str:
    return passage_text(reading.hit.heading, Excerpt(reading.hit.text, [unit], None).plain)


def _excerpt(best: _Sentence, sentences: Sequence[_Sentence]) -> Excerpt:
    """With the sentence beside it, if that fits the question nearly as well: the fact may be in either."""
    reading, unit = best.reading, best.unit
    excerpt = reading.excerpt((unit.start, unit.end))
    prose = [each for each in sentences if each.reading is reading and each.unit.line == unit.line]
    place = prose.index(best)
    second = max([*prose[:place][-1:], *prose[place + 1 :][:1]], key=lambda each: each.share, default=None)
    if second and second.share >= max(_CLOSE_SECOND * best.share, _USUAL_SHARE / 2):
        both = reading.excerpt((min(unit.start, second.unit.start), max(unit.end, second.unit.end)))
        excerpt = both if unit in both.units else excerpt
    return replace(excerpt, span=None)
