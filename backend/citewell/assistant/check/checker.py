"""From a model's draft to the answer that people see."""

import asyncio
import logging
import time
from collections.abc import Sequence

from msgspec.structs import replace

from citewell.assistant.check.claims import Claim, Draft, split
from citewell.assistant.check.figures import Figures
from citewell.assistant.check.refusals import NOT_FOUND
from citewell.assistant.check.statements import Statement, statements_of
from citewell.assistant.check.support import Finding, Judge
from citewell.assistant.check.wording import clauses_by_value, full_clauses
from citewell.assistant.flags import flag
from citewell.assistant.not_found import not_found
from citewell.assistant.sources import Sources
from citewell.core.answers import Citation, Reply, SentenceCheck
from citewell.core.events import CheckEvent, Emit, stage
from citewell.core.sayings import say
from citewell.knowledge.terms import content_terms
from citewell.models.protocols import Entailer
from citewell.models.registry import Models

logger = logging.getLogger(__name__)

MAX_CLAIMS = 200
MAX_CLAIM_LENGTH = 2000

_AT_ONCE = 4
_MAX_CITED = 4
_MAX_OTHERS = 2
_MAX_QUOTE_LENGTH = 1500
# Enough to load the model, though not to fetch it.
_WAIT_SECONDS = 15
_RETRY_SECONDS = 300

Library = dict[int, tuple[list[Statement], frozenset[str]]]
"""By source: its statements, and all of its terms."""


class Checker:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._loading: asyncio.Task[Entailer | None] | None = None
        self._loading_since = 0.0

    def warm(self) -> None:
        """Fetch and load the model in the background."""
        has_failed = self._loading is not None and self._loading.done() and self._loading.result() is None
        if self._loading is None or (has_failed and time.monotonic() - self._loading_since > _RETRY_SECONDS):
            self._loading, self._loading_since = asyncio.create_task(self._load()), time.monotonic()

    async def close(self) -> None:
        if loading := self._loading:
            self._loading = None
            loading.cancel()
            await asyncio.wait([loading])

    async def check(self, draft: str, sources: Sources, *, question: str, allow_general: bool, emit: Emit) -> Reply:
        with stage(emit, "check") as result:
            if draft.lstrip(' \n*`"[<').startswith(NOT_FOUND):
                return _not_found(sources)
            parsed = await asyncio.to_thread(split, draft)
            if not parsed.claims:
                return _without_claims(parsed, sources, allow_general=allow_general)
            judge = Judge(question, await self._model())
            if judge.model is None:
                judge.shortcomings.add(say("check_not_ready"))
            library = await asyncio.to_thread(_read, sources)
            results = await asyncio.to_thread(lambda: [Figures(each, each.rows) for each in sources if each.rows])
            claims = parsed.claims[:MAX_CLAIMS]
            findings: list[Finding] = []
            # A few at a time, so that a long answer does not hold up the event loop.
            for first in range(0, len(claims), _AT_ONCE):
                batch = claims[first : first + _AT_ONCE]
                findings += await asyncio.gather(*(_find(judge, claim, library, results) for claim in batch))
            findings += [Finding(reason=say("too_long_to_check"))] * (len(parsed.claims) - len(findings))
            checks = [
                _verdict(claim, finding, allow_general=allow_general)
                for claim, finding in zip(parsed.claims, findings, strict=True)
            ]
            citations = _citations([statement for finding in findings for statement in finding.statements])
            result.count, result.detail = len(citations), " ".join(sorted(judge.shortcomings)) or None
            if all(check.verdict == "unsupported" for check in checks):
                return _not_found(sources)
            for check in checks:
                emit(CheckEvent(check))
            return Reply("answered", _written(parsed, checks), citations, [], checks)

    async def _model(self) -> Entailer | None:
        self.warm()
        assert self._loading
        patience = max(0.0, self._loading_since + _WAIT_SECONDS - time.monotonic())
        done, _ = await asyncio.wait([self._loading], timeout=patience)
        return done.pop().result() if done else None

    async def _load(self) -> Entailer | None:
        try:
            return await self._models.entailer()
        except Exception as error:
            logger.warning("Answers are checked without a model for now. %s", error)
            return None


def _read(sources: Sources) -> Library:
    library: Library = {}
    for source in sources:
        if source.rows:
            continue
        statements = list(statements_of(source))
        terms = frozenset(content_terms(source.title)).union(*(statement.terms for statement in statements))
        library[source.number] = statements, terms
    return library


