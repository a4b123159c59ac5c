"""Takes the filters and the limit out of a phrase."""

import re
from dataclasses import replace

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.request import (
    Amount,
    Compared,
    During,
    Function,
    Has,
    Holds,
    Is,
    NoReadingError,
    Request,
)
from citewell.business_data.plain.senses import (
    Attribute,
    Comparison,
    Cue,
    Entity,
    Extreme,
    Flag,
    Formula,
    Grain,
    Number,
    Pattern,
    Period,
    Value,
    is_same_column,
)

_UNSAID_EQUALS, _ROUNDABOUT = 1.0, 0.3
_HAS_ONE = re.compile(r"\b(?:with|has|have|having) an?$")
_FUNCTIONS: dict[object, Function] = {Cue("sum"): "sum", Cue("average"): "average"}


def take_conditions(phrase: Phrase, request: Request, catalog: Catalog) -> None:
    _join_lists(phrase)
    for item in phrase:
        if isinstance(item.sense, Comparison) and item.text.startswith("or "):
            _move_before_its_number(phrase, item)
    for item in phrase:
        match item.sense:
            case Value() as value:
                request.conditions.append(Is(value, _lift(phrase, item), item.role))
            case Pattern() as pattern:
                request.conditions.append(Holds(_searched(phrase, item, catalog), pattern, _lift(phrase, item)))
            case Period() as period:
                _add_period(request, period, is_negated=_lift(phrase, item))
            case Flag(attribute, is_set):
                request.conditions.append(Has(attribute, _lift(phrase, item) == is_set))
            case Number() as number:
                _take_number(phrase, item, number, request, catalog)
            case Entity() | Attribute() as thing if phrase.before(item).is_cue("not"):
                if phrase.before(item).text.startswith(("ex", "other", "apart")) and not item.is_verb:
                    raise NoReadingError
                request.conditions.append(Has(thing, _lift(phrase, item)))
            case Attribute() as attribute if _says_it_is_there(phrase, item, attribute, catalog):
                request.conditions.append(Has(attribute, _lift(phrase, item)))
                request.cost += _ROUNDABOUT


def _says_it_is_there(phrase: Phrase, item: Item, attribute: Attribute, catalog: Catalog) -> bool:
    """ "Parcels that were delivered", "parcels with a barcode" and "parcels in stock" do not ask for a column."""
    facts, after = catalog.column(attribute), phrase.after(item)
    if facts.is_time and item.text.endswith("ed") and not phrase.holds(Extreme):
        return not any(each.is_cue("when") for each in phrase)
    if isinstance(after.sense, Comparison | Number | Pattern | Extreme) or after.is_cue("of"):
        return False
    is_counted = any(each.is_cue("count") for each in phrase.earlier(item))
    has = item.lead.endswith(("with", "have", "has")) and is_counted
    is_in = item.lead.endswith("in") and item.text == "stock"
    return isinstance(phrase.before(item).sense, Entity) and (has or is_in or bool(_HAS_ONE.search(item.lead)))


def _searched(phrase: Phrase, item: Item, catalog: Catalog) -> Attribute:
    for other in (phrase.after(item), phrase.before(item)):
        is_about_it = other.first < item.first or other.lead.startswith("in")
        if is_about_it and isinstance(other.sense, Attribute) and catalog.column(other.sense).column.kind == "text":
            if len(phrase.items) > 2 and any(isinstance(each.sense, Entity) for each in phrase):
                phrase.take(other)
            return other.sense
    table = next((each.sense.table for each in phrase.earlier(item) if isinstance(each.sense, Entity)), None)
    if table is None or len(labels := catalog.tables[table].labels) != 1:
        raise NoReadingError("Say which column to look in.")
    return Attribute(table, labels[0])


def _join_lists(phrase: Phrase) -> None:
    """ "Red, green or blue" is one filter."""
    for item in phrase:
        while isinstance(value := item.sense, Value):
            joint = phrase.after(item) if phrase.after(item).is_cue("and", "or", "compare") else item
            other = phrase.after(joint)
            if not isinstance(other.sense, Value) or (other.sense.table, other.sense.columns) != (
                value.table,
                value.columns,
            ):
                break
            item.sense, item.after = replace(value, rows=value.rows + other.sense.rows), other.after
            phrase.take(other, *([joint] if joint.is_cue("and", "or") else []))


def _move_before_its_number(phrase: Phrase, item: Item) -> None:
    number = next((each for each in phrase.earlier(item) if isinstance(each.sense, Number)), None)
    if number is None:
        raise NoReadingError
    phrase.take(item)
    if not number.touches(after := phrase.after(number)) and item.touches(after):
        number.after = item.after
    phrase.items.insert(phrase.items.index(number), item)


def _lift(phrase: Phrase, item: Item) -> bool:
    """Takes the item with the words that lead to it, and says whether they negate it."""
    is_negated = False
    while (before := phrase.before(item)).is_cue("by", "of", "and", "not", "name") or (
        before.is_cue("or") and isinstance(item.sense, Period)
    ):
        is_negated |= before.is_cue("not")
        phrase.take(before)
    phrase.take(item)
    return is_negated


