"""A question that comes with earlier results or files: searching for it, and quoting or citing what it came with."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from citewell.assistant.file_quoting import quote_from_files
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.sources import Sources
from citewell.core.answers import Reply
from citewell.core.events import Emit
from citewell.core.settings import Settings
from citewell.knowledge.terms import content_terms, index_terms
from citewell.retrieval.enclosed import by_keywords, enclosed_hit, interleaved
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.runs.channels import Given

_PASSAGE_LENGTH = 1000
_LONGEST_SEARCH = 600
_LENT_TO_THE_SEARCH = 200
_PASSAGES_READ = 4
_MOST_GIVEN_TO_A_MODEL = 60_000
# Above the id of any uploaded passage.
_FIRST_NUMBER = 2**62
_GAP = "\n…\n"

Judge = Callable[[Query, Sequence[Hit]], Awaitable[list[Hit]]]


async def search_for(question: str, given: Sequence[Given], find: Callable[[str], Awaitable[Evidence]]) -> Evidence:
    """A long question by its beginning and its end, where the request stands, and with the subject of each text."""
    half = _LONGEST_SEARCH // 2
    own = question if len(question) <= _LONGEST_SEARCH else f"{question[:half]} {question[-half:]}"
    openings = (each.text[: _LENT_TO_THE_SEARCH // len(given)] for each in given if each.text not in question)
    # The gate wants every code of a query to be known, and an invoice is full of codes that no document names.
    lent = " ".join(word for opening in openings for word in opening.split() if not any(map(str.isdigit, word)))
    evidence = await find(f"{own} ({lent})" if lent else own)
    return replace(evidence, query=replace(evidence.query, asked=own))


def add_given(sources: Sources, question: str, given: Sequence[Given], context_tokens: int) -> None:
    """Together they take about a third of the context. Of one too long for its share, the passages that fit best."""
    room = min(context_tokens, _MOST_GIVEN_TO_A_MODEL)
    texts: dict[Given, str] = {}
    for left, each in zip(range(len(given), 0, -1), sorted(given, key=lambda one: len(one.text)), strict=True):
        texts[each] = each.text if len(each.text) <= room // left else _best_of(each, question, room // left)
        room -= len(texts[each])
    for each in given:
        sources.add_text(each.name, texts[each])


async def quote_with_enclosed(
    answerer: QuotingAnswerer, given: Sequence[Given], evidence: Evidence, judge: Judge, settings: Settings, emit: Emit
) -> Reply:
    """From a file that the question points at, or else from whichever passage answers best."""
    if reply := await quote_from_files(answerer, evidence, settings):
        return reply
    plain = replace(evidence.query, text=evidence.query.asked)
    # A value that stands in the question would only answer with itself.
    texts = [each for each in given if each.text not in plain.text]
    asked = set(content_terms(plain.text)).difference(*(index_terms(each.name) for each in texts))
    evidence = replace(evidence, hits=[hit for hit in evidence.hits if not _is_echo(hit, asked, texts)])
    ranked = await asyncio.to_thread(_ranked, plain.text, texts)
    if passages := [hit for hit in ranked[:_PASSAGES_READ] if hit.coverage]:
        hits = interleaved(await judge(plain, passages), evidence.hits)
        reply = await answerer.answer(Evidence(plain, hits, evidence.reranker), settings, lambda _: None)
        if rests_on_enclosed(reply):
            return reply
    return await answerer.answer(evidence, settings, emit)


def rests_on_enclosed(quoted: Reply) -> bool:
    return any(citation.document_id is None for citation in quoted.citations)


def _is_echo(hit: Hit, asked: set[str], given: Sequence[Given]) -> bool:
    """The passage that an earlier step quoted, found again by the words lent to the search and by none of its own."""
    held = set(index_terms(hit.text))
    return asked.isdisjoint(held) and any(held.issuperset(index_terms(each.text[:_PASSAGE_LENGTH])) for each in given)


def _best_of(given: Given, question: str, room: int) -> str:
    ranked = _ranked(question, [given])
    kept = sorted(ranked[: max(1, room // (_PASSAGE_LENGTH + len(_GAP)))], key=lambda hit: -hit.chunk_id)
    return f"(Parts of a longer text.)\n{_GAP.join(hit.text for hit in kept)}"[: max(room, 0)]


def _ranked(question: str, given: Sequence[Given]) -> list[Hit]:
    pieces = [(each.name, piece) for each in given for piece in _pieces(each.text)]
    hits = [enclosed_hit(number, name, piece) for number, (name, piece) in enumerate(pieces, _FIRST_NUMBER)]
    return by_keywords(question, [(hit, "\n".join(index_terms(hit.text))) for hit in hits]) if hits else []


def _pieces(text: str) -> list[str]:
    """Whole lines where they fit."""
    pieces = [""]
    for line in text.splitlines():
        for part in textwrap.wrap(line, _PASSAGE_LENGTH) if len(line) > _PASSAGE_LENGTH else [line]:
            if len(pieces[-1]) + len(part) > _PASSAGE_LENGTH:
                pieces.append("")
            pieces[-1] += f"{part}\n"
    return [piece.strip() for piece in pieces if piece.strip()]