async def _find(judge: Judge, claim: Claim, library: Library, results: Sequence[Figures]) -> Finding:
    """A sentence may take one clause from a query and another from a passage."""
    if len(claim.text) > MAX_CLAIM_LENGTH:
        return Finding(reason=say("too_long_to_check"))
    whole = await _find_in_one(judge, claim, library, results)
    parts = max(full_clauses(claim.text), clauses_by_value(claim.text), key=len)
    if whole.statements or not results or claim.cells or not 1 < len(parts) <= _MAX_CITED:
        return whole
    found = [await _find_in_one(judge, Claim(part, part, claim.cited), library, results) for part in parts]
    statements = [statement for finding in found for statement in finding.statements]
    is_shared = len({statement.source.number for statement in statements}) > 1
    return Finding(statements) if is_shared and all(finding.statements for finding in found) else whole


async def _find_in_one(judge: Judge, claim: Claim, library: Library, results: Sequence[Figures]) -> Finding:
    """In the rows of one query, or in passages: first wherever it says that it comes from."""
    if not results:
        return await _find_in_passages(judge, claim, library)
    findings = [
        await asyncio.to_thread(each.weigh, claim.text, is_cited=claim.cited == (each.number,))
        for each in sorted(results, key=lambda each: each.number not in claim.cited)
    ]
    in_rows = max(findings, key=lambda finding: (bool(finding.statements), finding.is_contradicted))
    cites_a_passage = any(number in library for number in claim.cited)
    if in_rows.statements and not cites_a_passage:
        return in_rows
    in_passages = await _find_in_passages(judge, claim, library)
    return in_passages if in_passages.statements or (cites_a_passage and not in_rows.statements) else in_rows


async def _find_in_passages(judge: Judge, claim: Claim, library: Library) -> Finding:
    """In each source that it cites, then in those together, then in the likeliest others, alone and in a pair."""
    cited = [number for number in claim.cited if number in library][:_MAX_CITED]
    findings = [await judge.weigh(claim, library[number][0]) for number in cited]
    if found := [statement for finding in findings for statement in finding.statements]:
        return Finding(found)
    terms, asked = frozenset(content_terms(claim.text)), frozenset(content_terms(judge.question))
    others = sorted(
        (number for number in library if number not in cited),
        key=lambda number: (-len(library[number][1] & terms), -len(library[number][1] & asked)),
    )[:_MAX_OTHERS]
    tries = [[number] for number in others]
    if len(cited) > 1 and not any(finding.is_contradicted for finding in findings):
        tries.insert(0, cited)
    elif others and len(library) > 1 and max(len(full_clauses(claim.text)), len(clauses_by_value(claim.text))) > 1:
        tries.append([*cited, *others][:2])
    for numbers in tries:
        findings.append(await judge.weigh(claim, [each for number in numbers for each in library[number][0]]))
        if findings[-1].statements:
            return findings[-1]
    return max(findings, key=lambda finding: finding.is_contradicted, default=Finding(reason=say("no_source")))


def _verdict(claim: Claim, finding: Finding, *, allow_general: bool) -> SentenceCheck:
    if finding.statements:
        return SentenceCheck(claim.markdown, "supported", sorted({each.source.number for each in finding.statements}))
    if allow_general and not claim.cited and not finding.is_contradicted:
        return SentenceCheck(claim.markdown, "general", [])
    return SentenceCheck(claim.markdown, "unsupported", [], finding.reason)


def _written(draft: Draft, checks: Sequence[SentenceCheck]) -> str:
    remaining = iter(checks)

    def write(claim: Claim) -> str:
        check = next(remaining)
        if check.verdict == "supported":
            return claim.marked(check.sources)
        return f"{claim.markdown} {flag(check.verdict)}"

    return "".join(write(piece) if isinstance(piece, Claim) else piece for piece in draft.pieces).strip()


def _citations(statements: Sequence[Statement]) -> list[Citation]:
    """A quote runs from the first statement used to the last, while that stays short."""
    spans: dict[int, tuple[int, int]] = {}
    citations: dict[int, Citation] = {}
    for statement in statements:
        source = statement.source
        if source.rows:
            citations[source.number] = source.citation
            continue
        start, end = spans.get(source.number, (statement.start, statement.end))
        start, end = min(start, statement.start), max(end, statement.end)
        if source.number not in spans or end - start <= _MAX_QUOTE_LENGTH:
            spans[source.number] = start, end
            citations[source.number] = replace(source.citation, quote=source.text[start:end])
    return [citations[number] for number in sorted(citations)]


def _without_claims(draft: Draft, sources: Sources, *, allow_general: bool) -> Reply:
    """Small talk passes, and so does code that a source holds."""
    text = _written(draft, [])
    if not draft.code:
        return Reply("answered", text, [], []) if text and draft.is_small_talk else _not_found(sources)
    for source in sources:
        if " ".join(draft.code) in " ".join(source.text.split()):
            return Reply("answered", f"{text}\n\n[{source.number}]", [source.citation], [])
    return Reply("answered", f"{text}\n\n{flag('general')}", [], []) if allow_general else _not_found(sources)


def _not_found(sources: Sources) -> Reply:
    return not_found(say("not_found"), (source.citation for source in sources if source.citation.chunk_id is not None))
