"""Tries the readings of a question, and keeps the cheapest with any that come close to it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.linking import Links
from citewell.business_data.plain.names import name_of, table_of
from citewell.business_data.plain.phrasing import phrase_request
from citewell.business_data.plain.planning import TwoWaysError, plan
from citewell.business_data.plain.query import Computed, Field, Measure, Query
from citewell.business_data.plain.request import NoReadingError, Request
from citewell.business_data.plain.senses import Attribute, Comparison, Extreme, Mention

_MOST_READINGS = 600
_TIE, _TIE_OF_GUESSES = 0.15, 1.3
_HOPELESS = 4.5
"""No reward makes up for a reading whose words alone cost this much more than the best one's."""


@dataclass(frozen=True)
class Candidate:
    cost: float
    mentions: list[Mention]
    request: Request
    query: Query


@dataclass
class Outcome:
    candidates: list[Candidate] = field(default_factory=list)
    """The best, and those that tie with it."""
    failure: NoReadingError | None = None
    """Of the likeliest reading that can say why it failed."""


def choose(links: Links, catalog: Catalog, refine: Callable[[Request], Request] = lambda request: request) -> Outcome:
    found: dict[Query, Candidate] = {}
    failure: NoReadingError | None = None
    forks: dict[float, TwoWaysError] = {}
    cheapest = least = float("inf")
    for cost, mentions in islice(links.readings(), _MOST_READINGS):
        least = min(least, cost)
        if cost > min(cheapest + 3, least + _HOPELESS):
            break
        try:
            request = refine(phrase_request(mentions, catalog))
            planned = plan(request, catalog)
        except NoReadingError as error:
            if isinstance(error, TwoWaysError):
                forks[cost + error.cost] = error
            elif error.args and not failure and cost < least + 1:
                failure = error
            continue
        candidate = Candidate(cost + request.cost + planned.cost, mentions, request, planned.query)
        essence = _essence(planned.query, catalog)
        if essence not in found or candidate.cost < found[essence].cost:
            found[essence] = candidate
        cheapest = min(cheapest, candidate.cost)
    if forks and min(forks) < cheapest:
        return Outcome(failure=forks[min(forks)])
    ranked = sorted(found.values(), key=lambda each: each.cost)
    return Outcome([each for each in ranked if each is ranked[0] or _ties(ranked[0], each, catalog)], failure)


def fork(candidates: list[Candidate], catalog: Catalog) -> list[Mention]:
    """The first phrase that the readings take differently, once for each way."""
    for mention in candidates[0].mentions:
        same_words = [
            each
            for c in candidates
            for each in c.mentions
            if (each.first, each.after) == (mention.first, mention.after)
        ]
        ways = {name_of(each.sense, catalog): each for each in same_words if table_of(each.sense)}
        if len(ways) > 1:
            return list(ways.values())
    return []


def _essence(query: Query, catalog: Catalog) -> Query:
    """The sum of the column that holds the revenue is the revenue."""

    def named(measure: Measure) -> Measure:
        operand = measure.operand
        revenue = catalog.as_revenue(operand.attribute) if isinstance(operand, Field) else None
        return replace(measure, operand=Computed(operand.path, revenue)) if operand and revenue else measure

    order = named(query.order) if isinstance(query.order, Measure) else query.order
    return replace(
        query, measures=tuple(map(named, query.measures)), order=order, filters=tuple(sorted(query.filters, key=repr))
    )


def _ties(best: Candidate, other: Candidate, catalog: Catalog) -> bool:
    ways = fork([best, other], catalog)
    columns = [each.sense for each in best.mentions if isinstance(each.sense, Attribute | Comparison | Extreme)]
    is_borne_out = bool(ways) and table_of(ways[0].sense) in map(table_of, columns)
    is_guessed = bool(ways) and all(each.meaning.is_guess for each in ways) and not is_borne_out
    return other.cost - best.cost < (_TIE_OF_GUESSES if is_guessed else _TIE)
