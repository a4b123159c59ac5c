"""What "top", "latest" or "most popular" is measured by, where the question does not say."""

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.joins import goes_up
from citewell.business_data.plain.request import Amount, Has, NoReadingError, Noun, Outline, Request
from citewell.business_data.plain.senses import Attribute, Entity, Formula


def usual_order(subject: Noun | None, request: Request, outline: Outline, catalog: Catalog) -> Amount:
    extreme = request.extreme
    assert extreme
    entities = [noun.table for noun in outline.nouns if isinstance(noun, Entity)]
    table = entities[-1] if entities else getattr(subject, "table", None)
    if extreme.target:
        ways = catalog.joins.paths(extreme.target.table, table) if table else [()]
        if not any(goes_up(way) and len(way) <= 1 for way in ways):
            raise NoReadingError
        return Amount(None, extreme.target)
    if extreme.kind == "time":
        dates = [noun for noun in outline.nouns if isinstance(noun, Attribute) and catalog.column(noun).is_time]
        column = catalog.tables[table].date if table else None
        own = Attribute(table, column) if table and column else None
        if date := request.date or own or next(iter(dates), None):
            return Amount(None, date)
    elif outline.amounts:
        return outline.amounts[0]
    elif extreme.kind == "popularity" or (request.sale and extreme.kind in ("amount", "frequency")):
        outline.cost += 0.2
        lines = [catalog.quantity_of(each) for each in catalog.lines]
        if len(lines) == 1:
            return Amount("sum", lines[0])
        if subject and not lines:
            return Amount("count", _counted_for(subject, outline, catalog))
    elif extreme.kind in ("frequency", "amount") and subject:
        return Amount("count", _counted_for(subject, outline, catalog))
    elif extreme.kind in ("size", "rank"):
        outline.cost += 1
        if entities and table and not catalog.tables[table].labels and (worth := catalog.amount_of(table)):
            return Amount(None, worth)
        earnings = [each for each in catalog.defined if each.name.lower() == "revenue"] or catalog.revenues
        if subject and len(earnings) == 1 and (extreme.kind == "rank" or _pays(subject, earnings[0], catalog)):
            return Amount(None, earnings[0])
    raise NoReadingError("Say what to rank by, as in “by number of …” or “by total …”.")


def _pays(subject: Noun, revenue: Formula, catalog: Catalog) -> bool:
    header = catalog.header_of(revenue.table) or revenue.table
    return isinstance(subject, Entity) and subject.table in catalog.parents(header)


def _counted_for(subject: Noun, outline: Outline, catalog: Catalog) -> Entity:
    named = [noun for noun in outline.nouns if isinstance(noun, Entity) and noun != subject]
    named += [c.what for c in outline.conditions if isinstance(c, Has) and isinstance(c.what, Entity)]
    if named or isinstance(subject, Attribute):
        return next(iter(named), Entity(getattr(subject, "table", "")))
    children = catalog.children(subject.table) if isinstance(subject, Entity) else []
    if len(children) != 1:
        raise NoReadingError("Say what to count.")
    return Entity(children[0])
