"""Reads a measure's formula against a schema."""

from collections import deque

from msgspec.structs import replace
from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from citewell.business_data.names import Directory, column_node, table_node
from citewell.business_data.schema import Join, Measure, Schema, Table
from citewell.core.errors import InvalidInputError

_AGGREGATES = {"sum": "SUM", "average": "AVG", "minimum": "MIN", "maximum": "MAX"}
_TRIAL_ROWS = 1000


def spelt_out(measure: Measure, schema: Schema, directory: Directory) -> tuple[Measure, str]:
    """The measure with every name as the database spells it, and a query that tries it on some rows."""
    table = directory.table(measure.table)
    formula = exp.paren(_parsed(measure.expression, schema))
    joins: list[Join] = []
    for node in list(formula.find_all(exp.Column)):
        owner = directory.table(".".join(filter(None, (node.db, node.table)))) if node.table else table
        node.replace(column_node(directory.column(owner, node.name).name, None if owner is table else owner))
        joins += [join for join in _path(schema, table, owner) if join not in joins]
    measure = replace(measure, table=table.full_name, expression=formula.this.sql(schema.dialect, comments=False))

    for node in list(formula.find_all(exp.Column)):
        if not node.table:
            node.replace(column_node(node.name, table))
    rows = exp.select(formula.as_("amount")).from_(table_node(table)).limit(_TRIAL_ROWS)
    for join in joins:
        near, far = directory.table(join.table), directory.table(join.to_table)
        pairs = zip(join.columns, join.to_columns, strict=True)
        condition = exp.and_(*(column_node(left, near).eq(column_node(right, far)) for left, right in pairs))
        rows = rows.join(table_node(far), on=condition, join_type="left")
    trial = exp.select(exp.func(_AGGREGATES[measure.aggregate], exp.column("amount"))).from_(rows.subquery("sample"))
    return measure, trial.sql(schema.dialect)


def _parsed(expression: str, schema: Schema) -> exp.Condition:
    try:
        statements = parse(expression, dialect=schema.dialect)
    except (SqlglotError, RecursionError):
        statements = []
    if len(statements) != 1 or not isinstance(formula := statements[0], exp.Condition):
        raise InvalidInputError("Its expression is not a formula. Write one such as price * quantity.")
    if formula.find(exp.AggFunc, exp.Window, exp.Query):
        raise InvalidInputError(
            "Its expression must be for one row, such as price * quantity: leave out SUM, other aggregates and "
            "subqueries, and choose the aggregate beside it."
        )
    return formula


def _path(schema: Schema, start: Table, end: Table) -> list[Join]:
    paths: dict[str, list[Join]] = {start.full_name: []}
    waiting = deque(paths)
    while waiting and end.full_name not in paths:
        near = waiting.popleft()
        for join in schema.joins:
            if join.table == near and join.to_table not in paths:
                paths[join.to_table] = [*paths[near], join]
                waiting.append(join.to_table)
    if end.full_name not in paths:
        raise InvalidInputError(
            f"“{start.full_name}” does not refer to “{end.full_name}”. Define the measure on the table with the finer "
            "rows, or declare the join."
        )
    return paths[end.full_name]
