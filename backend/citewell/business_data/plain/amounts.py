"""Joins words such as "total" and "how many" to what they measure."""

from dataclasses import replace

from citewell.business_data.plain.english import SUMS_OF_MONEY
from citewell.business_data.plain.phrase import SPARE_WORD, Item, Phrase
from citewell.business_data.plain.request import Amount, Compared, Function, NoReadingError
from citewell.business_data.plain.senses import Attribute, Cue, Entity, Formula, Grain
from citewell.business_data.plain.words import singular

_FUNCTIONS: dict[object, Function] = {Cue("count"): "count", Cue("sum"): "sum", Cue("average"): "average"}


def make_amounts(phrase: Phrase) -> None:
    for item in phrase:
        if item.text == "headcount" and isinstance(item.sense, Entity):
            item.sense = Amount("count", item.sense)
    for cue in reversed(list(phrase)):
        if (function := _FUNCTIONS.get(cue.sense)) is None:
            continue
        is_of = phrase.after(cue).is_cue("of")
        item = phrase.after(phrase.after(cue)) if is_of else phrase.after(cue)
        if item.is_cue("and") and isinstance(shared := phrase.after(item).sense, Amount):
            cue.sense = replace(shared, function=function)
        elif amount := _amount(phrase, function, item, is_of=is_of):
            item.sense, item.first = amount, cue.first
            phrase.take(cue)
    for cue in phrase:
        if function := _FUNCTIONS.get(cue.sense):
            _apply_from_afar(phrase, cue, function)


def _amount(phrase: Phrase, function: Function, item: Item, *, is_of: bool) -> Amount | None:
    match item.sense:
        case Amount(inner) as amount if function == "average" and inner in ("count", "sum"):
            phrase.request.is_averaged = True
            return amount
        case Amount() as amount if function == "sum":
            return amount
        case Entity() as entity if function == "count" or (function == "sum" and not is_of and _is_tally(item)):
            phrase.request.cost += 0.3 * (function == "sum")
            return Amount("count", entity)
        case Entity(table) if not any(map(phrase.is_figure, phrase)) and (worth := phrase.catalog.amount_of(table)):
            phrase.request.cost += 0.6
            phrase.request.named.append(Entity(table))
            return Amount(function, worth)
        case Attribute() | Formula() as target if phrase.is_figure(item):
            if function == "count" and not (
                isinstance(target, Attribute) and phrase.catalog.column(target).is_additive
            ):
                raise NoReadingError
            return Amount("sum" if function == "count" else function, target)
        case Attribute() as attribute if function == "count":
            return Amount("count", attribute)
    return None


def _apply_from_afar(phrase: Phrase, cue: Item, function: Function) -> None:
    """ "Weights by month, summed", or "parcel count"."""
    before = phrase.before(cue)
    is_before_a_noun = cue.touches(after := phrase.after(cue)) and isinstance(after.sense, Grain | Attribute)
    figures = [item for item in phrase if phrase.is_figure(item) and not is_before_a_noun]
    if function == "count" and isinstance(before.sense, Entity) and not phrase.before(before).is_cue("each"):
        before.sense = Amount("count", before.sense)
    elif function == "count":
        cue.sense = Amount("count", None)
        phrase.request.cost += SPARE_WORD
        return
    elif figures and isinstance(target := figures[0].sense, Attribute | Formula):
        figures[0].sense = Amount(function, target)
        phrase.request.cost += 0.3
    elif function == "sum" and (
        phrase.holds(Amount) or any(isinstance(c, Compared) for c in phrase.request.conditions)
    ):
        phrase.request.cost += SPARE_WORD
    elif function == "average" and phrase.holds(Amount):
        phrase.request.is_averaged = True
    elif len(tables := list(phrase.catalog.tables.values())) == 1 and len(tables[0].totals) == 1:
        cue.sense = Amount(function, Attribute(tables[0].name, tables[0].totals[0]))
        phrase.request.cost += 2 * SPARE_WORD
        return
    else:
        raise NoReadingError(f"Say what to take the {function} of.")
    phrase.take(cue)


def _is_tally(item: Item) -> bool:
    """ "Total parcels" is their number, but "total payments" is money."""
    return item.is_plural and singular(item.text.split()[-1]) not in SUMS_OF_MONEY
