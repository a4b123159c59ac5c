"""Which of the reader's spans to quote, and how sure that is."""

import math
import re
from collections.abc import Sequence

from citewell.assistant.excerpts import Excerpt
from citewell.assistant.judgement import Candidate, Signal
from citewell.assistant.reading import Reading
from citewell.assistant.records import respell
from citewell.knowledge.terms import passage_text
from citewell.models.protocols import Reader, Reranker
from citewell.retrieval.evidence import Query

_MAX_PASSAGES = 4
# Reading is the slowest step, and a passage this many logits behind the best does not win.
_HOPELESS = 4.5

# The reader alone says "no answer" to much that is not prose, and the reranker alone says yes to anything on topic.
_READER_WEIGHT = 0.4
_QUOTE_WEIGHT = 0.7
_PASSAGE_WEIGHT = 0.3
_COVERAGE_WEIGHT = 5.0
_SIMILARITY_WEIGHT = 10.0
_NO_FIGURE_PENALTY = 4.0
_UNJUDGED_LOGIT = -3.0
_RECORD_TOPIC = -1.5
# Past this, more relevance only says that the topic is right, and must not drown the reader's "no answer".
_ON_TOPIC_LOGIT = 3.0

_ASKS_FOR_FIGURE = re.compile(
    r"\bhow (?:many|much)\b|\bwhat(?:'s|’s| is| are)? (?:the )?(?:percent\w*|price|cost|fee)\b", re.IGNORECASE
)
_FIGURE = re.compile(
    r"\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|sixty|seventy|eighty|ninety|hundreds?|thousands?|millions?|billions?|dozens?|half|third|quarter|once|twice"
    r"|double|single|free|no|none|nothing|unlimited|all|full|an? (?:hour|day|week|month|year))\b",
    re.IGNORECASE,
)


async def weigh_quotes(
    query: Query, readings: Sequence[Reading], reader: Reader, reranker: Reranker | None
) -> list[Candidate]:
    """Best first."""
    nearest = max(reading.hit.similarity or 0 for reading in readings)
    readings = _worth_reading(readings)
    question = respell(query.expanded, readings[0].text)
    spans = await reader.read(question, [each.body for each in readings], titles=[each.title for each in readings])
    found = [
        (reading, span.score, reading.excerpt(place))
        for reading, span in zip(readings, spans, strict=True)
        if (place := reading.in_passage(span.start, span.end))
    ]
    # A passage can be relevant for the sake of another sentence than the one that would be quoted.
    quotes = [passage_text(reading.hit.heading, excerpt.plain) for reading, _, excerpt in found]
    relevances: Sequence[float | None] = await reranker.score(question, quotes) if reranker else [None] * len(found)

    ranked = []
    for (reading, score, excerpt), relevance in zip(found, relevances, strict=True):
        hit = reading.hit
        lacks = _lacks_figure(query.asked, excerpt)
        signals = [
            Signal("reader", score, _READER_WEIGHT * score),
            Signal("no_figure", lacks, -_NO_FIGURE_PENALTY * lacks),
        ]
        if reading.is_record:
            # The code alone makes a record look relevant, whatever is asked about it.
            candidate = Candidate(hit, excerpt, [*signals, Signal("record", 1, _RECORD_TOPIC)])
            ranked.append((candidate.confidence - _RECORD_TOPIC, candidate))
            continue
        topic = _QUOTE_WEIGHT * _logit(relevance) + _PASSAGE_WEIGHT * _logit(hit.relevance)
        distance = 0 if hit.similarity is None else nearest - hit.similarity
        signals += [
            Signal("relevance", topic, min(topic, _ON_TOPIC_LOGIT)),
            Signal("coverage", hit.coverage, _COVERAGE_WEIGHT * hit.coverage),
            Signal("distance", distance, -_SIMILARITY_WEIGHT * distance),
        ]
        candidate = Candidate(hit, excerpt, signals)
        ranked.append((candidate.confidence + max(topic - _ON_TOPIC_LOGIT, 0), candidate))
    return [candidate for _, candidate in sorted(ranked, key=lambda pair: -pair[0])]


def _worth_reading(readings: Sequence[Reading]) -> list[Reading]:
    first = readings[:_MAX_PASSAGES]
    best = max(_logit(reading.hit.relevance) for reading in first)
    return [reading for reading in first if reading.is_record or _logit(reading.hit.relevance) > best - _HOPELESS]


def _lacks_figure(question: str, excerpt: Excerpt) -> bool:
    return bool(_ASKS_FOR_FIGURE.search(question)) and not _FIGURE.search(excerpt.marked)


def _logit(relevance: float | None) -> float:
    if relevance is None:
        return _UNJUDGED_LOGIT
    bounded = min(max(relevance, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))
