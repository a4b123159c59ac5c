"""How far-fetched a planned query is, by its joins and filters."""

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.joins import goes_up, step_cost
from citewell.business_data.plain.query import Exists, Field, Measure, OneOf, Query
from citewell.business_data.plain.request import NoReadingError, Outline
from citewell.business_data.plain.senses import Entity

_WHOLE_FOR_A_PART, _UNLIKELY, _ASIDE = 2.0, 2.0, 0.8
_LONGEST_ASIDE = 2
"""Steps to a table that a question names and does nothing with."""


def query_cost(query: Query, outline: Outline, catalog: Catalog, *, is_about_sales: bool) -> float:
    steps = {path[:end] for path in query.paths() for end in range(1, len(path) + 1)}
    cost = sum(map(step_cost, steps))
    if any(measure.function == "sum" for measure in query.measures):
        cost += _WHOLE_FOR_A_PART * any(not goes_up(column.path) for column in query.columns)
    for each in query.filters:
        if isinstance(each.test, OneOf) and _is_counted_by_own_name(each.test.fields[0], query, outline, catalog):
            cost += _UNLIKELY
        elif isinstance(each.test, Exists) and not is_about_sales:
            if len(each.path) > _LONGEST_ASIDE:
                raise NoReadingError
            cost += _ASIDE
    return cost


def _is_counted_by_own_name(field: Field, query: Query, outline: Outline, catalog: Catalog) -> bool:
    table = field.attribute.table
    is_counted = not field.path and Measure("count", None) in query.measures
    is_listed = outline.nouns == [Entity(table)] and (query.overall or not (query.measures or field.path))
    return bool(is_counted or is_listed) and field.attribute.column in catalog.tables[table].labels
