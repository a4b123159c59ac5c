"""Which of the reader's spans to quote, and how sure that is."""

from collections.abc import Sequence

from citewell.assistant.excerpts import Excerpt, fit_together, narrowed
from citewell.assistant.judgement import Candidate, Choice, Signal, logit
from citewell.assistant.mismatches import has_other_label, is_about_another, lacks_figure, lacks_negation
from citewell.assistant.phrasing import has_background, is_plain
from citewell.assistant.reading import Reading
from citewell.assistant.records import respell
from citewell.knowledge.terms import passage_text, words_in
from citewell.models.protocols import Reader, Reranker
from citewell.retrieval.evidence import Hit, Query

_MAX_PASSAGES = 3
# Reading is the slowest step, and a passage this many logits behind the best does not win.
_HOPELESS = 4.5
_CLOSE_SECOND = 4.5

# A logit of relevance counts 1. docs/benchmarks.md names the questions that the weights were picked on.
_READER_WEIGHT = 0.4
_DOUBTING_READER_WEIGHT = 0.7
# To a question that is not plain, the reader says "no answer" to much that is one.
_LOOSE_READER_WEIGHT = 0.2
_LOOSE_ALLOWANCE = 1.25
_BACKGROUND_ALLOWANCE = 3.0
_COVERAGE_WEIGHT = 2.5
_DISTANCE_WEIGHT = 20.0
_NO_FIGURE_PENALTY = 9.0
_OTHER_LABEL_PENALTY = 13.0
_NEGATION_PENALTY = 3.0
_UNJUDGED_LOGIT = -3.0
# Past even odds, more relevance only says that the topic is right, and must not drown the reader's "no answer".
_ON_TOPIC = 1.0
_RECORD_TOPIC = -1.5
# Which quote is best is another matter than whether any answers, and has weights of its own.
_CHOICE_WEIGHTS = {
    "reader": 0.25,
    "relevance": 1.0,
    "coverage": 2.5,
    "distance": -12.0,
    "no_figure": -9.0,
    "other_label": -9.0,
}


async def weigh_quotes(
    query: Query, readings: Sequence[Reading], reader: Reader, reranker: Reranker | None
) -> list[Candidate]:
    """Best first."""
    nearest = max(reading.hit.similarity or 0 for reading in readings)
    readings = _worth_reading(readings, nearest)
    question = respell(query.expanded, readings[0].text)
    spans = await reader.read(question, [each.body for each in readings], titles=[each.title for each in readings])
    found = [
        (reading, span, reading.excerpt(place))
        for reading, span in zip(readings, spans, strict=True)
        if (place := reading.in_passage(span.start, span.end))
    ]
    # A passage can be relevant for the sake of another sentence than the one that would be quoted.
    quotes = [passage_text(reading.hit.heading, excerpt.plain) for reading, _, excerpt in found]
    relevances: Sequence[float | None] = await reranker.score(question, quotes) if reranker else [None] * len(found)

    candidates = []
    for (reading, span, excerpt), relevance in zip(found, relevances, strict=True):
        hit = reading.hit
        if reading.is_record:
            # The code alone makes a record look relevant, whatever is asked about it.
            signals = [
                Signal("reader", span.score, _READER_WEIGHT * span.score),
                Signal("record", 1, _RECORD_TOPIC),
            ]
        else:
            topic, distance = (_logit(relevance) + _logit(hit.relevance)) / 2, _distance(hit, nearest)
            signals = [
                *_reader_signals(query.asked, span.score),
                Signal("relevance", topic, _ON_TOPIC + min(topic, 0)),
                Signal("coverage", hit.coverage, _COVERAGE_WEIGHT * hit.coverage),
                Signal("distance", distance, -_DISTANCE_WEIGHT * distance),
            ]
        signals += _mismatches(query, reading, excerpt)
        candidates.append(Candidate(hit, reading.with_rivals(excerpt, span.rivals), signals))
    return sorted(candidates, key=lambda candidate: -_merit(candidate))


def to_quote(question: str, candidates: Sequence[Candidate]) -> list[Choice]:
    """The best, and the next too if it is nearly as good and there is room: then either may be the one."""
    if len(candidates) > 1 and _is_close_second(question, best := candidates[0], second := candidates[1]):
        brief = narrowed(second.excerpt)
        for first in (best.excerpt, narrowed(best.excerpt)):
            if fit_together([first, brief]):
                return [(best.hit, first), (second.hit, brief)]
    return [(each.hit, each.excerpt) for each in candidates[:1]]


def _is_close_second(question: str, best: Candidate, second: Candidate) -> bool:
    said, adds = (set(words_in(each.quote)) for each in (best.excerpt, narrowed(second.excerpt)))
    other = passage_text(second.hit.heading, second.hit.text)
    return (
        _merit(best) - _merit(second) < _CLOSE_SECOND
        and not any(signal.name == "record" for signal in (*best.signals, *second.signals))
        and all(each.excerpt.units[0].kind != "row" for each in (best, second))
        and not adds <= said
        and not is_about_another(question, best.hit.heading, best.excerpt.quote, other)
    )


def _worth_reading(readings: Sequence[Reading], nearest: float) -> list[Reading]:
    def promise(reading: Reading) -> float:
        return _logit(reading.hit.relevance) + _CHOICE_WEIGHTS["distance"] * _distance(reading.hit, nearest)

    # Where the reranker stopped early, it had found better than what it left.
    judged = [each for each in readings if each.is_record or each.hit.relevance is not None] or readings
    best = max(map(promise, judged))
    hopeful = [each for each in judged if each.is_record or promise(each) > best - _HOPELESS]
    return hopeful[:_MAX_PASSAGES]


def _reader_signals(question: str, score: float) -> list[Signal]:
    if is_plain(question):
        signals = [Signal("reader", score, (_READER_WEIGHT if score > 0 else _DOUBTING_READER_WEIGHT) * score)]
    else:
        signals = [Signal("reader", score, _LOOSE_READER_WEIGHT * score), Signal("phrasing", 1, _LOOSE_ALLOWANCE)]
    return [*signals, Signal("background", 1, _BACKGROUND_ALLOWANCE)] if has_background(question) else signals


def _mismatches(query: Query, reading: Reading, excerpt: Excerpt) -> list[Signal]:
    lacks = lacks_figure(query.asked, excerpt)
    signals = [Signal("no_figure", lacks, -_NO_FIGURE_PENALTY * lacks)]
    # The admin's synonyms may well call it by the other name.
    if not query.synonyms and has_other_label(query.text, reading.text, excerpt.plain):
        signals.append(Signal("other_label", 1, -_OTHER_LABEL_PENALTY))
    if is_plain(query.asked) and lacks_negation(query.asked, excerpt.plain):
        signals.append(Signal("no_negation", 1, -_NEGATION_PENALTY))
    return signals


def _merit(candidate: Candidate) -> float:
    return sum(_CHOICE_WEIGHTS.get(signal.name, 0) * signal.value for signal in candidate.signals)


def _distance(hit: Hit, nearest: float) -> float:
    return 0 if hit.similarity is None else nearest - hit.similarity


def _logit(relevance: float | None) -> float:
    return _UNJUDGED_LOGIT if relevance is None else logit(relevance)
