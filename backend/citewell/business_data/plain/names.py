"""What tables, columns and measures are called in a sentence."""

import sqlglot
from sqlglot import exp

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.lexicon import role_words
from citewell.business_data.plain.senses import Attribute, Comparison, Entity, Extreme, Flag, Formula, Sense, Value
from citewell.business_data.plain.words import name_words


def table_of(sense: Sense) -> str | None:
    subject = _subject(sense)
    return subject.table if subject else None


def name_of(sense: Sense, catalog: Catalog) -> str:
    """Distinct enough to choose between two meanings of a phrase."""
    match subject := _subject(sense):
        case Entity(table, role):
            return " ".join(role_words(role, catalog) if role else []) or catalog.tables[table].noun
        case Attribute(table, column):
            return column_name(table, column, catalog)
        case Value(table, columns, rows):
            is_name = list(columns) == catalog.tables[table].labels
            kind = catalog.tables[table].noun if is_name else column_name(table, columns[0], catalog)
            return f"{kind} {' '.join(rows[0])}".replace("]", "")
        case Formula():
            return formula_words(subject, catalog)
    return ""


def column_name(table: str, column: str, catalog: Catalog) -> str:
    facts = catalog.tables[table]
    own = " ".join(facts.columns[column].words)
    return own if own.startswith(facts.noun) or len(catalog.tables) == 1 else f"{facts.noun} {own}"


def formula_words(formula: Formula, catalog: Catalog) -> str:
    tree = sqlglot.parse_one(formula.expression, catalog.schema.dialect)
    spoken = tree.transform(
        lambda node: exp.var(" ".join(name_words(node.name))) if isinstance(node, exp.Column) else node
    )
    return f"{spoken.sql().replace('*', '×')} of each {catalog.tables[formula.table].noun}"


def _subject(sense: Sense) -> Entity | Attribute | Formula | Value | None:
    match sense:
        case Entity() | Attribute() | Formula() | Value():
            return sense
        case Flag(attribute) | Comparison(_, attribute):
            return attribute
        case Extreme(target=target):
            return target
    return None
