"""Whether some statements support one claim: first the exact checks, then the model or shared words."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citewell.assistant.check import wording
from citewell.assistant.check.claims import Claim
from citewell.assistant.check.statements import Statement, about, as_premise
from citewell.assistant.check.values import Value, respelt, values_in
from citewell.core.sayings import say
from citewell.knowledge.terms import content_terms, words_in
from citewell.models.language import is_english
from citewell.models.protocols import Entailer

logger = logging.getLogger(__name__)

MAX_MODEL_CALLS = 80

_ENTAILED = 0.5
_CONTRADICTED = 0.8
# Shares of a claim's terms that the statements hold.
_SAME_TOPIC = 0.5
_ENOUGH_FOR_THE_MODEL = 0.2
_ENOUGH_IN_OTHER_LANGUAGES = 0.65
_ENOUGH_WITHOUT_THE_MODEL = 0.9

_MAX_STATEMENTS = 3
_MAX_WIDE_STATEMENTS = 8
_MAX_CANDIDATES = 40
_BARE_WORDS = 4
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|This|That|These|Those|He|She|However|Otherwise|Instead|Then)\b")
_YES_OR_NO = re.compile(r"\W*(?:(yes)|no)(?:\W+(?:you|they|it|there|we) [a-z'’]+(?: not)?)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    statements: Sequence[Statement] = ()
    """Those that support the claim."""
    reason: str | None = None
    is_contradicted: bool = False


@dataclass
class Judge:
    """For one answer."""

    question: str
    model: Entailer | None
    calls: int = 0
    shortcomings: set[str] = field(default_factory=set)

    async def weigh(self, claim: Claim, statements: Sequence[Statement]) -> Finding:
        text = wording.assertion(claim.text)
        if answer := _YES_OR_NO.fullmatch(claim.text):
            text = wording.as_statement(self.question, affirmed=bool(answer[1])) or ""
        if not (statements and content_terms(text)):
            return Finding(reason=say("sources_silent"))
        words = words_in(text)
        terms = frozenset(content_terms(text))
        for statement in statements:
            if statement.terms == terms and words_in(statement.text) == words and not _missing(text, [statement]):
                return Finding([statement])
        is_bare = not answer and not claim.cells and len(words) <= _BARE_WORDS
        finding = await self._weigh(text, claim.cells or (text if is_bare else None), statements, claim.cited)
        clauses = [text] if claim.cells else wording.full_clauses(text)
        if finding.statements or finding.reason != say("sources_silent") or len(clauses) == 1:
            return finding
        found: list[Statement] = []
        for clause in clauses:
            part = await self._weigh(clause, None, statements, claim.cited)
            if not part.statements:
                return part
            found += part.statements
        return Finding(found)

    async def _weigh(
        self, text: str, fragment: str | None, statements: Sequence[Statement], cited: Sequence[int]
    ) -> Finding:
        """A fragment is a table's cells, or an answer too short to mean anything without the question."""
        terms = frozenset(content_terms(fragment or text))
        asked = frozenset(content_terms(self.question))
        named = any(statement.subject & terms for statement in statements)
        statements = about(terms if named or len(terms) > 2 * _BARE_WORDS else terms | asked, statements)
        if len(statements) > _MAX_CANDIDATES:
            best = set(sorted(statements, key=lambda each: -len(each.terms & terms))[:_MAX_CANDIDATES])
            statements = [statement for statement in statements if statement in best]
        plain = wording.plain_terms(fragment or text)
        values = values_in(text)
        chosen = _choose(plain or asked, values, statements)
        premise = as_premise(chosen)
        shared = _share(plain, premise)

        for clause in [text] if fragment else wording.clauses_by_value(text):
            relevant = about(frozenset(content_terms(fragment or clause)), statements)
            if lacking := _missing(clause, relevant) or _misplaced(clause, relevant):
                rivals = any(value.is_rival_of(lacking) for each in chosen for value in values_in(each.text))
                reason = say("sources_lack_value", value=lacking.written.strip())
                return Finding(reason=reason, is_contradicted=rivals and shared >= _SAME_TOPIC)
        if name := wording.missing_name(fragment or text, as_premise(statements)):
            return Finding(reason=say("sources_lack_name", name=name))
        if fragment and values and not plain:
            return _bare_value(asked, values, statements)

        agrees = wording.is_negated(text) == any(wording.is_negated(f"{each.lead_in} {each.text}") for each in chosen)
        if fragment and plain and shared == 1 and agrees:
            return Finding(chosen)
        is_cited = all(each.source.number in cited for each in chosen)
        if is_english(text) != is_english(premise) and is_cited and agrees and any(value.unit for value in values):
            self.shortcomings.add(say("check_translated"))
            return Finding(chosen)
        if not (is_english(text) and is_english(premise)):
            self.shortcomings.add(say("check_other_language"))
            return _by_words(text, chosen, shared >= _ENOUGH_IN_OTHER_LANGUAGES)
        if finding := await self._by_model(text, plain, chosen, statements if is_cited or not cited else chosen):
            return finding
        return _by_words(text, chosen, bool(plain) and shared >= _ENOUGH_WITHOUT_THE_MODEL)

    async def _by_model(
        self, text: str, terms: frozenset[str], chosen: list[Statement], statements: Sequence[Statement]
    ) -> Finding | None:
        """Reads the chosen statements, and failing that, their neighbours too."""
        first = max(0, statements.index(chosen[0]) - _MAX_WIDE_STATEMENTS // 2)
        near = {*statements[first : first + _MAX_WIDE_STATEMENTS], *chosen}
        wide = [statement for statement in statements if statement in near]
        for tried in [chosen] if wide == chosen else [chosen, wide]:
            premise = as_premise(tried)
            shared = _share(terms, premise)
            if shared < _ENOUGH_FOR_THE_MODEL and not values_in(text):
                continue
            if self.model is None:
                return None
            if self.calls >= MAX_MODEL_CALLS:
                self.shortcomings.add(say("check_long"))
                return None
            self.calls += 1
            try:
                verdict = await self.model.judge(premise, respelt(text, (v for each in tried for v in each.values)))
            except Exception:
                logger.exception("The entailment model failed")
                self.model = None
                self.shortcomings.add(say("check_failed"))
                return None
            if verdict.entailed >= _ENTAILED:
                return Finding(chosen)
            if verdict.contradicted >= _CONTRADICTED and shared >= _SAME_TOPIC:
                return Finding(reason=say("sources_differ"), is_contradicted=True)
        return Finding(reason=say("sources_silent"))


def _choose(terms: frozenset[str], values: list[Value], statements: Sequence[Statement]) -> list[Statement]:
    """The few that cover most of the claim, in the source's order."""

    def gain(statement: Statement) -> int:
        return len(statement.terms & terms) + 2 * sum(value.is_among(statement.values) for value in values)

    chosen: set[Statement] = set()
    while len(chosen) < _MAX_STATEMENTS or values:
        best = max(statements, key=gain)
        if chosen and not gain(best):
            break
        chosen.add(best)
        terms -= best.terms
        values = [value for value in values if not value.is_among(best.values)]
    for previous, statement in pairwise(statements):
        if statement in chosen and previous.source is statement.source and _LEANS_BACK.match(statement.text):
            chosen.add(previous)
    return [statement for statement in statements if statement in chosen]


def _missing(text: str, statements: Sequence[Statement]) -> Value | None:
    return next((value for value in values_in(text) if not any(value.is_among(s.values) for s in statements)), None)


def _misplaced(clause: str, statements: Sequence[Statement]) -> Value | None:
    """A value that stands only in a statement about something else, while the fitting one gives another."""
    terms, values = wording.plain_terms(clause), values_in(clause)
    fit = {statement: len(statement.terms & terms) for statement in statements}
    for value in values:
        best = max(fit[each] for each in statements if value.is_among(each.values))
        for statement in statements:
            if fit[statement] > 2 * best + 1 and any(
                other.is_rival_of(value) and not other.is_among(values) for other in values_in(statement.text)
            ):
                return value
    return None


def _share(terms: frozenset[str], premise: str) -> float:
    # The beginnings of words stand in for stems in languages without a stemmer.
    known = {term[:6] for term in content_terms(premise)}
    return sum(term[:6] in known for term in terms) / len(terms) if terms else 1.0


def _by_words(text: str, chosen: list[Statement], shares_enough: bool) -> Finding:
    if not shares_enough:
        return Finding(reason=say("sources_silent"))
    terms = frozenset(content_terms(text))
    closest = max(chosen, key=lambda statement: len(statement.terms & terms))
    if wording.is_negated(text) != wording.is_negated(f"{closest.lead_in} {closest.text}"):
        return Finding(reason=say("sources_differ"), is_contradicted=True)
    return Finding(chosen)


def _bare_value(asked: frozenset[str], values: list[Value], statements: Sequence[Statement]) -> Finding:
    """It must come from the statement that best fits the question, of those with such a value."""
    units = {value.unit for value in values}
    rivals = [each for each in statements if None in units or any(value.unit in units for value in each.values)]
    holders = [each for each in statements if all(value.is_among(each.values) for value in values)]
    fit = {each: len(asked.intersection(content_terms(as_premise([each])))) for each in [*rivals, *holders]}
    best = max(holders, key=fit.__getitem__, default=None)
    if best and fit[best] and all(fit[each] <= fit[best] for each in rivals if values_in(each.text)):
        return Finding([best])
    return Finding(reason=say("sources_silent"))
