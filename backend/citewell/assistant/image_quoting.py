"""Answers a question about images without a chat model: by a quote from their text, or from the knowledge base."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from citewell.assistant.excerpts import escape
from citewell.assistant.images import Seen, as_sources
from citewell.assistant.quoting import QuotingAnswerer
from citewell.core.answers import Citation, Reply
from citewell.core.events import Emit
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.knowledge.terms import codes_in, content_terms, index_terms
from citewell.retrieval.evidence import NO_DOCUMENT, Evidence, Hit, Query

_ONLY_ABOUT_THE_IMAGE = (
    "image picture photo screenshot scan attached attachment text say said show see read write written describe "
    "extract transcribe contain compare please tell 图片 照片 截图 文字 写了 内容"
)


async def quote_with_images(
    answerer: QuotingAnswerer, seen: Sequence[Seen], evidence: Evidence, settings: Settings, emit: Emit
) -> Reply:
    if not seen:
        return await answerer.answer(evidence, settings, emit)
    question, whole = evidence.query.asked, as_sources(seen)
    if question == say("about_the_image") or set(content_terms(question)) <= set(index_terms(_ONLY_ABOUT_THE_IMAGE)):
        quotes = [
            f"{' '.join(escape(line) for line in source.text.splitlines())} [{source.number}]" for source in whole
        ]
        return Reply("answered", "\n\n".join(quotes), [source.citation for source in whole], [])

    hits = [_as_hit(number, each, question) for number, each in enumerate(seen)]
    own = await answerer.answer(Evidence(Query(question, question), hits, None), settings, lambda _: None)
    own = structs.replace(own, citations=[*map(_of_an_image, own.citations)])
    # Whoever shows a code that the documents explain wants the explanation, not the code read back.
    if own.outcome == "answered" and codes_in(evidence.query.text) <= codes_in(question):
        return own
    found = await answerer.answer(evidence, settings, emit)
    if found.outcome != "answered" and own.outcome != "answered" and not codes_in(evidence.query.text):
        # The image's words, which found the passages, may have misled the reader.
        plain = replace(evidence, query=replace(evidence.query, text=question))
        found = await answerer.answer(plain, settings, lambda _: None)
    if found.outcome == "answered":
        return found
    return own if own.outcome == "answered" else structs.replace(found, nearest=[each.citation for each in whole])


def _as_hit(number: int, seen: Seen, question: str) -> Hit:
    asked = set(content_terms(question)) - set(index_terms(_ONLY_ABOUT_THE_IMAGE))
    coverage = len(asked.intersection(index_terms(seen.text))) / max(len(asked), 1)
    # Attached on purpose, so the gate has nothing to judge.
    return Hit(number, NO_DOCUMENT, seen.name, 0, (), None, seen.text, 1.0, relevance=0.5, coverage=coverage)


def _of_an_image(citation: Citation) -> Citation:
    return structs.replace(citation, score=1.0)