def _add_period(request: Request, period: Period, *, is_negated: bool) -> None:
    last = request.conditions[-1] if request.conditions else None
    if isinstance(last, During) and period.start and period.end and not is_negated:
        request.conditions[-1] = replace(last, periods=(*last.periods, period))
    else:
        request.conditions.append(During((period,), is_negated))


def _take_number(phrase: Phrase, item: Item, number: Number, request: Request, catalog: Catalog) -> None:
    before = phrase.before(item)
    comparison = before.sense if isinstance(before.sense, Comparison) else None
    if comparison:
        item.first = before.first
        phrase.take(before)
    elif number.upper is None and _is_limit(phrase, item, number):
        if request.limit:
            raise NoReadingError
        request.limit = int(number.value)
        phrase.after(item).first = item.first
        phrase.take(item)
        return
    elif number.upper is None:
        request.cost += _UNSAID_EQUALS
    if phrase.before(item).is_cue("of"):
        phrase.take(phrase.before(item))
    is_negated = phrase.before(item).is_cue("not")
    if is_negated:
        phrase.take(phrase.before(item))
    amount = _take_compared(phrase, item, number, comparison, request, catalog)
    operator = "between" if number.upper is not None else comparison.operator if comparison else "="
    request.conditions.append(Compared(amount, operator, number, _lift(phrase, item) != is_negated))


def _is_limit(phrase: Phrase, item: Item, number: Number) -> bool:
    before, after = phrase.before(item), phrase.after(item)
    if number.is_money or number.value % 1 or not 0 < number.value < 1900:
        return False
    if isinstance(before.sense, Extreme) or isinstance(after.sense, Extreme):
        return before.touches(item) or item.touches(after)
    is_counted = item.touches(after) and isinstance(after.sense, Entity | Attribute | Grain | Value | Flag)
    return is_counted and (before.sense is None or before.is_cue("list", "who", "name"))


def _take_compared(
    phrase: Phrase, item: Item, number: Number, comparison: Comparison | None, request: Request, catalog: Catalog
) -> Amount:
    def is_figure(each: Item) -> bool:
        return isinstance(each.sense, Formula) or (
            isinstance(each.sense, Attribute) and _is_numeric(each.sense, catalog)
        )

    before, after = phrase.before(item), phrase.after(item)
    while isinstance(after.sense, Value | Flag) or after.is_cue("distinct"):
        after = phrase.after(after)
    is_followed = item.touches(phrase.after(item)) or (number.is_money and isinstance(after.sense, Formula))
    is_key = isinstance(before.sense, Entity) and before.touches(item) and not before.is_plural and not comparison
    is_followed = is_followed and not is_key
    adjective = comparison.attribute if comparison else None
    if is_followed and is_figure(after) and isinstance(after.sense, Attribute | Formula):
        amount = Amount(None, after.sense)
        phrase.take(after)
        if not (is_figure(before) and _is_one_thing(before.sense, after.sense)):
            return _checked(amount, adjective)
    elif is_followed and isinstance(after.sense, Entity | Attribute) and not (number.is_money or adjective):
        if not after.is_plural and number.value != 1:
            raise NoReadingError
        phrase.take(after, *[each for each in [phrase.before(after)] if each.is_cue("distinct")])
        return Amount("count", after.sense)
    elif is_figure(before) and isinstance(before.sense, Attribute | Formula):
        amount = Amount(None, before.sense)
    elif adjective:
        raise NoReadingError("Say the unit of the number.")
    else:
        return _unnamed(phrase, item, number, comparison, request, catalog)
    cue = phrase.before(before)
    if cue.sense in _FUNCTIONS and any(
        isinstance(each.sense, Entity | Attribute | Grain) for each in phrase.earlier(cue)
    ):
        amount = replace(amount, function=_FUNCTIONS[cue.sense])
        phrase.take(cue)
    phrase.take(before)
    return _checked(amount, adjective)


def _unnamed(
    phrase: Phrase, item: Item, number: Number, comparison: Comparison | None, request: Request, catalog: Catalog
) -> Amount:
    """ "Orders over 50" are about what each is worth, and "order 50" is about its key."""
    before = phrase.before(item)
    entity = next(
        (each.sense for each in phrase.earlier(item) if isinstance(each.sense, Entity) and not each.is_hint), None
    )
    if entity is None:
        raise NoReadingError
    facts = catalog.tables[entity.table]
    if comparison or number.is_money or number.upper is not None:
        worth = catalog.amount_of(entity.table)
        if worth is None or not (number.is_money or not facts.labels):
            raise NoReadingError(f"Say what about each {facts.noun} the number is compared with.")
        return Amount(None, worth)
    if before.sense != entity or before.is_plural or len(facts.key) != 1 or item.first - before.after > 1:
        raise NoReadingError
    if any(isinstance(each.sense, Entity | Attribute | Formula) for each in phrase if each is not before):
        request.named.append(entity)
        phrase.take(before)
    return Amount(None, Attribute(entity.table, facts.key[0]))


def _is_numeric(attribute: Attribute, catalog: Catalog) -> bool:
    return catalog.column(attribute).column.kind in ("integer", "decimal")


def _is_one_thing(one: object, two: object) -> bool:
    return one == two or is_same_column(one, two)


def _checked(amount: Amount, adjective: Attribute | None) -> Amount:
    if adjective and not _is_one_thing(amount.target, adjective):
        raise NoReadingError
    return amount
