"""Answers a question that points at one of its own files without a chat model: by a labelled value, or by a quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell.assistant.excerpts import Excerpt, excerpt_of
from citewell.assistant.layout import cells_of, units_of
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.sources import cite
from citewell.core.answers import Reply
from citewell.core.settings import Settings
from citewell.knowledge.terms import content_terms, index_terms
from citewell.retrieval.enclosed import title_terms
from citewell.retrieval.evidence import Evidence, Hit, Query

_WHERE = re.compile(
    r"[ ,]+(?:of|in|on|from|according to) (?:the|this|these|my) "
    r"(?P<handed_in>(?:attached|uploaded|enclosed) )?(?P<noun>[\w.-]*\w)(?=[?.!,]|$)",
    re.IGNORECASE,
)
_ON_TOPIC = 0.5
_ANY_FILE = "file document attachment upload scan"
_LABELLED = re.compile(r"([^:：]{1,60})[:：]\s*(\S.*)", re.DOTALL)


async def quote_from_files(answerer: QuotingAnswerer, evidence: Evidence, settings: Settings) -> Reply | None:
    """None if the question points at no file, or the file has no answer."""
    question, hits = _pointed_at(evidence.query.asked, [hit for hit in evidence.hits if hit.is_enclosed])
    asked = set(content_terms(question))
    labelled = [(hit, excerpt) for hit in hits for excerpt in _labelled(hit, asked)]
    # One from each file. Several in one, such as the total of each page, leave open which is meant.
    if labelled and len(labelled) == len({hit.document for hit, _ in labelled}):
        numbered = list(enumerate(labelled, 1))
        answer = "\n\n".join(excerpt.markdown(f"[{number}]") for number, (_, excerpt) in numbered)
        return Reply("answered", answer, [cite(number, hit, excerpt.quote) for number, (hit, excerpt) in numbered], [])
    # With no rival passage, the reader takes any figure for the one that is asked for.
    if not (hits := [replace(hit, coverage=share) for hit in hits if (share := _share(hit, asked)) > 1 / 2]):
        return None
    # Pointed at, so on topic, whatever the reranker made of words such as "the attached file".
    hits = [replace(hit, relevance=max(hit.relevance or 0, _ON_TOPIC)) for hit in hits]
    reply = await answerer.answer(
        Evidence(Query(question, question), hits, evidence.reranker), settings, lambda _: None
    )
    return reply if reply.outcome == "answered" else None


def _pointed_at(question: str, hits: Sequence[Hit]) -> tuple[str, list[Hit]]:
    """The question less any words that only say where to look, and the passages of the files that it means."""
    for where in _WHERE.finditer(question):
        noun, rest = set(content_terms(where["noun"])), question[: where.start()] + question[where.end() :]
        called = {hit.document for hit in hits if noun and noun <= title_terms(hit)}
        if not called and (where["handed_in"] or noun & set(index_terms(_ANY_FILE))):
            return rest, list(hits)
        if called := called or {hit.document for hit in hits if noun and noun <= set(index_terms(hit.text))}:
            return rest, [hit for hit in hits if hit.document in called]
    asked = set(content_terms(question))
    called = {hit.document for hit in hits if asked & title_terms(hit)}
    return question, [hit for hit in hits if hit.document in called]


def _labelled(hit: Hit, asked: set[str]) -> Iterator[Excerpt]:
    """Lines and rows whose label is all that the question asks for."""
    title = title_terms(hit)
    for unit in units_of(hit.text):
        if unit.kind == "row":
            places = [(start, end) for start, end in cells_of(hit.text, (unit.start, unit.end)) if start < end]
        else:
            line = _LABELLED.fullmatch(hit.text, unit.start, unit.end)
            places = [line.span(1), line.span(2)] if line else []
        if (
            len(places) > 1
            and asked - title
            and set(content_terms(hit.text[slice(*places[0])])) - title == asked - title
        ):
            yield excerpt_of(hit.text, [unit], None if places[2:] else places[1])


def _share(hit: Hit, asked: set[str]) -> float:
    wanted = asked - title_terms(hit)
    return len(wanted.intersection(index_terms(" ".join([*hit.heading, hit.text])))) / len(wanted) if wanted else 1.0
