"""From the mentions of one reading to a request. Every mention must find its place."""

import re

from citewell.business_data.plain.amounts import make_amounts
from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.conditions import take_conditions
from citewell.business_data.plain.grouping import take_groups
from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.plausibility import check_neighbours, settle_hints
from citewell.business_data.plain.qualifiers import take_qualifiers
from citewell.business_data.plain.ranking import take_extreme, take_sorting
from citewell.business_data.plain.request import Amount, Has, NoReadingError, Noun, Request
from citewell.business_data.plain.senses import Attribute, Cue, Entity, Formula, Grain, Mention


def phrase_request(mentions: list[Mention], catalog: Catalog) -> Request:
    phrase = Phrase(mentions, catalog)
    request = phrase.request
    phrase.take_cues("only", "instead")
    check_neighbours(phrase)
    request.asks_for_contents = any(re.match(r"(is )?(in|on)\b", item.lead) for item in phrase.items[1:2])
    take_qualifiers(phrase, request, catalog)
    take_conditions(phrase, request, catalog)
    settle_hints(phrase)
    request.is_distinct = bool(phrase.take_cues("distinct"))
    make_amounts(phrase)
    phrase.take_cues("of")
    take_sorting(phrase)
    take_groups(phrase)
    take_extreme(phrase)
    _take_rest(phrase)
    asks_how = any(each.text.lower() in ("how", "how are") for each in mentions[:1])
    asks_meaning = any(item.lead in ("is a", "is an") for item in phrase.items[:2]) and not request.conditions
    if (asks_how or asks_meaning) and not (request.amounts or request.extreme):
        raise NoReadingError
    return request


def _take_rest(phrase: Phrase) -> None:
    request = phrase.request
    request.is_listed |= any(item.text.startswith(("list", "show")) for item in phrase if item.is_cue("list"))
    asks_when = bool(phrase.take_cues("when"))
    figures = 0
    for item in phrase:
        if phrase.is_amount(item) and (figures := figures + 1) > 1 and phrase.before(item).touches(item):
            if phrase.is_amount(phrase.before(item)) and not phrase.holds(Cue):
                raise NoReadingError
            request.cost += 1.5 * phrase.is_amount(phrase.before(item))
        match item.sense:
            case Amount() | Formula():
                request.amounts.append(phrase.as_amount(item))
            case Attribute() as attribute:
                is_added = phrase.before(item).is_cue("and") or item.is_set_off or "their" in item.lead
                if request.amounts and not (is_added or request.extreme):
                    raise NoReadingError
                if item.lead.endswith(("the", "a")) and request.shown and not is_added and "with" not in item.lead:
                    request.cost += 1.5 * (not phrase.is_figure(item))
                request.shown.append(attribute)
                request.is_listed |= item.is_plural and _is_made_plural(phrase, item, attribute)
            case Entity() as entity:
                _place_entity(phrase, item, entity)
            case Grain() as grain:
                request.shown.append(grain)
            case Cue("list" | "who" | "how much" | "name" | "and"):
                pass
            case _:
                raise NoReadingError
    if phrase.items and phrase.items[0].is_cue("who") and not (request.shown and _is_someone(phrase, request.shown[0])):
        raise NoReadingError
    if asks_when and not any(phrase.is_date(noun) for noun in request.shown):
        raise NoReadingError
    if any(item.is_cue("how much") for item in phrase) and not (figures or request.order or request.extreme):
        request.amounts.append(Amount("sum", None))


def _place_entity(phrase: Phrase, item: Item, entity: Entity) -> None:
    """The first noun is what is asked for, and so is one after "and". Any other must merely be there."""
    request = phrase.request
    is_taken = any(isinstance(noun, Entity) for noun in request.shown)
    is_ranked = request.ranks_rows and not item.is_plural
    if entity in request.shown or entity in request.groups:
        return
    is_taken |= not request.extreme and any(each.is_cue("how much") for each in phrase) and item.is_plural
    if (not is_taken and not request.amounts) or phrase.before(item).is_cue("and") or is_ranked:
        request.shown.append(entity)
    else:
        request.conditions.append(Has(entity))


def _is_made_plural(phrase: Phrase, item: Item, attribute: Attribute) -> bool:
    """ "Weights" asks for each row's, but "hours" may well be a total."""
    facts = phrase.catalog.column(attribute)
    return facts.is_number and not facts.unit and list(facts.words) == facts.nouns and not facts.is_quantity


def _is_someone(phrase: Phrase, noun: Noun) -> bool:
    if isinstance(noun, Entity):
        facts = phrase.catalog.tables[noun.table]
        return facts.is_someone or any("name" in facts.columns[label].words for label in facts.labels)
    last = phrase.catalog.column(noun).nouns[-1] if isinstance(noun, Attribute) else ""
    return last.endswith(("er", "or", "ist", "ee", "ent", "name", "by", "rep", "contact"))
