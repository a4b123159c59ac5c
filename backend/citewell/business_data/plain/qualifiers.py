"""Takes out the words that only say which thing a neighbour means, and rewards a reading in which they fit."""

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.request import Request
from citewell.business_data.plain.senses import (
    Attribute,
    Entity,
    Extreme,
    Formula,
    Grain,
    Period,
    Value,
    is_same_column,
)
from citewell.business_data.plain.words import value_key

_NAMED_KIND, _FITS, _MISFIT = -2.2, -0.4, 0.4


def take_qualifiers(phrase: Phrase, request: Request, catalog: Catalog) -> None:
    for item in phrase:
        if isinstance(item.sense, Entity) and item.is_hint:
            request.sale = item.sense
    _merge_repeats(phrase)
    for item in phrase:
        if isinstance(item.sense, Entity) and item.sense.role and item.sense.role.table == item.sense.table:
            _point_self_reference(phrase, item, item.sense)
    for item in phrase:
        if isinstance(item.sense, Entity) and not item.is_hint:
            _take_owner(phrase, item, item.sense, request, catalog)
    for item in phrase:
        if isinstance(item.sense, Value):
            _take_kind(phrase, item, item.sense, request, catalog)
    _take_date(phrase, request, catalog)


def _merge_repeats(phrase: Phrase) -> None:
    """ "Weight in kilograms" and "money earned" each name one thing twice."""
    for item in phrase:
        for other in phrase:
            one, two = item.sense, other.sense
            if other is item or item not in phrase.items:
                continue
            if isinstance(one, Formula) and one == two and (other.is_hint or not item.is_hint):
                phrase.take(other)
            elif isinstance(two, Attribute) and is_same_column(one, two):
                is_unit = other.lead == "in" or (two.unit and not phrase.before(other).text[-1:].isdigit())
                if not item.is_hint and (other.is_hint or is_unit):
                    item.sense = two if two.unit else one
                    phrase.take(other)


def _point_self_reference(phrase: Phrase, item: Item, entity: Entity) -> None:
    """In "who reports to X" and "those managed by X", X is the superior. In "X's manager", it is the other way."""
    person = next((each for each in phrase if isinstance(each.sense, Value) and each.sense.table == entity.table), None)
    if person is None:
        return
    is_later, is_reporting = person.first > item.first, "report" in item.text
    if is_reporting:
        is_superior = is_later or item.text.endswith("reports")
    elif is_later:
        is_superior = phrase.after(item).is_cue("by") or Entity(entity.table) in [e.sense for e in phrase.earlier(item)]
    else:
        is_superior = not item.text.endswith(("er", "or", "boss"))
    if is_superior:
        person.role, item.sense, item.is_plural = entity.role, Entity(entity.table), True


def _take_owner(phrase: Phrase, item: Item, entity: Entity, request: Request, catalog: Catalog) -> None:
    """The first noun of "parcel weight"."""
    before, after = phrase.before(item), phrase.after(item)
    if not item.touches(after) or not isinstance(after.sense, Attribute | Formula | Entity):
        return
    is_asked_for = before.touches(item) and (before.text in ("which", "what") or before.is_cue("each"))
    is_asked_for &= not (before.is_cue("each") and isinstance(after.sense, Entity) and not after.is_verb)
    is_ranked = isinstance(before.sense, Extreme) and before.sense.target is not None
    is_own = entity.table in (after.sense.table, catalog.header_of(after.sense.table))
    if isinstance(after.sense, Attribute):
        request.cost += _FITS if is_own else _MISFIT
    if item.is_plural or item.is_verb or after.is_verb or after.is_hint or is_ranked:
        return
    if not is_asked_for or (isinstance(after.sense, Attribute) and catalog.column(after.sense).column.kind == "text"):
        request.named.append(entity)
        after.first = item.first
        phrase.take(item)


def _take_kind(phrase: Phrase, item: Item, value: Value, request: Request, catalog: Catalog) -> None:
    """The noun in "the colour red" or "the Acme account"."""
    is_name = value.columns[0] in catalog.tables[value.table].labels
    for other in phrase:
        is_its_column = is_same_column(other.sense, Attribute(value.table, value.columns[0]))
        if is_its_column and (other.is_hint or other.is_verb):
            request.cost += _FITS
            phrase.take(other)
    before = phrase.before(item)
    kind = phrase.before(before)
    if before.is_cue("of") and kind.lead.startswith("in") and kind.sense == Attribute(value.table, value.columns[0]):
        phrase.take(kind, before)
        before = phrase.before(item)
    if before.is_cue("name", "by") and isinstance(phrase.before(before).sense, Entity):
        is_called = before.is_cue("name") and phrase.before(before).sense == Entity(value.table)
        request.cost += _NAMED_KIND * (is_called and is_name)
    for other in (before, phrase.after(item)):
        is_touching = other.touches(item) or item.touches(other)
        is_asked_for = phrase.before(other).is_cue("by", "each", "list", "count", "who") and not is_touching
        if is_asked_for or item.role:
            continue
        if other.sense == Attribute(value.table, value.columns[0]) and (is_touching or other is before):
            request.cost += _FITS
            phrase.take(other)
        elif isinstance(other.sense, Entity) and other.sense.table == value.table and not other.is_hint:
            role = other.sense.role
            if not is_name:
                request.cost += _FITS * (is_touching or (other is before and other.is_plural))
            elif is_touching and not other.is_plural and not (role and role.table == value.table):
                request.cost += _NAMED_KIND
                item.role = role
                phrase.take(other)
    stored = value.rows[0][0].lower()
    is_made_plural = item.text != stored and value_key(item.text.split()) == stored
    is_picked = before.touches(item) and before.text in ("which", "what", "each", "per")
    qualifies = item.touches(phrase.after(item)) and isinstance(phrase.after(item).sense, Entity | Attribute | Value)
    if (is_made_plural or is_picked) and not is_name and not qualifies:
        # "Senior engineers" are rows of the table that holds that title.
        rows = Item(Entity(value.table), item.after, item.after, is_plural=is_made_plural)
        phrase.items.insert(phrase.items.index(item) + 1, rows)


def _take_date(phrase: Phrase, request: Request, catalog: Catalog) -> None:
    is_timed = phrase.holds(Period, Grain) or any(getattr(item.sense, "kind", None) == "time" for item in phrase)
    for item in phrase:
        before, after = phrase.before(item), phrase.after(item)
        if isinstance(item.sense, Grain) and not before.is_cue("by", "each", "list") and not item.sense.is_grouping:
            if (
                isinstance(phrase.after(after).sense if after.is_cue("of") else after.sense, Period)
                and not item.is_plural
            ):
                phrase.take(item)
        elif is_timed and isinstance(item.sense, Attribute) and catalog.column(item.sense).is_time:
            is_beside = isinstance(after.sense, Period | Grain) or isinstance(before.sense, Grain)
            is_asked_for = before.is_cue("by", "each") and not isinstance(after.sense, Grain)
            if request.date is None and (item.is_verb or is_beside) and not is_asked_for and item.text != "when":
                request.date = item.sense
                phrase.take(item)
